"""Nearest neighbours and CSLS, in blocks so that no all-pairs matrix is ever held."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import ceil

import numpy as np
import torch
from numba import njit
from threadpoolctl import ThreadpoolController
from torch import Tensor

BLOCK = 1 << 26  # scores that torch holds at once
SMALL = 1 << 20  # up to this many scores, threads cost more than they save
TILE_QUERIES, TILE_KEYS = 2048, 512  # scores that are still in the cache when they are ranked
RUN = 64  # scores that are passed over at once, if none of them would be kept

_thread_pools = cache(ThreadpoolController)  # finding them takes longer than a small search


@torch.no_grad()
def nearest(
    queries: Tensor, keys: Tensor, k: int, penalty: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Each query's k best keys by `query · key − penalty[key]`: scores and rows, both (n, k)."""
    k = min(k, len(keys))
    if penalty is None:
        penalty = keys.new_zeros(len(keys))
    if keys.is_cpu and keys.dtype == torch.float32 and len(queries) * len(keys) > SMALL:
        arrays = (tensor.detach().contiguous().numpy() for tensor in (queries, keys, penalty))
        scores, rows = _nearest_in_tiles(k, *arrays)
        return torch.from_numpy(scores), torch.from_numpy(rows)
    blocks = queries.split(max(1, BLOCK // len(keys)))
    found = [torch.addmm(-penalty, block, keys.T).topk(k) for block in blocks]
    return torch.cat([top.values for top in found]), torch.cat([top.indices for top in found])


def hubness(keys: Tensor, queries: Tensor, k: int = 10) -> Tensor:
    """CSLS's r: each key's mean cosine with its k nearest queries. Rows have unit length."""
    return nearest(keys, queries, k)[0].mean(dim=1)


def _nearest_in_tiles(
    k: int, queries: np.ndarray, keys: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    best = np.full((len(queries), k), -np.inf, dtype=np.float32)
    rows = np.zeros((len(queries), k), dtype=np.int64)

    threads = torch.get_num_threads()
    height = min(TILE_QUERIES, ceil(len(queries) / threads))

    def search(start: int) -> None:
        mine = slice(start, start + height)
        for first in range(0, len(keys), TILE_KEYS):
            tile = slice(first, first + TILE_KEYS)
            _keep_best(queries[mine] @ keys[tile].T, penalty[tile], first, best[mine], rows[mine])

    with _thread_pools().limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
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
