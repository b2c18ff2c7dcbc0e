"""Cutting a phrase into parts, and joining their translations as the target corpus attests."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

import numpy as np

from gri.data.counts import LONGEST_SEQUENCE
from gri.geometry.sparse import heaviest
from gri.induction.knowledge.model import BilingualModel
from gri.language.phrases import FUNCTION_CONTENT, Phrases, Words
from gri.lexicon.lexicon import Candidates, Lexicon

TRANSLATIONS = 12  # of each part are tried; the corpus attests few of their combinations
FORMS = 5  # of each translation are tried too: about an English verb's paradigm
OTHER_FORM = 0.3  # the probability of another form of a translation, beside the translation's
BEAM = 300  # attested beginnings of each length that are followed further
ADDED = 0.1  # the probability of a function word that translates nothing, as `of` often does
JOINED = 24  # of each part's likeliest translations are tried in compounds
HYPHENATED = 3  # compounds with the same first part, and with the same last, make a pattern

Rank = Callable[[Sequence[str], int], list[Candidates]]


@dataclass(frozen=True)
class Part:
    """A word of a phrase, or several that the lexicon has together."""

    translations: Mapping[Words, float]  # their probabilities, the highest first
    content: float  # as `Phrases.content`
    given: frozenset[Words] = frozenset()  # those that the lexicon has
    forms: frozenset[Words] = frozenset()  # those that are only other forms of a translation
    claimed: frozenset[Words] = frozenset()  # those that the lexicon gives to other words only

    @property
    def is_function_word(self) -> bool:
        return self.content < FUNCTION_CONTENT


@dataclass(frozen=True)
class PartTranslator:
    model: BilingualModel
    lexicon: Lexicon
    rank: Rank

    def parts(self, phrases: Sequence[Sequence[str]]) -> list[list[Part]]:
        """From each phrase's words. It has none if one of them cannot be translated."""
        cut = [list(self._pieces(words)) for words in phrases]
        distinct = list(dict.fromkeys(piece for pieces in cut for piece in pieces))
        words = [piece for piece in distinct if " " not in piece]
        ranked = {piece: self.lexicon.applied(piece, []) for piece in distinct}
        ranked |= zip(words, self.rank(words, TRANSLATIONS), strict=True)
        parts = {piece: self._part(piece, found) for piece, found in ranked.items() if found}
        return [[parts[p] for p in pieces] if parts.keys() >= {*pieces} else [] for pieces in cut]

    def _pieces(self, words: Sequence[str]) -> Iterator[str]:
        """The longest entries first, but never the whole phrase, which is to be guessed."""
        start = 0
        while start < len(words):
            ends = range(len(words) - (start == 0), start + 1, -1)
            runs = (" ".join(words[start:end]) for end in ends)
            piece = next(filter(self.lexicon.translations, runs), words[start])
            yield piece
            start += piece.count(" ") + 1

    def _part(self, piece: str, candidates: Candidates) -> Part:
        source, target = self.model.source, self.model.target
        own = {self._as_listed(to): probability for to, probability in reversed(candidates)}
        rows = target.vocabulary.rows(to for to, _ in candidates)
        others = heaviest(target.forms_of_rows(rows), FORMS + 1)[0][:, 1:]
        forms: dict[Words, float] = {}
        for row, line, (_, probability) in zip(rows, others.tolist(), candidates, strict=True):
            for form in target.phrases.words_at(line) if row >= 0 else ():
                if not self.lexicon.origin(piece, form):
                    forms.setdefault((form,), OTHER_FORM * probability)
        listed = [*reversed(own), *forms]
        both = {words: max(own.get(words, 0), forms.get(words, 0)) for words in listed}
        given = frozenset(map(self._as_listed, self.lexicon.translations(piece)))
        return Part(
            dict(sorted(both.items(), key=lambda each: -each[1])),
            float(source.phrases.content[source.vocabulary.rows([piece])[0]]),
            given,
            frozenset(forms.keys() - own.keys()),
            frozenset(both.keys() & self._claimed) - given,
        )

    def _as_listed(self, translation: str) -> Words:
        """A given translation may have capitals, or another spelling, that the corpus's lack."""
        vocabulary = self.model.target.vocabulary
        rows = ((word, vocabulary.find(word)) for word in translation.split())
        return tuple(word if row is None else vocabulary[row] for word, row in rows)

    @cached_property
    def _claimed(self) -> set[Words]:
        return {self._as_listed(to) for _, to in self.lexicon.given + self.lexicon.accepted}


@dataclass(frozen=True)
class PhraseComposer:
    target: Phrases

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
