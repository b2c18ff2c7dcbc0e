"""Which rows of the input table make up each word's vector."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from gri.core.moved import former_names

__getattr__ = former_names(__name__)


@dataclass(frozen=True)
class Pieces:
    """Word i is the mean of the rows `rows[starts[i]:starts[i + 1]]`, the first being its own.

    The table holds a row for each word and then one for each of `ngrams`.
    """

    starts: np.ndarray
    rows: np.ndarray
    ngrams: Sequence[str] = ()

    @classmethod
    def whole_words(cls, words: int) -> "Pieces":
        return cls(np.arange(words + 1, dtype=np.int32), np.arange(words, dtype=np.int32))

    @classmethod
    def with_ngrams(
        cls, words: Sequence[str], shortest: int, longest: int, limit: int = 300_000
    ) -> "Pieces":
        """Use the n-grams that most words share. One that a single word has would teach nothing."""
        text = "".join(f"<{word}>" for word in words)
        owners, places, sizes, numbers = _occurrences(text, [*map(len, words)], shortest, longest)
        counts = np.bincount(numbers)
        shared = (-counts).argsort(kind="stable")[: min(limit, np.count_nonzero(counts > 1))]
        row_of = np.full(len(counts), -1, dtype=np.int32)
        row_of[shared] = len(words) + np.arange(len(shared))
        is_kept, own = row_of[numbers] >= 0, np.arange(len(words) + 1)
        before = owners[is_kept].searchsorted(own)
        rows = np.insert(row_of[numbers[is_kept]], before[:-1], own[:-1])

        example = np.empty(len(counts), dtype=np.int64)
        example[numbers] = np.arange(len(numbers))
        spans = zip(places[example[shared]].tolist(), sizes[example[shared]].tolist(), strict=True)
        return cls((before + own).astype(np.int32), rows, [text[at : at + n] for at, n in spans])

    @property
    def table_rows(self) -> int:
        return len(self.starts) - 1 + len(self.ngrams)

    def compose(self, table: Tensor, words: Tensor) -> Tensor:
        """The vectors of `words`. The gradient that reaches the table is sparse."""
        if not self.ngrams:
            return functional.embedding(words, table, sparse=True)
        starts, rows = (array.to(table.device) for array in self._tensors)
        sizes = starts[words + 1] - starts[words]
        offsets = sizes.cumsum(0) - sizes
        shift = (starts[words] - offsets).repeat_interleave(sizes)
        members = rows[torch.arange(len(shift), device=table.device) + shift]
        return functional.embedding_bag(members, table, offsets, mode="mean", sparse=True)

    @cached_property
    def _tensors(self) -> Iterable[Tensor]:
        return torch.from_numpy(self.starts).long(), torch.from_numpy(self.rows).long()


def _occurrences(text: str, lengths: Sequence[int], shortest: int, longest: int) -> np.ndarray:
    """`character_ngrams` of every word at once, where `text` is the words with their ends marked.

    The four rows are each n-gram's word, its place in the text, its size, and a number that goes by
    first appearance.
    """
    letters, alphabet = pd.factorize(np.frombuffer(text.encode("utf-32-le"), np.uint32))
    marked = np.array(lengths, dtype=np.int64) + 2
    owner, ends = np.arange(len(marked)).repeat(marked), marked.cumsum().repeat(marked)
    places, numbers = np.arange(len(text)), np.zeros(len(text), dtype=np.int64)
    found, used = [np.zeros((4, 0), dtype=np.int32)], 0
    for size in range(1, min(longest, marked.max(initial=0)) + 1):
        fits = places + size <= ends[places]
        places = places[fits]
        # An n-gram is the one of a letter less, and its last letter.
        numbers, distinct = pd.factorize(numbers[fits] * len(alphabet) + letters[places + size - 1])
        if size >= shortest:
            is_new = ~pd.Index(owner[places] * len(distinct) + numbers).duplicated()
            rows = owner[places], places, np.full(len(places), size), used + numbers
            found.append(np.array(rows, dtype=np.int32)[:, is_new])
            used += len(distinct)
    table = np.hstack(found)
    table = table[:, table[0].argsort(kind="stable")]
    table[3] = pd.factorize(table[3])[0]
    return table
