"""The fast engine: a compiled kernel runs SGD over a slab, then the other loss takes one step."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, validate_call
from torch import Tensor
from torch.optim import Adam, Optimizer

from gri.data.slabs import Slab
from gri.skipgram import kernel
from gri.skipgram.module import Engine, SkipGramModule
from gri.skipgram.sampling import keep_probability, noise_table

CHUNKS_PER_THREAD = 8  # small enough that no thread waits long for the last
MAX_MOVE = 0.1  # of a row's length, in one step of the isomorphism loss


class Work(NamedTuple):
    loss: float  # the mean over labelled pairs
    pairs: float  # labelled pairs, positive and negative
    products: int  # dot products taken; each costs 6 · dim operations with its two updates


class CpuKernel:
    """Runs the kernel on as many lock-free threads as torch has."""

    def __init__(self, module: SkipGramModule) -> None:
        settings = module.settings
        self.keep = keep_probability(module.counts, settings.sample)
        self.model = kernel.Model(
            module.inputs.detach().numpy(),
            module.contexts.detach().numpy(),
            module.held.numpy(),
            module.pieces.starts,
            module.pieces.rows,
            noise_table(module.counts, settings.seed),
            settings.window,
            settings.negatives,
        )

    def __call__(self, slab: Slab, rate: float) -> Work:
        def train(number: int, ids: np.ndarray) -> tuple[float, float, int]:
            random = np.random.default_rng([*slab.seed, number])
            words, lines = kernel.subsample(ids, self.keep, random.random(len(ids), np.float32))
            cursor = int(random.integers(len(self.model.noise)))
            return kernel.train(
                self.model, kernel.workspace(self.model), words, lines, rate, cursor
            )

        threads = torch.get_num_threads()
        chunks = np.array_split(slab.ids, threads * CHUNKS_PER_THREAD)
        with ThreadPoolExecutor(threads) as pool:
            losses, pairs, products = np.array(list(pool.map(train, range(len(chunks)), chunks))).T
        return Work(losses @ pairs / max(pairs.sum(), 1), pairs.sum(), int(products.sum()))


class FusedEngine(Engine):
    """SGD on the joint loss, one term after the other.

    The kernel's steps of `lr` on each of M labelled pairs add up to one of lr · M on their mean,
    so the isomorphism loss then takes a step of lr · M · (1 − alpha) / alpha.
    """

    @validate_call
    def __init__(self, lr: PositiveFloat = 0.05, graph_lr: NonNegativeFloat = 1e-3) -> None:
        self.lr, self.graph_lr = lr, graph_lr

    def identity(self) -> list[str | float]:
        return ["fused", self.lr]

    def prepare(self, module: SkipGramModule) -> list[Optimizer]:
        self.kernel = CpuKernel(module)
        return [Adam([{"params": module.graph_parameters()}], self.graph_lr)]

    def step(self, module: SkipGramModule, slab: Slab) -> dict[str, float]:
        rate = self.lr * (1 - slab.progress)
        work = self.kernel(slab, rate)
        losses = {"loss/skipgram": work.loss}
        if module.penalty is not None:
            penalty = module.penalty()
            module.manual_backward(penalty)
            size = rate * work.pairs * (1 - module.alpha) / module.alpha
            for table in (module.inputs, module.contexts):
                _descend(table, size)
            module.trainer.optimizers[0].step()
            module.zero_grad()
            losses["loss/isomorphism"] = penalty.item()
        return losses


@torch.no_grad()
def _descend(table: Tensor, size: float) -> None:
    """One long step stands for many short ones only while no row moves far."""
    if table.grad is None:
        return
    gradient = table.grad.coalesce()
    rows, move = gradient.indices()[0], -size * gradient.values()
    limit = MAX_MOVE * table[rows].norm(dim=1, keepdim=True)
    length = move.norm(dim=1, keepdim=True).clamp(min=1e-30)
    table.index_add_(0, rows, move * (limit / length).clamp(max=1))
