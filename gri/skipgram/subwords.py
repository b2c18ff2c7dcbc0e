"""Which rows of the input table make up each word's vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional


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

    @classmethod
    def from_state_dict(cls, state: dict[str, Any]) -> "Pieces":
        return cls(state["starts"].numpy(), state["rows"].numpy(), state["ngrams"].split("\n")[:-1])

    def state_dict(self) -> dict[str, Any]:
        ngrams = "".join(f"{ngram}\n" for ngram in self.ngrams)  # one string loads far faster
        return {
            "starts": torch.tensor(self.starts),
            "rows": torch.tensor(self.rows),
            "ngrams": ngrams,
        }

    @property
    def table_rows(self) -> int:
        return len(self.starts) - 1 + len(self.ngrams)

    def compose(self, table: Tensor, words: Tensor, room: int | None = None) -> Tensor:
        """The vectors of `words`. The gradient that reaches the table is sparse.

        With `room`, at least the number of their pieces, a GPU is not waited for to count them.
        """
        if not self.ngrams:
            return functional.embedding(words, table, sparse=True)
        rows, owners = self.members(words, room)
        # What is left of the room makes one more bag, which is dropped.
        offsets = torch.searchsorted(owners, torch.arange(len(words) + 1, device=words.device))
        return functional.embedding_bag(rows, table, offsets, mode="mean", sparse=True)[:-1]

    def members(self, words: Tensor, room: int | None = None) -> tuple[Tensor, Tensor]:
        """The rows of these words' pieces in turn, and for each the place of its word in `words`.

        Any `room` that is left repeats the first row, under the place after the last word's.
        """
        starts, rows = self._on(words.device)
        first, sizes = starts[words], self.sizes(words)
        ends = sizes.cumsum(0)
        places = torch.arange(int(sizes.sum()) if room is None else room, device=words.device)
        owners = torch.searchsorted(ends, places, right=True)
        shifts = functional.pad(first - (ends - sizes), (0, 1))
        return rows[torch.where(owners < len(words), places + shifts[owners], first[:1])], owners

    def sizes(self, words: Tensor) -> Tensor:
        starts, _ = self._on(words.device)
        return starts[words + 1] - starts[words]

    def _on(self, device: torch.device) -> list[Tensor]:
        """`starts` and `rows`, which are copied to each device once."""
        if device not in self._copies:
            arrays = self.starts, self.rows
            self._copies[device] = [torch.from_numpy(each).to(device).long() for each in arrays]
        return self._copies[device]

    @cached_property
    def _copies(self) -> dict[torch.device, list[Tensor]]:
        return {}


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
