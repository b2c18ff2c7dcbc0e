"""Words that begin alike. Most are forms of one word."""

from collections.abc import Sequence

import numpy as np

from gri.text.tokens import SHORTEST_STEM, normalize

LETTERS = 24  # the rest of a longer word is not compared


class Relatives:
    """A list of words, searched by their beginnings. It may hold a word several times."""

    def __init__(self, words: Sequence[str]) -> None:
        spelt = _spelt(words)
        self._order = spelt.argsort(kind="stable")
        self._sorted = spelt[self._order]

    def find(self, words: Sequence[str], k: int) -> tuple[np.ndarray, np.ndarray]:
        """The places (n, k) of each word's closest relatives, and their `kinship`, highest first.

        The word itself is not among them. Where there are few, the kinship is 0.
        """
        spelt = _spelt(words)
        around = self._sorted.searchsorted(spelt)[:, None] + np.arange(-2 * k, 2 * k)
        inside = around.clip(0, len(self._sorted) - 1)
        others = self._sorted[inside]
        shares = kinship(spelt[:, None], others) * (around == inside) * (others != spelt[:, None])
        best = (-shares).argsort(axis=1, kind="stable")[:, :k]
        return self._order[np.take_along_axis(inside, best, 1)], np.take_along_axis(shares, best, 1)


def kinship(words: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The common beginning as a share of the two words' mean length, or 0 if it is too short.

    >>> kinship(_spelt(["walks", "wall", "was"]), _spelt(["walked", "walk", "wax"])).round(2)
    array([0.73, 0.75, 0.  ], dtype=float32)
    """
    a, b = (each[..., None].view(np.uint32) for each in (words, others))
    stem = ((a == b) & (a > 0)).argmin(axis=-1)
    lengths = np.strings.str_len(words) + np.strings.str_len(others)
    return (2 * stem * (stem >= SHORTEST_STEM) / lengths.clip(1)).astype(np.float32)


def _spelt(words: Sequence[str]) -> np.ndarray:
    return np.array([normalize(word)[:LETTERS] for word in words], dtype=f"U{LETTERS + 1}")
