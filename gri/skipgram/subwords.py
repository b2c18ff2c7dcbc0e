"""Which rows of the input table make up each word's vector."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gri.core.moved import former_names
from gri.data.ngrams import character_ngrams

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
        of_word = [character_ngrams(word, shortest, longest) for word in words]
        shared = [gram for gram, n in Counter(chain(*of_word)).most_common(limit) if n > 1]
        row_of = {gram: row for row, gram in enumerate(shared, len(words))}
        rows = [[i, *(row_of[g] for g in grams if g in row_of)] for i, grams in enumerate(of_word)]
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        return cls(starts, np.fromiter(chain(*rows), dtype=np.int32), shared)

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
