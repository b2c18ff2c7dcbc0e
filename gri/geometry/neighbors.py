"""Nearest neighbours and CSLS, in blocks so that no all-pairs matrix is ever held."""

from typing import TYPE_CHECKING

import numpy as np

from gri.core.arrays import Array, as_numpy, as_tensor, row_blocks
from gri.geometry.device import current_device, placed
from gri.geometry.normalize import Rows

if TYPE_CHECKING:
    from torch import Tensor

BLOCK = 1 << 26  # scores that torch holds at once
SMALL = 1 << 20  # up to this many scores, threads cost more than they save
SAMPLE = 128  # columns for each that is wanted
FEW_QUERIES = 16  # are answered before numba, which the tiles need, could be imported


def nearest(queries: Rows, keys: Rows, k: int, penalty: "Rows | None" = None) -> tuple[Rows, Rows]:
    """Each query's k best keys by `query · key − penalty[key]`: scores and rows, both (n, k)."""
    k = min(k, len(keys))
    if not isinstance(queries, np.ndarray):
        return _nearest_tensors(queries.detach(), keys.detach(), k, penalty)
    if current_device():
        costs = None if penalty is None else placed(penalty.astype(keys.dtype))
        scores, rows = _nearest_tensors(placed(queries), placed(keys), k, costs)
        return as_numpy(scores), as_numpy(rows)
    if penalty is None:
        penalty = np.zeros(len(keys), dtype=keys.dtype)
    if len(queries) > FEW_QUERIES and len(queries) * len(keys) > SMALL:
        from gri.geometry.tiles import nearest_in_tiles

        return nearest_in_tiles(np.asarray(queries), np.asarray(keys), k, np.array(penalty))
    return highest(np.hstack([queries @ block.T for block in row_blocks(keys)]) - penalty, k)


def hubness(keys: Rows, queries: Rows, k: int = 10) -> Rows:
    """CSLS's r: each key's mean cosine with its k nearest queries. Rows have unit length."""
    return nearest(keys, queries, k)[0].mean(1)


def highest(scores: Array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's k highest scores and their columns. Of equal scores the earlier wins, as in tiles.

    >>> highest(np.array([[1, 3, 2, 2]]), 2)
    (array([[3, 2]]), array([[1, 2]]))
    """
    if not isinstance(scores, np.ndarray):
        top = scores.topk(k)
        return as_numpy(top.values), as_numpy(top.indices)
    # The first columns set a bar that leaves few scores to be sorted.
    least = np.partition(scores[:, : SAMPLE * k], -k, axis=1)[:, -k, None]
    rows, columns = np.divmod(np.flatnonzero(~(scores < least)), scores.shape[1])
    ranked = columns[np.lexsort((-scores[rows, columns], rows))]
    best = ranked[rows.searchsorted(np.arange(len(scores)))[:, None] + np.arange(k)]
    return np.take_along_axis(scores, best, axis=1), best


def _nearest_tensors(
    queries: "Tensor", keys: "Tensor", k: int, penalty: "Tensor | None"
) -> tuple["Tensor", "Tensor"]:
    import torch

    penalty = keys.new_zeros(len(keys)) if penalty is None else penalty.detach()
    if keys.is_cpu and keys.dtype == torch.float32 and len(queries) * len(keys) > SMALL:
        from gri.geometry.tiles import nearest_in_tiles

        x, z, costs = (as_numpy(tensor.contiguous()) for tensor in (queries, keys, penalty))
        scores, rows = nearest_in_tiles(x, z, k, costs)
        return as_tensor(scores), as_tensor(rows)
    blocks = queries.split(max(1, BLOCK // len(keys)))
    found = [torch.addmm(-penalty, block, keys.T).topk(k) for block in blocks]
    return torch.cat([top.values for top in found]), torch.cat([top.indices for top in found])
