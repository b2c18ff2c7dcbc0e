"""Putting the translations of a phrase's words together, in ways that the target corpus attests."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

import numpy as np

from gri.data.embeddings import LONGEST_SEQUENCE
from gri.induction.phrases.side import Side

Words = tuple[str, ...]

BEAM = 100  # attested beginnings of each length that are followed further
ADDED = 0.1  # the probability of a function word that translates nothing, as `of` often does
HYPHENATED = 3  # compounds with the same first part, and with the same last, make a pattern


@dataclass(frozen=True)
class Part:
    """A word of a phrase, or several that are a seed together."""

    translations: Mapping[Words, float]  # their probabilities, the highest first
    content: float  # as `Side.content`

    @property
    def may_be_dropped(self) -> bool:
        return self.content < 1 / 2


@dataclass(frozen=True)
class _Beginning:
    node: int
    words: Words
    used: frozenset[int]  # the parts that it translates
    probability: float


@dataclass(frozen=True)
class Composer:
    target: Side

    @cached_property
    def rows(self) -> dict[str, int]:
        """Of the words as they are listed, which is far quicker than `Vocabulary.find`."""
        return {word: row for row, word in enumerate(self.target.vocabulary)}

    def attested(self, parts: Sequence[Part]) -> Iterator[Words]:
        """The sequences that translate each part once, in any order, with any function words."""
        needed = {place for place, part in enumerate(parts) if not part.may_be_dropped}
        if len(needed) > LONGEST_SEQUENCE:
            return
        steps = [
            (word, {place}, probability)
            for place, part in enumerate(parts)
            for (word, *more), probability in part.translations.items()
            if not more and word in self.rows
        ]
        steps += [(self.target.vocabulary[row], set(), ADDED) for row in self.target.function_words]
        rows = np.array([self.rows[word] for word, _, _ in steps], dtype=np.int64)
        sequences, beam = self.target.collocations.sequences, [_Beginning(-1, (), frozenset(), 1)]
        for room in reversed(range(LONGEST_SEQUENCE)):
            longer = []
            for start in beam:
                nodes = sequences.extended(start.node, rows) if start.words else rows
                for at in np.flatnonzero(nodes >= 0).tolist():
                    word, places, probability = steps[at]
                    used, words = start.used | places, (*start.words, word)
                    is_new = start.used.isdisjoint(places) and word not in start.words
                    if is_new and len(needed - used) <= room and len(words) - len(used) <= 1:
                        probability *= start.probability
                        longer.append(_Beginning(nodes[at], words, used, probability))
            beam = sorted(longer, key=lambda each: -each.probability)[:BEAM]
            yield from (each.words for each in beam if each.used and each.used >= needed)

    def compounds(self, parts: Sequence[Part]) -> Iterator[tuple[str, Words]]:
        """Two parts as one word, such as `database` or `twenty-eight`, and what it is made of."""
        parts = parts if len(parts) == 2 else [part for part in parts if not part.may_be_dropped]
        for one, other in permutations(parts) if len(parts) == 2 else ():
            for first, last in product(map("".join, one.translations), other.translations):
                pieces = first, "".join(last)
                if (closed := "".join(pieces)) in self.rows:
                    yield closed, pieces
                if (joined := "-".join(pieces)) in self.rows or self.hyphenation(*pieces):
                    yield joined, pieces

    def hyphenation(self, first: str, last: str) -> int:
        """How many compounds show the pattern, or 0 if they are too few."""
        firsts, lasts = self._hyphenated
        count = min(firsts[first], lasts[last])
        return count if count >= HYPHENATED else 0

    @cached_property
    def _hyphenated(self) -> tuple[Counter[str], Counter[str]]:
        pieces = [word.split("-") for word in self.target.vocabulary if word.count("-") == 1]
        return Counter(first for first, _ in pieces), Counter(last for _, last in pieces)


def word_by_word(parts: Sequence[Part]) -> Words:
    """The likeliest translation of each part, in their order."""
    return tuple(word for part in parts for word in next(iter(part.translations), ()))
