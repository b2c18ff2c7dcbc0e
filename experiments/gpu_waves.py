"""The GPU kernel's waves in plain torch, so that what they learn can be measured on any machine."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import Optimizer

from gri.skipgram.fused import FusedEngine
from gri.skipgram.gpu import LIMIT, TILE, GpuKernel, Plan
from gri.skipgram.module import SkipGramModule


class TorchWaves(GpuKernel):
    """The same plan and the same arithmetic, with no Triton."""

    @torch.no_grad()
    def run(self, plan: Plan, rate: float) -> Tensor:
        module, (tiles, outputs) = self.module, plan.outputs.shape
        window, inputs, contexts = module.settings.window, module.inputs, module.contexts
        words, before, after = (
            functional.pad(each, (0, tiles * TILE - len(each))).view(tiles, TILE, 1)
            for each in (plan.words, plan.before, plan.after)
        )
        output = torch.arange(outputs, device=inputs.device)
        offset = output - window - output[:TILE, None]
        shares = (offset != 0) * (window + 1 - offset.abs()) / window
        as_negative = (output >= TILE + 2 * window) * plan.per_negative
        totals = inputs.new_zeros(2)
        for wave in range(plan.waves):
            mine = slice(wave, None, plan.waves)
            own, rows = words[mine].flatten(), plan.outputs[mine].flatten()
            x = module.pieces.compose(inputs, own).unflatten(0, (-1, TILE))
            y = contexts.index_select(0, rows).unflatten(0, (-1, outputs))
            positive = shares * ((offset >= -before[mine]) & (offset <= after[mine]))
            total = positive + positive.sum(dim=2, keepdim=True) * as_negative
            scores = x @ y.mT  # (tiles, TILE, outputs)
            steps = rate * (positive - total * scores.sigmoid()).clamp(min=-LIMIT)
            loss = total * functional.softplus(scores) - positive * scores
            totals += torch.stack([loss.sum(), total.sum()])
            taken = steps.mT * plan.context_shares[plan.outputs[mine], None]
            self._add_to_pieces(own, (steps @ y).flatten(0, 1), plan.input_shares)
            contexts.index_add_(0, rows, (taken @ x).flatten(0, 1))
        return totals

    def _add_to_pieces(self, words: Tensor, changes: Tensor, shares: Tensor) -> None:
        first, end = self.piece_starts[words], self.piece_starts[words + 1]
        for piece in range(int((end - first).max())):
            real = first + piece < end
            rows = self.pieces[first[real] + piece].long()
            self.module.inputs.index_add_(0, rows, changes[real] * shares[rows, None])


class TorchWavesEngine(FusedEngine):
    def identity(self) -> list[Any]:
        return ["waves", self.lr]

    def prepare(self, module: SkipGramModule) -> list[Optimizer]:
        optimizers = super().prepare(module)
        self.kernel = TorchWaves(module)
        return optimizers
