"""The targets' profiles as an inverted index, so that a query touches only its own classes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gri.geometry.neighbors import FEW_QUERIES
from gri.induction.meaning.company import keep_highest
from gri.induction.meaning.morphology import ranges

MOST_TARGETS = 1 << 16  # as many as 16 bits can number
STEPS = MOST_TARGETS - 1  # in which a value from 0 to 1 is kept


@dataclass(frozen=True)
class Postings:
    """A class's entries are `starts[class] : starts[class + 1]`. Memory sets the search's speed."""

    starts: np.ndarray
    targets: np.ndarray
    steps: np.ndarray

    @classmethod
    def of(cls, profiles: csr_array, most: int) -> Self:
        """From (targets, classes). A class keeps the `most` targets that it says most of."""
        by_class = profiles.tocsc()
        for start, end in pairwise(by_class.indptr):
            keep_highest(by_class.data[start:end], most)
        by_class.eliminate_zeros()
        steps = np.rint(by_class.data * STEPS).astype(np.uint16)
        return cls(by_class.indptr.astype(np.int64), by_class.indices.astype(np.uint16), steps)

    def add_products(self, queries: csr_array, scores: np.ndarray) -> None:
        """To `scores` (queries, targets)."""
        # Few words are answered before numba could be imported. The sums are the same.
        add = _add_by_numpy if len(scores) <= FEW_QUERIES else _compiled()
        entries = [np.asarray(each, dtype=np.uint16) for each in (self.targets, self.steps)]
        starts = np.asarray(self.starts).clip(0, min(map(len, entries)))  # a file may be damaged
        firsts, ends = starts[queries.indices], starts[queries.indices + 1]
        weights = (queries.data / STEPS).astype(np.float32)
        sums = np.zeros(MOST_TARGETS, dtype=np.float32)  # no target can fall outside it
        for line, start, end in zip(scores, queries.indptr[:-1], queries.indptr[1:], strict=True):
            sums[: len(line)] = line
            add(sums, weights[start:end], firsts[start:end], ends[start:end], *entries)
            line[:] = sums[: len(line)]


def _add_by_numpy(
    sums: np.ndarray,
    weights: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    targets: np.ndarray,
    steps: np.ndarray,
) -> None:
    sizes = (ends - firsts).clip(0)
    entries = ranges(firsts, sizes)
    np.add.at(sums, targets[entries], weights.repeat(sizes) * steps[entries])


def _add_in_loops(
    sums: np.ndarray,
    weights: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    targets: np.ndarray,
    steps: np.ndarray,
) -> None:
    for place, weight in enumerate(weights):
        for entry in range(np.uint64(firsts[place]), np.uint64(ends[place])):
            sums[targets[entry]] += weight * np.float32(steps[entry])


@cache
def _compiled() -> Callable[..., None]:
    from numba import njit

    return njit(cache=True, nogil=True)(_add_in_loops)
