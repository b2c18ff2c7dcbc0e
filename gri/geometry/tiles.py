"""Exact nearest neighbours of many queries on the CPU, ranked while the scores are in the cache.

`experiments/induction_kernels.py` times both ways against a product followed by torch's `topk`.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np
from numba import njit

from gri.core.arrays import Array, as_numpy
from gri.core.threads import in_threads, spans, thread_count
from gri.geometry.screen import (
    CAN_SCREEN,
    KEY_OFFSET,
    KEYS,
    QUERIES,
    SHIFT,
    in_lanes,
    lowest_bit,
    rounded,
    screen,
)

TILE_QUERIES, TILE_KEYS = 2048, 512  # scores that are still in the cache when they are ranked
SCREENED_QUERIES, SCREENED_KEYS = 8192, 1020  # more, as no scores are held and rounding is shared
RUN = 64  # scores that are passed over at once, if none of them would be kept


def nearest_in_tiles(
    queries: np.ndarray, keys: np.ndarray, k: int, penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    best = np.full((len(queries), k), -np.inf, dtype=np.float32)
    rows = np.zeros((len(queries), k), dtype=np.int64)
    screens = CAN_SCREEN and queries.dtype == keys.dtype == np.float32
    search, most = (_search_screened, SCREENED_QUERIES) if screens else (_search_all, TILE_QUERIES)
    threads = thread_count()
    height = ceil(len(queries) / (threads * ceil(len(queries) / (threads * most))))
    in_threads(
        lambda mine: search(queries[mine], keys, penalty, best[mine], rows[mine]),
        spans(len(queries), height),
    )
    return best, rows


def _search_all(
    queries: np.ndarray, keys: np.ndarray, penalty: np.ndarray, best: np.ndarray, rows: np.ndarray
) -> None:
    for tile in spans(len(keys), TILE_KEYS):
        _keep_best(queries @ keys[tile].T, penalty[tile], tile.start, best, rows)


def _search_screened(
    queries: np.ndarray, keys: np.ndarray, penalty: np.ndarray, best: np.ndarray, rows: np.ndarray
) -> None:
    queries = _read_only(queries)
    codes, terms = rounded(queries, QUERIES)
    terms[: len(queries), SHIFT] = -np.inf  # the last score of each list
    lanes = in_lanes(codes, terms)
    for tile in spans(len(keys), SCREENED_KEYS):
        some = _read_only(keys[tile])
        codes, terms = rounded(some, KEYS, KEY_OFFSET)
        terms[: len(some), SHIFT] = penalty[tile]
        _keep_screened(queries, *lanes, some, codes.view(np.int32), terms, tile.start, best, rows)


def _read_only(array: np.ndarray) -> np.ndarray:
    """Stored arrays are so, and numba would compile again for each other kind."""
    array = np.ascontiguousarray(array).view()
    array.flags.writeable = False
    return array


@njit(nogil=True, cache=True, _nrt=False)  # reference counting would cost more than the work
def _keep_best(
    scores: np.ndarray, penalty: np.ndarray, first: int, best: np.ndarray, rows: np.ndarray
) -> None:
    """Insert a tile's scores into each query's sorted list. Nearly all fall short of its last."""
    for query in range(len(scores)):
        for start in range(0, len(penalty), RUN):
            run, costs = scores[query, start : start + RUN], penalty[start : start + RUN]
            least, any_kept = best[query, -1], False
            for key in range(len(run)):  # it has no branch, and so runs on vector registers
                any_kept |= run[key] - costs[key] > least
            for key in range(len(run) * any_kept):
                _insert(best[query], rows[query], run[key] - costs[key], first + start + key)


@njit(nogil=True, cache=True, _nrt=False, fastmath={"reassoc", "contract"})
def _keep_screened(
    queries: np.ndarray,
    query_codes: np.ndarray,
    query_terms: np.ndarray,
    keys: np.ndarray,
    key_codes: np.ndarray,
    key_terms: np.ndarray,
    first: int,
    best: np.ndarray,
    rows: np.ndarray,
) -> None:
    """As `_keep_best`, with a score only for each key that passes the screen."""
    for block in range(len(query_codes)):
        codes, terms = query_codes[block], query_terms[block]
        for start in range(0, len(keys), KEYS):
            key = start
            for mask in screen(codes, terms, key_codes[start:], key_terms[start:]):
                while mask:
                    lane = lowest_bit(mask)
                    mask &= mask - np.uint64(1)
                    query, product = block * QUERIES + lane, np.float32(0)
                    for at in range(keys.shape[1]):
                        product += queries[query, at] * keys[key, at]
                    _insert(best[query], rows[query], product - key_terms[key, SHIFT], first + key)
                    terms[SHIFT, lane] = best[query, -1]
                key += 1


class ColumnLeaders:
    """The k highest scores in each column of a matrix that is seen a few rows at a time."""

    def __init__(self, columns: int, k: int) -> None:
        self.scores = np.full((columns, k), -np.inf, dtype=np.float32)
        self.rows = np.zeros((columns, k), dtype=np.int64)

    def add(self, scores: Array, rows: np.ndarray) -> None:
        if isinstance(scores, np.ndarray):
            _keep_in_columns(scores, rows, self.scores, self.rows)
            return
        top = scores.topk(min(self.scores.shape[1], len(rows)), dim=0)  # all that leaves the device
        found = np.hstack([self.scores, as_numpy(top.values).T])
        numbers = np.hstack([self.rows, rows[as_numpy(top.indices).T]])
        self.scores, self.rows = _leading(found, numbers, self.scores.shape[1])

    @staticmethod
    def merged(parts: Sequence["ColumnLeaders"]) -> tuple[np.ndarray, np.ndarray]:
        """The scores and the rows (columns, k), the highest first."""
        scores, rows = np.hstack([p.scores for p in parts]), np.hstack([p.rows for p in parts])
        return _leading(scores, rows, parts[0].scores.shape[1])


def _leading(scores: np.ndarray, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    best = (-scores).argsort(axis=1, kind="stable")[:, :k]
    return np.take_along_axis(scores, best, 1), np.take_along_axis(rows, best, 1)


@njit(nogil=True, cache=True)
def _keep_in_columns(
    scores: np.ndarray, numbers: np.ndarray, best: np.ndarray, rows: np.ndarray
) -> None:
    least = best[:, -1].copy()
    for row in range(len(scores)):
        for column in range(len(least)):
            if scores[row, column] > least[column]:
                _insert(best[column], rows[column], scores[row, column], numbers[row])
                least[column] = best[column, -1]


@njit(inline="always")
def _insert(best: np.ndarray, rows: np.ndarray, score: float, row: int) -> None:
    at = len(best) - 1
    if score > best[at]:
        while at and best[at - 1] < score:
            best[at], rows[at] = best[at - 1], rows[at - 1]
            at -= 1
        best[at], rows[at] = score, row
