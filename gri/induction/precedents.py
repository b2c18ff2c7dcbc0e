"""Pairs that are already known, as precedents for the words that resemble theirs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gri.geometry.neighbors import nearest
from gri.induction.relatives import Relatives
from gri.induction.space import SharedSpace
from gri.text.tokens import normalize

BY_STEM, BY_MEANING = 8, 8  # precedents for each word


@dataclass(frozen=True)
class Pair:
    word: str
    translation: str
    chance: float = 1.0  # below 1 for a pair that we induced


@dataclass(frozen=True)
class Found:
    """Each array is (words, BY_STEM + BY_MEANING). A place that holds no precedent has chance 0."""

    targets: np.ndarray  # the rows of their translations
    chances: np.ndarray
    kinship: np.ndarray  # of their spelling with the word's
    cosines: np.ndarray  # of their vectors with the word's
    vectors: Tensor  # with one more axis


class Precedents:
    """The `pairs` whose translations are in the target's vocabulary."""

    def __init__(self, pairs: Sequence[Pair], space: SharedSpace) -> None:
        rows = [space.target.vocabulary.find(pair.translation) for pair in pairs]
        usable = [pair for pair, row in zip(pairs, rows, strict=True) if row is not None]
        self.words = [normalize(pair.word) for pair in usable]
        self.targets = np.array([row for row in rows if row is not None])
        self.chances = np.array([pair.chance for pair in usable], dtype=np.float32)
        self.vectors = space.embed([pair.word for pair in usable])[0]
        self._relatives = Relatives(self.words)
        self._number = {word: n for n, word in enumerate(self.words)}
        self._numbers = np.array([self._number[word] for word in self.words])
        self._claims = np.bincount(self.targets, self.chances, len(space.target.vocabulary))
        self._own: dict[str, list[int]] = {}
        for place, word in enumerate(self.words):
            self._own.setdefault(word, []).append(place)

    def find(self, words: Sequence[str], vectors: Tensor) -> Found:
        """No word is its own precedent."""
        by_stem, kinship = self._relatives.find(words, BY_STEM)
        by_meaning = nearest(vectors, self.vectors, BY_MEANING)[1].numpy()
        places = np.hstack([by_stem, by_meaning])
        own = np.array([self._number.get(normalize(word), -1) for word in words])
        alike = (self._numbers[by_meaning] != own[:, None]) & vectors.any(1, True).numpy()
        real = np.hstack([kinship > 0, alike])
        theirs = self.vectors[places]
        return Found(
            self.targets[places],
            self.chances[places] * real,
            np.hstack([kinship, np.zeros(by_meaning.shape, dtype=np.float32)]),
            torch.einsum("npd,nd->np", theirs, vectors).numpy() * real,
            theirs,
        )

    def claims(self, words: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """How many other words are known to have each candidate `rows` (n, k) as a translation."""
        claims = self._claims[rows]
        for mine, candidates, word in zip(claims, rows, words, strict=True):
            for place in self._own.get(normalize(word), ()):
                mine[candidates == self.targets[place]] -= self.chances[place]
        return claims.clip(0)
