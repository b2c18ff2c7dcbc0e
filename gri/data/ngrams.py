"""Character n-grams, whose vectors spell out one for a word that the corpus lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from gri.core.arrays import LazyTensor, as_numpy, held, open_folder, save_folder
from gri.text.word_index import WordIndex, alphabetical_order

FORMAT_VERSION = 1


def character_ngrams(word: str, shortest: int, longest: int) -> list[str]:
    """The distinct n-grams of a word, with its two ends marked.

    >>> character_ngrams("cat", 3, 4)
    ['<ca', 'cat', 'at>', '<cat', 'cat>']
    """
    marked = f"<{word}>"
    sizes = range(shortest, min(longest, len(marked)) + 1)
    return list(dict.fromkeys(marked[i : i + n] for n in sizes for i in range(len(marked) - n + 1)))


@dataclass(frozen=True)
class NgramVectors:
    ngrams: Sequence[str]
    # (ngrams, dim), in half precision
    matrix: LazyTensor = LazyTensor()  # noqa: RUF009 (a descriptor)
    order: np.ndarray | None = None  # alphabetical, which spares a look-up the making of a dict

    @property
    def array(self) -> np.ndarray:
        return as_numpy(held(self, "matrix"))

    def compose(self, normalized: Sequence[str]) -> np.ndarray:
        """The mean of each word's known n-grams (n, dim), or zeros if it has none."""
        row_of, (shortest, longest), table = self._rows, self._sizes, self.array
        vectors = np.zeros((len(normalized), table.shape[1]), dtype=np.float32)
        for vector, word in zip(vectors, normalized, strict=True):
            grams = character_ngrams(word, shortest, longest)
            if rows := [row for row in map(row_of.get, grams) if row is not None]:
                vector[:] = table[rows].mean(axis=0, dtype=np.float32)
        return vectors

    def save(self, folder: Path) -> None:
        order = alphabetical_order(self.ngrams) if self.order is None else self.order
        save_folder(
            folder, FORMAT_VERSION, ngrams=list(self.ngrams), vectors=self.array, order=order
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        parts = open_folder(folder, FORMAT_VERSION)
        return cls(parts["ngrams"], parts["vectors"], parts.get("order"))

    @cached_property
    def _rows(self) -> Mapping[str, int]:
        if self.order is not None:
            return WordIndex(self.ngrams, self.order)
        return {gram: row for row, gram in enumerate(self.ngrams)}

    @cached_property
    def _sizes(self) -> tuple[int, int]:
        sizes = set(map(len, self.ngrams))
        return min(sizes), max(sizes)
