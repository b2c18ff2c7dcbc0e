"""Context profiles, by which words of two languages are compared (Rapp, 1999).

Both languages count their neighbours in the same classes, which are the target's lexemes. A word's
profile is its positive pointwise mutual information (PPMI) with each class, at unit length.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from gri.core.arrays import Array
from gri.data.counts import Cooccurrence
from gri.geometry.device import placed, placed_sparse, resident
from gri.geometry.neighbors import FEW_QUERIES
from gri.geometry.normalize import SHORTEST
from gri.geometry.sparse import pruned, ranges, scaled_rows, used_columns

SMOOTHING_POWER = 0.75  # of a class's frequency, as in skip-gram's negatives
HALF_COUNT = 5  # a class that was met once, as the next word, counts half
WORDS_OF_A_CLASS = 1000  # that the index keeps; a class says little of the rest
MOST_WORDS = 1 << 16  # in an index: as many as 16 bits can number
STEPS = MOST_WORDS - 1  # in which a value from 0 to 1 is kept

Parts = tuple[np.ndarray, np.ndarray, np.ndarray]  # of a sparse matrix


def classes_met(forms: csr_array, cooccurrence: Cooccurrence, classes: csr_array) -> csr_array:
    """`forms @ cooccurrence @ classes`: how often some words, in any form, met each class."""
    if forms.shape[0] <= FEW_QUERIES:  # they are answered before numba could be imported
        weights, rows = used_columns(forms)
        return weights @ (cooccurrence.of_words(rows) @ classes)
    counted = map(np.asarray, (cooccurrence.starts, cooccurrence.neighbors, cooccurrence.closeness))
    parts = _compiled(_multiply_in_loops, boundscheck=True)(
        _parts_of(forms), tuple(counted), _parts_of(classes), classes.shape[1]
    )
    return csr_array(parts, (forms.shape[0], classes.shape[1]))


def _parts_of(matrix: csr_array) -> Parts:
    starts, columns = (each.astype(np.int32) for each in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data.astype(np.float32)


def _multiply_in_loops(forms: Parts, cooccurrence: Parts, classes: Parts, width: int) -> Parts:
    """In one pass, where SciPy would copy the forms' rows and then go through them twice."""
    first_forms, rows, weights = forms
    first_neighbors, neighbors, closeness = cooccurrence
    first_classes, numbers, shares = classes
    lines, sums = len(first_forms) - 1, np.zeros(width, np.float32)
    starts, end = np.zeros(lines + 1, np.int32), 0
    columns, values = np.empty(lines * width + 1, np.int32), np.empty(lines * width + 1, np.float32)
    for line in range(lines):
        for form in range(first_forms[line], first_forms[line + 1]):
            row, weight = rows[form], weights[form]
            for entry in range(first_neighbors[row], first_neighbors[row + 1]):
                neighbor, count = neighbors[entry], weight * np.float32(closeness[entry])
                for place in range(first_classes[neighbor], first_classes[neighbor + 1]):
                    sums[numbers[place]] += count * shares[place]
        for column in range(width):
            columns[end], values[end] = column, sums[column]
            end += sums[column] > 0
        sums[:] = 0
        starts[line + 1] = end
    return values[:end], columns[:end], starts


def ppmi(met: csr_array, frequencies: np.ndarray, size: int) -> csr_array:
    """Profiles of `size` classes, from how often some words `met` each, and their frequencies."""
    expected = (frequencies + 1) ** SMOOTHING_POWER
    expected = (expected / expected.sum()).astype(np.float32)
    shares = scaled_rows(met, 1 / met.sum(axis=1).clip(SHORTEST))
    information = np.log(shares.data / expected[met.indices]).clip(0)
    shares.data = information * met.data / (met.data + HALF_COUNT)
    kept = pruned(shares, size)
    squares = csr_array((kept.data**2, kept.indices, kept.indptr), kept.shape)
    return scaled_rows(kept, 1 / np.sqrt(squares.sum(axis=1)).clip(SHORTEST))


@dataclass(frozen=True)
class ProfileIndex:
    """An inverted index. A class's entries are `starts[class] : starts[class + 1]`.

    Memory sets the speed of a search, so an entry takes 4 bytes, against 8 in SciPy.
    """

    starts: np.ndarray
    words: np.ndarray
    steps: np.ndarray

    @classmethod
    def of(cls, profiles: csr_array) -> Self:
        by_class = pruned(profiles.T.tocsr(), WORDS_OF_A_CLASS)
        steps = np.rint(by_class.data * STEPS).astype(np.uint16)
        return cls(by_class.indptr.astype(np.int64), by_class.indices.astype(np.uint16), steps)

    def add_products(self, queries: csr_array, scores: Array) -> None:
        """Add each query's product with each indexed profile to `scores` (queries, words)."""
        if not isinstance(scores, np.ndarray):
            by_word = resident(self, lambda _: placed_sparse(self._by_word(scores.shape[1])))
            scores += (by_word @ placed(queries.T.toarray(order="C").astype(np.float32))).T
            return
        # Few words are answered before numba could be imported. The sums are the same.
        add = _add_by_numpy if len(scores) <= FEW_QUERIES else _compiled(_add_in_loops)
        entries = [np.asarray(each, dtype=np.uint16) for each in (self.words, self.steps)]
        starts = np.asarray(self.starts).clip(0, min(map(len, entries)))  # a file may be damaged
        firsts, ends = starts[queries.indices], starts[queries.indices + 1]
        weights = (queries.data / STEPS).astype(np.float32)
        add(scores, queries.indptr.astype(np.int64), weights, firsts, ends, *entries)

    def _by_word(self, words: int) -> csr_array:
        parts = (self.steps / np.float32(STEPS)), self.words.astype(np.int32), self.starts
        return csr_array(parts, (len(self.starts) - 1, words)).T.tocsr()


def _add_by_numpy(
    scores: np.ndarray,
    queries: np.ndarray,
    weights: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    words: np.ndarray,
    steps: np.ndarray,
) -> None:
    sizes = (ends - firsts).clip(0)
    lines, entries = np.arange(len(scores)).repeat(np.diff(queries)), ranges(firsts, sizes)
    sums = np.zeros(len(scores) * MOST_WORDS, dtype=np.float32)
    places = (lines * MOST_WORDS).repeat(sizes) + words[entries]
    np.add.at(sums, places, weights.repeat(sizes) * steps[entries])
    scores += sums.reshape(-1, MOST_WORDS)[:, : scores.shape[1]]


def _add_in_loops(
    scores: np.ndarray,
    queries: np.ndarray,
    weights: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    words: np.ndarray,
    steps: np.ndarray,
) -> None:
    sums = np.zeros(MOST_WORDS, dtype=np.float32)  # no word can fall outside it
    for query in range(len(scores)):
        for place in range(queries[query], queries[query + 1]):
            weight = weights[place]
            for entry in range(np.uint64(firsts[place]), np.uint64(ends[place])):
                sums[words[entry]] += weight * np.float32(steps[entry])
        line = scores[query]
        for word in range(len(line)):
            line[word] += sums[word]
            sums[word] = 0


@cache
def _compiled(kernel: Callable[..., Any], boundscheck: bool = False) -> Callable[..., Any]:
    from numba import njit

    return njit(cache=True, nogil=True, boundscheck=boundscheck)(kernel)
