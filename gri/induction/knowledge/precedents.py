"""Pairs that are already known, as precedents for the words that resemble theirs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gri.geometry.neighbors import nearest
from gri.induction.knowledge.relatives import Relatives
from gri.induction.knowledge.settings import KnowledgeSettings
from gri.induction.space import SharedSpace, rows_in


@dataclass(frozen=True)
class Pair:
    word: str
    translation: str
    probability: float = 1.0  # below 1 for a pair that we induced


@dataclass(frozen=True)
class FoundPrecedents:
    """Each array is (words, precedents). A place that holds none has probability 0."""

    targets: np.ndarray  # the rows of their translations
    probabilities: np.ndarray
    kinship: np.ndarray  # of their spelling with the word's
    cosines: np.ndarray  # of their vectors with the word's
    vectors: np.ndarray  # with one more axis

    def __getitem__(self, words: slice) -> Self:
        return type(self)(*(array[words] for array in vars(self).values()))


@dataclass(frozen=True)
class Precedents:
    """The known pairs whose translations are in the target's vocabulary."""

    words: list[str]  # normalised
    targets: np.ndarray  # the rows of their translations
    probabilities: np.ndarray
    vectors: np.ndarray
    relatives: Relatives
    total_claims: np.ndarray  # for each target word, the probabilities of its pairs, summed

    @classmethod
    def of(cls, pairs: Sequence[Pair], space: SharedSpace, settings: KnowledgeSettings) -> Self:
        rows = rows_in(space.target.vocabulary, [pair.translation for pair in pairs])
        usable = [pair for pair, row in zip(pairs, rows, strict=True) if row >= 0]
        typed, targets = [pair.word for pair in usable], rows[rows >= 0]
        words = space.source.vocabulary.normalizer.each(typed)
        probabilities = np.array([pair.probability for pair in usable], dtype=np.float32)
        relatives = Relatives.of(words, settings.stem_letters, settings.shortest_stem)
        claims = np.bincount(targets, probabilities, len(space.target.vocabulary))
        return cls(words, targets, probabilities, space.look_up(typed)[0], relatives, claims)

    def find(
        self, words: Sequence[str], vectors: np.ndarray, by_stem: int, by_meaning: int
    ) -> FoundPrecedents:
        """The precedents of normalised `words`. No word is its own."""
        related, kinship = self.relatives.find(words, by_stem)
        near = self.nearest_places(vectors, by_meaning)
        places = np.hstack([related, near])
        of_others = self._word_array[near] != np.array(words, dtype=object)[:, None]
        present = np.hstack([kinship > 0, of_others & vectors.any(axis=1, keepdims=True)])
        theirs = self.vectors[places]
        return FoundPrecedents(
            self.targets[places],
            self.probabilities[places] * present,
            np.hstack([kinship, np.zeros(near.shape, dtype=np.float32)]),
            np.vecdot(theirs, vectors[:, None]) * present,
            theirs,
        )

    def nearest_places(self, vectors: np.ndarray, k: int) -> np.ndarray:
        """The pairs of one word tie, and then the earlier wins."""
        return nearest(vectors, self.vectors, k)[1]

    def claims(self, words: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """How many other words are known to have each candidate `rows` (n, k) as a translation."""
        claims = self.total_claims[rows]
        for mine, candidates, word in zip(claims, rows, words, strict=True):
            for place in self._places.get(word, ()):
                mine[candidates == self.targets[place]] -= self.probabilities[place]
        return claims.clip(0)

    @cached_property
    def _word_array(self) -> np.ndarray:
        return np.array(self.words, dtype=object)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, word in enumerate(self.words):
            places.setdefault(word, []).append(place)
        return places
