"""The fast engine: a compiled kernel runs SGD over a slab, then the other loss takes one step."""

from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, validate_call
from torch.optim import Adam, Optimizer

from gri.data.slabs import Slab
from gri.skipgram.descent import descend
from gri.skipgram.distributed.ranks import Ranks, require_ranks, sum_gradients
from gri.skipgram.kernels.cpu import CpuKernel
from gri.skipgram.kernels.gpu import GpuKernel
from gri.skipgram.kernels.startup import check_kernel
from gri.skipgram.module import Engine, SkipGramModule

FEWEST_LOSS_STEPS = 20  # in a run, however short the text


class FusedEngine(Engine):
    """SGD on the joint loss, one term after the other.

    The kernel's steps of `lr` on each of M labelled pairs add up to one of lr · M on their mean,
    so the isomorphism loss then takes a step of lr · M · (1 − alpha) / alpha.

    That step is taken after `loss_every` words or so, and stands for all the slabs between.

    Several ranks each do this to a copy of the tables, and merge the copies every few slabs.
    """

    @validate_call
    def __init__(
        self,
        lr: PositiveFloat = 0.05,
        graph_lr: NonNegativeFloat = 1e-3,
        draws: Annotated[int, Field(ge=1, le=100)] = 3,
        reuse: Annotated[int, Field(ge=1, le=100)] = 6,
        loss_every: NonNegativeInt = 1_000_000,
        least_step: Annotated[float, Field(ge=0, le=1)] = 0.4,
    ) -> None:
        self.lr, self.graph_lr, self.draws, self.reuse = lr, graph_lr, draws, reuse
        self.loss_every, self.least_step = loss_every, least_step

    def identity(self) -> list[str | float]:
        return ["fused", self.lr, self.draws, self.reuse, self.least_step]

    def prepare(self, module: SkipGramModule) -> list[Optimizer]:
        require_ranks(module.trainer)
        self.kernel: CpuKernel | GpuKernel
        if module.inputs.is_cuda:
            check_kernel(module)
            self.kernel = GpuKernel(module)
        else:
            self.kernel = CpuKernel(module, self.draws, self.reuse, self.least_step)
        return [Adam([{"params": module.graph_parameters()}], self.graph_lr)]

    def step(self, module: SkipGramModule, slab: Slab) -> dict[str, float]:
        strategy = module.trainer.strategy
        if not isinstance(strategy, Ranks):
            return self._train(module, slab)
        strategy.drift([module.inputs, module.contexts])
        losses = self._train(module, slab)
        strategy.merge_if_due(slab)
        # If one rank's loss is no longer a number, all must learn of it and stop.
        means = strategy.reduce(torch.tensor(list(losses.values()), device=module.device))
        return dict(zip(losses, means.tolist(), strict=True))

    def _train(self, module: SkipGramModule, slab: Slab) -> dict[str, float]:
        rate = self.lr * (1 - slab.progress)
        work = self.kernel(slab, rate)
        losses = {"loss/skipgram": work.loss}
        slabs = max(1, min(round(self.loss_every / slab.words), slab.steps // FEWEST_LOSS_STEPS))
        if module.penalty is not None and slab.step % slabs == 0:
            penalty = module.penalty()
            module.manual_backward(penalty)
            losses["loss/isomorphism"] = penalty.item()
            size = float(slabs * rate * work.pairs) * (1 - module.alpha) / module.alpha
            for table in (module.inputs, module.contexts):
                descend(table, size, module.max_move)
            if module.trainer.world_size > 1:  # a sum will do, since Adam ignores the scale
                sum_gradients([*module.graph_parameters(), *module.loss_weights])
            for optimizer in module.trainer.optimizers:
                optimizer.step()
                optimizer.zero_grad()
            module.zero_grad()
        return losses
