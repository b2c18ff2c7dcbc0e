"""Nearest neighbours and CSLS, in blocks so that no all-pairs matrix is ever held."""

import torch
from torch import Tensor

BLOCK = 1 << 24  # scores held at once


@torch.no_grad()
def nearest(
    queries: Tensor, keys: Tensor, k: int, penalty: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Each query's k best keys by `query · key − penalty[key]`: scores and rows, both (n, k)."""
    found = []
    for block in queries.split(max(1, BLOCK // len(keys))):
        scores = block @ keys.T
        if penalty is not None:
            scores -= penalty
        found.append(scores.topk(min(k, len(keys))))
    return torch.cat([top.values for top in found]), torch.cat([top.indices for top in found])


def hubness(keys: Tensor, queries: Tensor, k: int = 10) -> Tensor:
    """CSLS's r: each key's mean cosine with its k nearest queries. Rows have unit length."""
    return nearest(keys, queries, k)[0].mean(dim=1)
