"""Exact nearest neighbours of many queries on the CPU, ranked while the scores are in the cache.

`experiments/induction_kernels.py` times this against a product followed by torch's `topk`.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import ceil
from os import cpu_count

import numpy as np
from numba import njit
from threadpoolctl import ThreadpoolController

TILE_QUERIES, TILE_KEYS = 2048, 512  # scores that are still in the cache when they are ranked
RUN = 64  # scores that are passed over at once, if none of them would be kept

_thread_pools = cache(ThreadpoolController)  # finding them takes longer than a small search


def nearest_in_tiles(
    queries: np.ndarray, keys: np.ndarray, k: int, penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    best = np.full((len(queries), k), -np.inf, dtype=np.float32)
    rows = np.zeros((len(queries), k), dtype=np.int64)

    blas = _thread_pools().select(user_api="blas")
    threads = min((pool["num_threads"] for pool in blas.info()), default=cpu_count() or 1)
    height = min(TILE_QUERIES, ceil(len(queries) / threads))

    def search(start: int) -> None:
        mine = slice(start, start + height)
        for first in range(0, len(keys), TILE_KEYS):
            tile = slice(first, first + TILE_KEYS)
            _keep_best(queries[mine] @ keys[tile].T, penalty[tile], first, best[mine], rows[mine])

    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        list(pool.map(search, range(0, len(queries), height)))
    return best, rows


@njit(nogil=True, cache=True, _nrt=False)  # reference counting would cost more than the work
def _keep_best(
    scores: np.ndarray, penalty: np.ndarray, first: int, best: np.ndarray, rows: np.ndarray
) -> None:
    """Insert a tile's scores into each query's sorted list. Nearly all fall short of its last."""
    last = best.shape[1] - 1
    for query in range(len(scores)):
        for start in range(0, len(penalty), RUN):
            run, costs = scores[query, start : start + RUN], penalty[start : start + RUN]
            least, any_kept = best[query, last], False
            for key in range(len(run)):  # it has no branch, and so runs on vector registers
                any_kept |= run[key] - costs[key] > least
            for key in range(len(run) * any_kept):
                score, at = run[key] - costs[key], last
                if score > best[query, last]:
                    while at and best[query, at - 1] < score:
                        best[query, at], rows[query, at] = best[query, at - 1], rows[query, at - 1]
                        at -= 1
                    best[query, at], rows[query, at] = score, first + start + key
