"""The fused engine's step on the isomorphism loss."""

import torch
from torch import Tensor

MAX_MOVE = 0.1  # of a row's length, in one step
_LARGEST_SIZE = 1e12  # every row then moves as far as it may, and its square still fits a float32


@torch.no_grad()
def descend(table: Tensor, size: float, max_move: float = MAX_MOVE) -> None:
    """One long step stands for many short ones only while no row moves far."""
    if table.grad is None:
        return
    gradient = table.grad.coalesce()
    rows, move = gradient.indices()[0], -min(size, _LARGEST_SIZE) * gradient.values()
    limit = max_move * table[rows].norm(dim=1, keepdim=True)
    length = move.norm(dim=1, keepdim=True).clamp(min=1e-30)
    table.index_add_(0, rows, move * (limit / length).clamp(max=1))
