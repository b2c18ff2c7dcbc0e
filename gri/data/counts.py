"""What a corpus shows that vectors do not keep: co-occurrence, capitals and recurring phrases."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gri.core.arrays import open_fields, save_fields
from gri.geometry.sparse import ranges

FORMAT_VERSION = 1
LONGEST_SEQUENCE = 4  # words; longer ones seldom recur
ROW_BITS = 32
FUNCTION_SHARE = 1e-3  # of a corpus: a commoner word is taken for a function word


@dataclass(frozen=True)
class Cooccurrence:
    """Distance-weighted counts of each word's neighbours, as the parts of a sparse matrix."""

    starts: np.ndarray  # (words + 1,)
    neighbors: np.ndarray  # the rows of the words that it occurs beside
    closeness: np.ndarray  # summed over those occurrences: 5 for the next word, 1 for the fifth
    capitals: np.ndarray  # (words,): the share of its occurrences with a capital inside a sentence

    @classmethod
    def unknown(cls, words: int) -> Self:
        nothing = np.zeros(0, dtype=np.uint16)
        return cls(np.zeros(words + 1, np.int64), nothing, nothing, np.zeros(words, np.float32))

    def of_words(self, rows: np.ndarray) -> csr_array:
        """(rows, words)."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        entries, ends = ranges(self.starts[rows], sizes), np.append(0, sizes.cumsum())
        table = self.closeness[entries].astype(np.float32), self.neighbors[entries].astype(np.int32)
        matrix = csr_array((*table, ends.astype(np.int32)), (len(rows), len(self.capitals)))
        matrix.check_format()  # SciPy's loops trust the indices, and a stored file may be damaged
        return matrix

    def save(self, folder: Path) -> None:
        save_fields(folder, FORMAT_VERSION, self)

    @classmethod
    def open(cls, folder: Path) -> Self:
        return open_fields(folder, FORMAT_VERSION, cls)


@dataclass(frozen=True)
class Sequences:
    """The short sequences of words that recur in a corpus, as a trie.

    A word's node is its row. The sequence that `keys[n]` describes has the node `words + n`.
    """

    keys: np.ndarray  # ascending: the node of all but the last word, shifted, plus that word's row
    counts: np.ndarray  # of each node

    @property
    def words(self) -> int:
        return len(self.counts) - len(self.keys)

    def extended(self, nodes: np.ndarray | int, rows: np.ndarray) -> np.ndarray:
        """The node of each sequence with one more word, or -1. Either may be -1 already."""
        wanted = np.asarray(nodes, dtype=np.int64) << ROW_BITS | rows
        if not len(self.keys):
            return np.full(wanted.shape, -1)
        places = self.keys.searchsorted(wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, self.words + places, -1)

    def find(self, rows: np.ndarray) -> np.ndarray:
        """The node of each line of `rows` (n, length), or -1."""
        return reduce(self.extended, rows.T)

    def rows(self, nodes: np.ndarray) -> np.ndarray:
        """(n, LONGEST_SEQUENCE): the words of each node, after as many -1 as it lacks."""
        rows, rest = np.full((len(nodes), LONGEST_SEQUENCE), -1), np.array(nodes, dtype=np.int64)
        for column in reversed(rows.T):
            is_longer = rest >= self.words
            keys = self.keys[rest[is_longer] - self.words]
            column[:], rest[:] = rest, -1
            rest[is_longer], column[is_longer] = np.divmod(keys, 1 << ROW_BITS)
        return rows

    def bigrams(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of the first and second words of each sequence of two, and its count."""
        keys = self.keys[: self.keys.searchsorted(self.words << ROW_BITS)]
        return *np.divmod(keys, 1 << ROW_BITS), self.counts[self.words :][: len(keys)]

    def count(self, nodes: np.ndarray) -> np.ndarray:
        """0 for the node -1."""
        return self.counts[nodes] * (nodes >= 0)

    def cohesion(self, nodes: np.ndarray) -> np.ndarray:
        """The least pointwise mutual information of any two parts of each; 0 for a word or -1."""
        rows, chance = self.rows(nodes), np.zeros(len(nodes))
        lengths = (rows >= 0).sum(axis=1)
        for length in range(2, LONGEST_SEQUENCE + 1):
            chosen = lengths == length
            for joint in range(1, length):
                left, right = map(self.find, np.hsplit(rows[chosen, -length:], [joint]))
                together = self.count(left).astype(float) * self.count(right)
                chance[chosen] = np.maximum(chance[chosen], together)
        observed = self.count(nodes) * self.counts[: self.words].sum(dtype=float)
        ratios = np.divide(observed, chance, out=np.ones(len(nodes)), where=chance > 0)
        return np.log(ratios).astype(np.float32)


@dataclass(frozen=True)
class Collocations:
    """Which words a corpus puts together, and which of those sequences are fixed phrases."""

    sequences: Sequences
    fixed: np.ndarray  # their nodes, ascending
    cohesion: np.ndarray  # of each: the pointwise mutual information across its weakest joint

    @classmethod
    def unknown(cls, words: int) -> Self:
        nothing = np.zeros(0, dtype=np.int64)
        sequences = Sequences(nothing, np.zeros(words, dtype=np.int32))
        return cls(sequences, nothing, np.zeros(0, dtype=np.float32))

    def save(self, folder: Path) -> None:
        save_fields(folder, FORMAT_VERSION, self)

    @classmethod
    def open(cls, folder: Path) -> Self:
        return open_fields(folder, FORMAT_VERSION, cls)
