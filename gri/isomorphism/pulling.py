"""The last steps of training: the Procrustes loss, on pairs that the model has induced itself.

A loss on the seeds moves little else, and spoils the very rows that the map is fitted on. Here the
seeds only help to fix the rotation. The pull is on other words, and through the convolution it
reaches their neighbours, so that a word's forms and synonyms vote on its translation.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from gri.geometry.normalize import unit_center_unit
from gri.geometry.procrustes import procrustes

STEPS = 2  # each is over every word, and more of them only divide the same pull more finely


@torch.enable_grad()
def pulled(
    rows: Tensor,
    convolve: Callable[[Tensor], Tensor],
    target: Tensor,
    seeds: Tensor,
    induced: Tensor,
    pull: float,
) -> Tensor:
    """The source rows after descent on ½‖U_m W − V‖² over `induced`.

    The loss is a sum, so a word with no edge goes about `pull` of the way, whatever the corpus.
    """
    rows = rows.clone().requires_grad_()
    pairs = torch.cat([seeds, induced])
    for _ in range(STEPS):
        convolved = unit_center_unit(convolve(rows))
        rotation = procrustes(convolved.detach()[pairs[:, 0]], target[pairs[:, 1]])
        gaps = convolved[induced[:, 0]] - target[induced[:, 1]] @ rotation.T
        (gradient,) = torch.autograd.grad(gaps.square().sum() / 2, rows)
        rows = (rows - pull / STEPS * gradient).detach().requires_grad_()
    return rows.detach()
