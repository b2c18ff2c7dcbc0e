"""RCSLS (Joulin et al., 2018): train a linear map on the retrieval criterion itself."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from gri.core.console import progress_bar
from gri.data.vectors import Vectors
from gri.geometry.neighbors import nearest
from gri.geometry.procrustes import procrustes
from gri.mapping.alignment import Alignment
from gri.mapping.checks import require_counts, require_rates, require_seeds, warn_of_few_seeds
from gri.mapping.space import spaces

LEAST_RATE = 1e-4


def rcsls(
    source: Vectors,
    target: Vectors,
    seeds: Tensor,
    steps: int = 10,
    rate: float = 1.0,
    neighbors: int = 10,
    words: int = 200_000,
) -> Alignment:
    """Descend from Procrustes. A step that raises the loss is undone, and the rate halved."""
    require_counts(steps=steps, neighbors=neighbors, words=words)
    require_rates(rate=rate)
    require_seeds(seeds)
    x, z = spaces(source, target)
    warn_of_few_seeds(seeds, source.dim)
    a, b, sources, targets = x[seeds[:, 0]], z[seeds[:, 1]], x[:words], z[:words]

    def loss_and_gradient(w: Tensor) -> tuple[Tensor, Tensor]:
        near_a = embedding_bag(nearest(a @ w, targets, neighbors)[1], targets, mode="mean")
        near_b = embedding_bag(nearest(b @ w.T, sources, neighbors)[1], sources, mode="mean")
        gradient = (a.T @ (near_a - 2 * b) + near_b.T @ b) / len(a)
        return (w * gradient).sum(), gradient  # given the neighbours, the loss is linear in W

    w = procrustes(a, b)
    loss, gradient = loss_and_gradient(w)
    with progress_bar() as bar:
        for _ in bar.track(range(steps), task_id=bar.add_task("RCSLS", note="")):
            trial = w - rate * gradient
            trial_loss, trial_gradient = loss_and_gradient(trial)
            if trial_loss < loss:
                w, loss, gradient = trial, trial_loss, trial_gradient
            elif (rate := rate / 2) < LEAST_RATE:
                break
    return Alignment(x.projection(w), z.projection(torch.eye(len(w))))
