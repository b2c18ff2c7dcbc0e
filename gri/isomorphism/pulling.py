"""The last steps of training: the Procrustes loss, on pairs that the model has induced itself.

A loss on the seeds moves little else, and spoils the very rows that the map is fitted on. Here the
seeds only help to fix the rotation. The pull is on other words, and through the convolution it
reaches their neighbours, so that a word's forms and synonyms vote on its translation.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from gri.geometry.normalize import unit_center_unit
from gri.geometry.procrustes import procrustes

STEPS = 2  # each is over every word, and more of them only divide the same pull more finely


@torch.enable_grad()
def pulled(
    rows: Tensor,
    convolve: Callable[[Tensor], Tensor],
    weights: Sequence[nn.Parameter],
    target: Tensor,
    seeds: Tensor,
    induced: Tensor,
    pull: float,
    lr: float,
) -> Tensor:
    """The source rows after descent on ½‖U_m W − V‖² over `induced`. Adam trains the `weights`.

    The loss is a sum, so a word with no edge goes about `pull` of the way, whatever the corpus.
    """
    rows = rows.clone().requires_grad_()
    optimizer = torch.optim.Adam([{"params": list(weights)}], lr)
    pairs = torch.cat([seeds, induced])
    for _ in range(STEPS):
        convolved = unit_center_unit(convolve(rows))
        rotation = procrustes(convolved.detach()[pairs[:, 0]], target[pairs[:, 1]])
        gaps = convolved[induced[:, 0]] - target[induced[:, 1]] @ rotation.T
        (gaps.square().sum() / 2).backward()
        optimizer.step()
        optimizer.zero_grad()
        assert rows.grad is not None
        rows = (rows - pull / STEPS * rows.grad).detach().requires_grad_()
    return rows.detach()
