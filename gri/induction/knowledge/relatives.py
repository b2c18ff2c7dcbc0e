"""Words that begin alike. Most are forms of one word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Relatives:
    """A list of normalised words, searched by their beginnings. It may hold a word many times."""

    alphabetical: np.ndarray  # the first `letters` letters of each word
    places: np.ndarray  # where each of those is in the list
    letters: int
    shortest_stem: int

    @classmethod
    def of(cls, words: Sequence[str], letters: int, shortest_stem: int) -> Self:
        beginnings = _beginnings(words, letters)
        order = beginnings.argsort(kind="stable")
        return cls(beginnings[order], order, letters, shortest_stem)

    def find(self, words: Sequence[str], k: int) -> tuple[np.ndarray, np.ndarray]:
        """The places (n, k) of each word's closest relatives, and their `kinship`, highest first.

        The word itself is not among them. Where there are few, the kinship is 0.
        """
        own = _beginnings(words, self.letters)[:, None]
        around = self.alphabetical.searchsorted(own) + np.arange(-2 * k, 2 * k)
        inside = around.clip(0, len(self.alphabetical) - 1)
        others = self.alphabetical[inside]
        shares = kinship(own, others, self.shortest_stem) * (around == inside) * (others != own)
        best = (-shares).argsort(axis=1, kind="stable")[:, :k]
        return self.places[np.take_along_axis(inside, best, 1)], np.take_along_axis(shares, best, 1)


def kinship(words: np.ndarray, others: np.ndarray, shortest_stem: int) -> np.ndarray:
    """The common beginning as a share of the two words' mean length, or 0 if it is too short.

    >>> words, others = ["walks", "wall", "was"], ["walked", "walk", "wax"]
    >>> kinship(_beginnings(words, 9), _beginnings(others, 9), 3).round(2)
    array([0.73, 0.75, 0.  ], dtype=float32)
    """
    a, b = (each[..., None].view(np.uint32) for each in (words, others))
    stem = ((a == b) & (a > 0)).argmin(axis=-1)
    lengths = np.strings.str_len(words) + np.strings.str_len(others)
    return (2 * stem * (stem >= shortest_stem) / lengths.clip(1)).astype(np.float32)


def _beginnings(words: Sequence[str], letters: int) -> np.ndarray:
    """Each is followed by at least one zero, at which `kinship` stops."""
    return np.array([word[:letters] for word in words], dtype=f"U{letters + 1}")
