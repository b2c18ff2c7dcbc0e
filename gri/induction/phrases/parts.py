"""Cutting a phrase into the parts that are translated one by one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from gri.induction.knowledge.tables import Knowledge
from gri.induction.phrases.side import FUNCTION_CONTENT, Side, Words
from gri.induction.retrieval import Candidates

TRANSLATIONS = 12  # of each part are tried; the corpus attests few of their combinations
OTHER_FORM = 0.3  # the probability of another form of a translation, beside the translation's

Rank = Callable[[Sequence[str], int], list[Candidates]]


@dataclass(frozen=True)
class Part:
    """A word of a phrase, or several that are a seed together."""

    translations: Mapping[Words, float]  # their probabilities, the highest first; 1 for a seed's
    content: float  # as `Side.content`
    forms: frozenset[Words] = frozenset()  # those that are only other forms of a translation
    claimed: frozenset[Words] = frozenset()  # those that the seeds give to other words only

    @property
    def is_function_word(self) -> bool:
        return self.content < FUNCTION_CONTENT


@dataclass(frozen=True)
class Cutter:
    knowledge: Knowledge
    source: Side

    def parts(self, phrases: Sequence[Sequence[str]], rank: Rank) -> list[list[Part]]:
        """From each phrase's words. It has none if one of them cannot be translated."""
        cut = [list(self._pieces(words)) for words in phrases]
        distinct = list(dict.fromkeys(piece for pieces in cut for piece in pieces))
        seeds = self.knowledge.seeds
        words = [piece for piece in distinct if " " not in piece]
        ranked = dict(zip(words, rank(words, TRANSLATIONS), strict=True))
        ranked |= {piece: [(to, 1.0) for to in seeds[piece]] for piece in distinct if " " in piece}
        parts = {piece: self._part(piece, found) for piece, found in ranked.items() if found}
        return [[parts[p] for p in pieces] if parts.keys() >= {*pieces} else [] for pieces in cut]

    def _pieces(self, words: Sequence[str]) -> Iterator[str]:
        """The longest seeds first, but never the whole phrase, which is to be guessed."""
        normalized, start = self.source.vocabulary.normalizer.each(words), 0
        while start < len(words):
            ends = range(len(words) - (start == 0), start + 1, -1)
            runs = (" ".join(normalized[start:end]) for end in ends)
            piece = next(filter(self.knowledge.seeds.__contains__, runs), words[start])
            yield piece
            start += piece.count(" ") + 1

    def _part(self, piece: str, candidates: Candidates) -> Part:
        vocabulary = self.knowledge.space.target.vocabulary
        own: dict[Words, float] = {}
        forms: dict[Words, float] = {}
        for translation, probability in candidates:
            own.setdefault(self._as_listed(translation), probability)
            if (row := vocabulary.find(translation)) is not None:
                for form in self.knowledge.forms[row][self.knowledge.forms[row] >= 0].tolist():
                    forms.setdefault((vocabulary[form],), OTHER_FORM * probability)
        both = {words: max(own.get(words, 0), forms.get(words, 0)) for words in own | forms}
        return Part(
            dict(sorted(both.items(), key=lambda each: -each[1])),
            float(self.source.content[self.source.rows_of([piece])[0]]),
            frozenset(forms.keys() - own.keys()),
            frozenset(words for words in both if both[words] < 1 and words in self._claimed),
        )

    def _as_listed(self, translation: str) -> Words:
        """A seed's translation may have capitals, or another spelling, that the corpus's lack."""
        vocabulary = self.knowledge.space.target.vocabulary
        rows = ((word, vocabulary.find(word)) for word in translation.split())
        return tuple(word if row is None else vocabulary[row] for word, row in rows)

    @cached_property
    def _claimed(self) -> set[Words]:
        known, vocabulary = self.knowledge.precedents, self.knowledge.space.target.vocabulary
        return {(vocabulary[row],) for row in known.targets[known.probabilities == 1].tolist()}
