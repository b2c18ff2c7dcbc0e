"""Putting the translations of a phrase's words together, in ways that the target corpus attests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

import numpy as np

from gri.data.embeddings import LONGEST_SEQUENCE
from gri.induction.phrases.parts import Part
from gri.induction.phrases.side import Side, Words

BEAM = 300  # attested beginnings of each length that are followed further
ADDED = 0.1  # the probability of a function word that translates nothing, as `of` often does
JOINED = 24  # of each part's likeliest translations are tried in compounds
HYPHENATED = 3  # compounds with the same first part, and with the same last, make a pattern


@dataclass(frozen=True)
class Composer:
    target: Side

    @cached_property
    def rows(self) -> dict[str, int]:
        """Of the words as they are listed, which is far quicker than `Vocabulary.find`."""
        return {word: row for row, word in enumerate(self.target.vocabulary)}

    def attested(self, parts: Sequence[Part]) -> Iterator[Words]:
        """The sequences that translate each part once, in any order.

        Function words may be dropped, and one may be added.
        """
        # Each step adds a word, and sets the bit of the part that it translates, or the next bit.
        steps = [
            (self.rows[word], 1 << place, probability)
            for place, part in enumerate(parts)
            for (word, *more), probability in part.translations.items()
            if not more and word in self.rows
        ]
        if not steps:
            return
        added = 1 << len(parts)
        steps += [(row, added, ADDED) for row in self.target.function_words.tolist()]
        rows, bits, chances = map(np.array, zip(*steps, strict=True))
        needed = sum(1 << place for place, part in enumerate(parts) if not part.is_function_word)
        paths, nodes, used, probabilities = rows[:, None], rows, bits, chances
        for room in reversed(range(LONGEST_SEQUENCE)):
            is_whole = (needed & ~used == 0) & (used != added)
            yield from map(self.target.words_at, paths[is_whole].tolist())
            is_new = (used[:, None] & bits == 0) & (paths[:, :, None] != rows).all(axis=1)
            can_finish = np.bitwise_count(needed & ~(used[:, None] | bits)) < room
            start, step = np.nonzero(is_new & can_finish)
            nodes = self.target.collocations.sequences.extended(nodes[start], rows[step])
            probabilities = probabilities[start] * chances[step]
            kept = np.flatnonzero(nodes >= 0)
            kept = kept[(-probabilities[kept]).argsort(kind="stable")[:BEAM]]
            start, step, nodes, probabilities = (
                a[kept] for a in (start, step, nodes, probabilities)
            )
            paths, used = np.column_stack([paths[start], rows[step]]), used[start] | bits[step]

    def compounds(self, parts: Sequence[Part]) -> Iterator[tuple[str, Words]]:
        """Two parts as one word, such as `database` or `twenty-eight`, and what it is made of."""
        parts = parts if len(parts) == 2 else [part for part in parts if not part.is_function_word]
        choices = [["".join(words) for words in part.translations][:JOINED] for part in parts]
        firsts, lasts = self._hyphenated
        for one, other in permutations(choices) if len(parts) == 2 else ():
            for first, last in product(one, other):
                if first + last in self.rows:
                    yield first + last, (first, last)
                if f"{first}-{last}" in self.rows or (first in firsts and last in lasts):
                    yield f"{first}-{last}", (first, last)

    @cached_property
    def _hyphenated(self) -> list[set[str]]:
        """The words that often come before a hyphen, and those that often follow one."""
        halves = [word.split("-") for word in self.target.vocabulary if word.count("-") == 1]
        counts = (Counter(both[side] for both in halves) for side in (0, 1))
        return [{word for word, count in each.items() if count >= HYPHENATED} for each in counts]


def word_by_word(parts: Sequence[Part]) -> Words:
    """The likeliest translation of each part, in their order."""
    return tuple(word for part in parts for word in next(iter(part.translations)))
