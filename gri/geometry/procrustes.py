"""The orthogonal Procrustes problem."""

import torch
from torch import Tensor


def procrustes(source: Tensor, target: Tensor) -> Tensor:
    """The orthogonal W (d, d) that minimises ‖source · W − target‖, for paired rows (n, d)."""
    left, _, right = torch.linalg.svd(source.T @ target)
    return left @ right
