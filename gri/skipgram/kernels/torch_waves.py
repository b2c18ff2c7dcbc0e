"""The Triton kernel's arithmetic in plain torch: its reference, and its stand-in on a CPU."""

import torch
from torch import Tensor
from torch.nn import functional

from gri.skipgram.kernels.gpu import BLOCK, LIMIT, TILE, GpuKernel, TilePlan
from gri.skipgram.module import SkipGramModule

GROUP = 12  # tiles at a time, so that their rows stay in a CPU's cache


class TorchWaves(GpuKernel):
    checks_itself = False

    @torch.no_grad()
    def run(self, plan: TilePlan, rate: float) -> Tensor:
        inputs, contexts = self.module.inputs.detach(), self.module.contexts.detach()
        words, before, after = (
            functional.pad(each, (0, len(plan.outputs) * TILE - len(each))).view(-1, TILE)
            for each in (plan.words, plan.before, plan.after)
        )
        positives, totals = _weights(self.module.settings.window, plan)
        sums = inputs.new_zeros(2)
        for wave in range(plan.waves):
            own, rows, left, right = (
                each[wave :: plan.waves].contiguous()
                for each in (words, plan.outputs, before, after)
            )
            place = left, right, torch.arange(TILE, device=own.device)
            positive, total = positives[place], totals[place]  # (tiles, TILE, outputs)
            x = self.module.pieces.compose(inputs, own.flatten()).unflatten(0, own.shape)
            scores, steps, changes = map(torch.empty_like, (total, total, x))
            groups = [slice(start, start + GROUP) for start in range(0, len(own), GROUP)]

            for i in groups:  # every tile is scored before any row moves
                y = functional.embedding(rows[i], contexts)
                torch.bmm(x[i], y.mT, out=scores[i])
                steps[i] = rate * (positive[i] - total[i] * scores[i].sigmoid()).clamp(min=-LIMIT)
                torch.bmm(steps[i], y, out=changes[i])
            taken = (steps * plan.context_shares[rows][:, None]).mT
            for i in groups:
                contexts.index_add_(0, rows[i].flatten(), (taken[i] @ x[i]).flatten(0, 1))
            _add_to_pieces(self.module, own.flatten(), changes.flatten(0, 1), plan.input_shares)
            loss = total * functional.softplus(scores) - positive * scores
            sums += torch.stack([loss.sum(), total.sum()])
        return sums


def _add_to_pieces(module: SkipGramModule, words: Tensor, changes: Tensor, shares: Tensor) -> None:
    """Each piece takes its word's whole change."""
    rows, owners = module.pieces.members(words)
    parts = (each.split(GROUP * BLOCK) for each in (rows, owners, shares[rows, None]))
    for row, owner, share in zip(*parts, strict=True):
        module.inputs.index_add_(0, row, changes.index_select(0, owner).mul_(share))


def _weights(window: int, plan: TilePlan) -> tuple[Tensor, Tensor]:
    """Each output's weight as a neighbour, and that plus its weight as a negative.

    Both are indexed by a word's neighbours to the left, to the right, and its place in the tile.
    """
    output = torch.arange(plan.outputs.shape[1], device=plan.outputs.device)
    offset, reach = output - window - output[:TILE, None], output[: window + 1, None, None]
    near = (offset != 0) & (offset >= -reach[:, None]) & (offset <= reach)
    positive = near * (window + 1 - offset.abs()) / window
    as_negative = (output >= TILE + 2 * window) * plan.per_negative
    return positive, positive + positive.sum(dim=-1, keepdim=True) * as_negative
