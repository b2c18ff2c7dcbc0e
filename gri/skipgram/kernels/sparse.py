"""The two costly parts of the exact engine's step, touching only the rows of a batch.

A CPU sums the gradients of each distinct row first. On a GPU the host would have to wait to learn
how many there are, so there every shape is known beforehand, and a row may come several times.
"""

from math import sqrt
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.nn import functional
from torch.optim import SparseAdam


def has_fixed_shapes(table: Tensor) -> bool:
    return not table.is_cpu


def pair_scores(words: Tensor, table: Tensor, rows: Tensor, held: Tensor) -> Tensor:
    """words[i] · table[rows[i, j]], shaped like `rows`. Rows that are `held` get no gradient."""
    if not has_fixed_shapes(table):
        return Scores.apply(words, table, rows, held)
    contexts = functional.embedding(rows, table, sparse=True)
    contexts = torch.where(held[rows][..., None], contexts.detach(), contexts)
    return (words[:, None] @ contexts.mT)[:, 0]


class Scores(torch.autograd.Function):
    """`pair_scores` on a CPU.

    Autograd's own backward pass would make a vector for every pair, and only then add them up.
    """

    @staticmethod
    def forward(context: Any, words: Tensor, table: Tensor, rows: Tensor, held: Tensor) -> Tensor:
        context.save_for_backward(words, table, rows, held)
        return (words[:, None] @ functional.embedding(rows, table).mT)[:, 0]

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor, None, None]:
        words, table, rows, held = (each.detach() for each in context.saved_tensors)
        by_word = functional.embedding_bag(rows, table, mode="sum", per_sample_weights=slopes)
        ascending, order = rows.flatten().sort(stable=True)
        distinct, counts = ascending.unique_consecutive(return_counts=True)
        by_row = functional.embedding_bag(
            order // rows.shape[1],
            words,
            counts.cumsum(0) - counts,
            mode="sum",
            per_sample_weights=slopes.flatten()[order] * ~held[ascending],
        )
        return by_word, row_gradient(table, distinct, by_row), None, None


def row_gradient(table: Tensor, rows: Tensor, values: Tensor) -> Tensor:
    """A sparse gradient of `table`, from distinct ascending `rows` (n,) and `values` (n, d)."""
    return torch.sparse_coo_tensor(
        rows[None], values, table.shape, is_coalesced=True, check_invariants=False
    )


class RowAdam(SparseAdam):
    """torch's `SparseAdam`, in one pass over the rows on a CPU, and with no wait on a GPU."""

    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        loss = closure() if closure else None
        for table in group["params"]:
            if table.grad is None:
                continue
            if not (state := self.state[table]):
                moments = {name: torch.zeros_like(table) for name in ("exp_avg", "exp_avg_sq")}
                state.update(moments, step=0)
            state["step"] += 1
            first, second = (1 - beta ** state["step"] for beta in group["betas"])
            tensors = table.detach(), state["exp_avg"], state["exp_avg_sq"]
            numbers = group["lr"] * sqrt(second) / first, *group["betas"], group["eps"]
            if has_fixed_shapes(table):
                _adam_in_torch(*tensors, *_summed_in_place(table.grad), *numbers)
            else:
                gradient = table.grad.coalesce()
                parts = *tensors, gradient.values(), gradient.indices()[0]
                _adam(*(each.detach().numpy() for each in parts), *numbers)
        return loss


def _summed_in_place(gradient: Tensor) -> tuple[Tensor, Tensor]:
    """A sparse gradient's values and rows, where each entry of a row has the sum of them all."""
    values, rows = gradient._values(), gradient._indices()[0]  # torch's names for uncoalesced ones
    slots = torch.searchsorted(rows.sort().values, rows)
    return torch.zeros_like(values).index_add_(0, slots, values)[slots], rows


def _adam_in_torch(
    table: Tensor,
    means: Tensor,
    squares: Tensor,
    gradients: Tensor,
    rows: Tensor,
    rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
) -> None:
    """A row that comes several times is written several times, with the same values."""
    means[rows] = mean = means[rows].lerp_(gradients, 1 - beta1)
    squares[rows] = square = squares[rows].lerp_(gradients.square(), 1 - beta2)
    table[rows] = table[rows].addcdiv_(mean, square.sqrt().add_(epsilon), value=-rate)


@njit(nogil=True, cache=True, error_model="numpy")
def _adam(
    table: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    gradients: np.ndarray,
    rows: np.ndarray,
    rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
) -> None:
    f = np.float32
    for i, row in enumerate(rows):
        weights, mean, square, gradient = table[row], means[row], squares[row], gradients[i]
        for d in range(len(weights)):
            mean[d] += f(1 - beta1) * (gradient[d] - mean[d])
            square[d] += f(1 - beta2) * (gradient[d] * gradient[d] - square[d])
            weights[d] -= f(rate) * mean[d] / (np.sqrt(square[d]) + f(epsilon))
