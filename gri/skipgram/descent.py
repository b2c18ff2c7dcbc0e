"""The fused engine's step on the isomorphism loss."""

import torch
from torch import Tensor

MAX_MOVE = 0.1  # of a row's length, in one step


@torch.no_grad()
def descend(table: Tensor, size: float) -> None:
    """One long step stands for many short ones only while no row moves far."""
    if table.grad is None:
        return
    gradient = table.grad.coalesce()
    rows, move = gradient.indices()[0], -size * gradient.values()
    limit = MAX_MOVE * table[rows].norm(dim=1, keepdim=True)
    length = move.norm(dim=1, keepdim=True).clamp(min=1e-30)
    table.index_add_(0, rows, move * (limit / length).clamp(max=1))
