"""The paper to the letter: autograd and Adam on the joint loss at every batch."""

from math import ceil
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt, validate_call
from torch import Tensor
from torch.nn import functional
from torch.optim import Adam, Optimizer, SparseAdam

from gri.data.slabs import Slab
from gri.skipgram.module import Engine, SkipGramModule
from gri.skipgram.sampling import keep_probability, noise_table


def window_pairs(ids: Tensor, keep: Tensor, window: int, random: torch.Generator) -> Tensor:
    """Subsample, draw a window for each word, and return its (word, context) pairs, shuffled."""
    lines = (ids < 0).cumsum(0)
    stays = (ids >= 0) & (torch.rand(len(ids), generator=random, device=ids.device) < keep[ids])
    words, lines = ids[stays], lines[stays]
    reach = torch.randint(1, window + 1, words.shape, generator=random, device=ids.device)
    found = []
    for distance in range(1, window + 1):
        left, right = slice(None, -distance), slice(distance, None)
        for center, context in ((left, right), (right, left)):
            inside = (lines[left] == lines[right]) & (reach[center] >= distance)
            found.append(torch.stack([words[center][inside], words[context][inside]], dim=1))
    pairs = torch.cat(found)
    return pairs[torch.randperm(len(pairs), generator=random, device=ids.device)]


def skipgram_loss(words: Tensor, contexts: Tensor) -> Tensor:
    """Mean cross-entropy of words (n, d) with contexts (n, 1 + negatives, d), true one first."""
    scores = (contexts * words[:, None]).sum(dim=2)
    labels = torch.zeros_like(scores)
    labels[:, 0] = 1
    return functional.binary_cross_entropy_with_logits(scores, labels)


class ExactEngine(Engine):
    """`batch_size` counts labelled pairs. The rate rises over `warmup` of the run, then falls."""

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
        counts, settings = module.counts, module.settings
        self.keep = torch.from_numpy(keep_probability(counts, settings.sample)).to(module.device)
        self.noise = torch.from_numpy(noise_table(counts, settings.seed)).to(module.device)
        tables = SparseAdam([module.inputs, module.contexts], self.lr)
        return [tables, Adam([{"params": module.graph_parameters()}], self.lr)]

    def step(self, module: SkipGramModule, slab: Slab) -> dict[str, float]:
        seed = int(np.random.SeedSequence(slab.seed).generate_state(1)[0])
        random = torch.Generator(module.device).manual_seed(seed)
        ids = torch.from_numpy(slab.ids).to(module.device).long()
        pairs = window_pairs(ids, self.keep, module.settings.window, random)
        count = ceil(len(pairs) * (1 + module.settings.negatives) / self.batch_size)
        batches = [
            self._descend(module, batch, random, (slab.step + (i + 0.5) / count) / slab.steps)
            for i, batch in enumerate(pairs.tensor_split(count) if count else ())
        ]
        names = batches[0] if batches else ()
        return {name: torch.stack([each[name] for each in batches]).mean().item() for name in names}

    def _descend(
        self, module: SkipGramModule, pairs: Tensor, random: torch.Generator, progress: float
    ) -> dict[str, Tensor]:
        shape = len(pairs), module.settings.negatives
        draws = torch.randint(len(self.noise), shape, generator=random, device=module.device)
        rows = torch.cat([pairs[:, 1:], self.noise[draws]], dim=1)
        # Each distinct row is looked up once, which keeps the sparse gradient short.
        distinct, places = rows.unique(return_inverse=True)
        contexts = functional.embedding(distinct, module.contexts, sparse=True)
        contexts = torch.where(module.held[distinct, None], contexts.detach(), contexts)
        contexts = functional.embedding(places, contexts[:, : module.settings.dim])
        loss = skipgram_loss(module(pairs[:, 0]), contexts)
        losses = {"loss/skipgram": loss.detach()}
        if module.penalty is not None:
            penalty = module.penalty()
            loss = module.alpha * loss + (1 - module.alpha) * penalty
            losses["loss/isomorphism"] = penalty.detach()
        module.manual_backward(loss)
        rising = progress / self.warmup if self.warmup else 1
        for optimizer in module.trainer.optimizers:
            optimizer.param_groups[0]["lr"] = self.lr * min(
                rising, (1 - progress) / (1 - self.warmup)
            )
            optimizer.step()
        module.zero_grad()
        return losses
