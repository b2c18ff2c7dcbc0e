"""The paper to the letter: autograd and Adam on the joint loss at every batch."""

from math import ceil
from typing import Annotated

import torch
from pydantic import Field, PositiveFloat, PositiveInt, validate_call
from torch import Tensor
from torch.nn import functional
from torch.optim import Adam, Optimizer

from gri.data.slabs import Slab
from gri.skipgram.distributed.ranks import gather, require_ranks, sum_gradients
from gri.skipgram.kernels.draws import Sampler
from gri.skipgram.kernels.sparse import RowAdam, has_fixed_shapes, pair_scores
from gri.skipgram.module import Engine, SkipGramModule


def window_pairs(words: Tensor, lines: Tensor, window: int, random: torch.Generator) -> Tensor:
    """Draw a window for each word, and return all (word, context) pairs, shuffled."""
    reach = torch.randint(1, window + 1, words.shape, generator=random, device=words.device)
    found = []
    for distance in range(1, window + 1):
        left, right = slice(None, -distance), slice(distance, None)
        for center, context in ((left, right), (right, left)):
            inside = (lines[left] == lines[right]) & (reach[center] >= distance)
            found.append(torch.stack([words[center][inside], words[context][inside]], dim=1))
    pairs = torch.cat(found)
    return pairs[torch.randperm(len(pairs), generator=random, device=words.device)]


def skipgram_loss(scores: Tensor) -> Tensor:
    """Summed cross-entropy of the scores (n, 1 + negatives), with the true context's first."""
    labels = torch.zeros_like(scores)
    labels[:, 0] = 1
    return functional.binary_cross_entropy_with_logits(scores, labels, reduction="sum")


class ExactEngine(Engine):
    """The rate rises over `warmup` of the run, then falls.

    `batch_size` counts labelled pairs over all ranks, so their number does not change the method.
    """

    @validate_call
    def __init__(
        self,
        lr: PositiveFloat = 1e-3,
        batch_size: PositiveInt = 16_384,
        warmup: Annotated[float, Field(ge=0, lt=1)] = 0.25,
    ) -> None:
        self.lr, self.batch_size, self.warmup = lr, batch_size, warmup

    def identity(self) -> list[str | float]:
        return ["exact", self.lr, self.batch_size, self.warmup]

    def prepare(self, module: SkipGramModule) -> list[Optimizer]:
        require_ranks(module.trainer)
        self.sampler = Sampler(module)
        self.room: int | None = None  # for the pieces of any batch of the slab
        tables = RowAdam([module.inputs, module.contexts], self.lr)
        return [tables, Adam([{"params": module.graph_parameters()}], self.lr)]

    def rate(self, progress: float) -> float:
        rising = progress / self.warmup if self.warmup else 1
        return self.lr * min(rising, (1 - progress) / (1 - self.warmup))

    def step(self, module: SkipGramModule, slab: Slab) -> dict[str, float]:
        random, settings = self.sampler.generator(slab), module.settings
        pairs = window_pairs(*self.sampler.subsample(slab, random), settings.window, random)
        # Ranks hold different numbers of pairs, and all must take the same number of steps.
        shares = [len(pairs)]
        if module.trainer.world_size > 1:
            shares = gather(len(pairs), module.device)
        count = min(ceil(sum(shares) * (1 + settings.negatives) / self.batch_size), max(shares))
        if not count:
            return {}
        if module.pieces.ngrams and has_fixed_shapes(module.inputs):
            sizes = module.pieces.sizes(pairs[:, 0]).tensor_split(count)
            self.room = int(torch.stack([each.sum() for each in sizes]).max())
        batches = []
        for i, batch in enumerate(pairs.tensor_split(count)):
            size = sum(share // count + (i < share % count) for share in shares)
            shape = len(batch), settings.negatives
            rows = torch.cat([batch[:, 1:], self.sampler.negatives(shape, random)], dim=1)
            rate = self.rate((slab.step + (i + 0.5) / count) / slab.steps)
            batches.append(self.descend(module, batch[:, 0], rows, size, rate))
        means = module.trainer.strategy.reduce(torch.stack(batches).mean(dim=0), reduce_op="sum")
        return dict(zip(("loss/skipgram", "loss/isomorphism"), means.tolist(), strict=False))

    def descend(
        self, module: SkipGramModule, words: Tensor, rows: Tensor, size: int, rate: float
    ) -> Tensor:
        """One step on words (n,) and contexts (n, 1 + negatives), of `size` words on all ranks.

        Returns this rank's part of each loss. Nothing here but the penalty, or an exchange
        between ranks, makes the host wait for a GPU.
        """
        vectors = module.pieces.compose(module.inputs, words, self.room if len(words) else 0)
        scores = pair_scores(vectors, module.contexts, rows, module.held)
        loss = skipgram_loss(scores) / (size * rows.shape[1])
        parts, ranks = [loss], module.trainer.world_size
        if module.penalty is not None:
            parts.append(module.penalty() / ranks)
            loss = module.alpha * loss + (1 - module.alpha) * parts[1]
        module.manual_backward(loss)
        if ranks > 1:
            sum_gradients([*module.parameters(), *module.loss_weights])
        for optimizer in module.trainer.optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()
        return torch.stack(parts).detach()
