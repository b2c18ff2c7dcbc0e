"""The fused engine's step on the isomorphism loss."""

import torch
from torch import Tensor

MAX_MOVE = 0.1  # of a row's length, in one step


@torch.no_grad()
def descend(table: Tensor, size: float, loss: float) -> None:
    """One long step stands for many short ones only while no row moves far.

    Nor does it go on past the point where the loss, which is never negative, would reach 0.
    """
    if table.grad is None:
        return
    gradient = table.grad.coalesce()
    rows, move = gradient.indices()[0], -size * gradient.values()
    limit = MAX_MOVE * table[rows].norm(dim=1, keepdim=True)
    length = move.norm(dim=1, keepdim=True).clamp(min=1e-30)
    move *= (limit / length).clamp(max=1)
    fall = -(move * gradient.values()).sum().item()
    table.index_add_(0, rows, move, alpha=loss / fall if fall > loss > 0 else 1)
