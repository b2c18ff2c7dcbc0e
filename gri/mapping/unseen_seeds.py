"""Training a graph's weights on seeds that neither skip-gram's loss nor the map has seen.

A seed that either has seen is answered by its own row, and leaves the weights nothing to learn.
An unseen one meets what a test word will.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import log, sqrt

import torch
from torch import Tensor, nn

from gri.geometry.neighbors import nearest
from gri.geometry.normalize import unit
from gri.mapping import vecmap
from gri.mapping.checks import distinct_seeds
from gri.mapping.self_learning import FREQUENT

BATCH = 256  # seed words
ENOUGH_WORDS = 800  # fewer are soon learnt by heart, so they get a lower rate
RIVALS = 16  # of each, the targets that rank highest; a batch shares them
MAPS = 4  # times that the map is fitted, as the weights change
SAMPLE, HUB_NEIGHBORS = 2000, 3  # source words that measure hubness, and how many of them count
SHARPNESS = 20  # of the softmax at first
ROBUSTNESS = 0.3  # q in (1 − p^q) / q, which unlike −log p gives up on a hopeless seed

Rows = Callable[[Tensor], Tensor]  # from some words to their vectors


def train_on_unseen(
    source: nn.Module,
    target: nn.Module,
    sizes: tuple[int, int],
    seen: Tensor,
    unseen: Tensor,
    steps: int,
    lr: float,
) -> None:
    """Each module gives the vectors of some of its `sizes` words. Pairs are (n, 2) rows of both."""
    both = nn.ModuleList([source, target])
    sharpness = nn.Parameter(torch.tensor(log(SHARPNESS), device=seen.device))
    weights = [each for each in both.parameters() if each.requires_grad]
    optimizer = torch.optim.Adam([*weights, sharpness], lr)
    words, word_of = unseen[:, 0].unique(return_inverse=True)
    lr *= min(1, sqrt(len(words) / ENOUGH_WORDS))
    for step in range(steps):
        if step * MAPS % steps < MAPS:
            both.eval()
            ranking = _Ranking.fit(source, target, sizes, seen, words)
            both.train()
        batch = torch.randperm(len(words))[:BATCH].sort().values.to(words.device)
        in_batch = torch.isin(word_of, batch)
        answers = unseen[in_batch, 1]
        candidates = torch.cat([ranking.rivals[batch].flatten(), answers]).unique()
        with torch.enable_grad():
            scores = sharpness.exp() * ranking.csls(words[batch], candidates)
            lines = torch.searchsorted(batch, word_of[in_batch])
            of_pairs = scores.softmax(dim=1)[lines, torch.searchsorted(candidates, answers)]
            right = of_pairs.new_full(batch.shape, 1e-12).index_add(0, lines, of_pairs)
            ((1 - right**ROBUSTNESS) / ROBUSTNESS).mean().backward()
        optimizer.param_groups[0]["lr"] = lr * min(1, 2 * (1 - step / steps))
        optimizer.step()
        optimizer.zero_grad()
    both.eval()


@dataclass(frozen=True)
class _Ranking:
    """VecMap and CSLS as they stand, with a gradient for the vectors."""

    source: Rows
    target: Rows
    crowds: Tensor  # (targets, dim): the mean of each target's nearest source words
    rivals: Tensor  # (unseen words, RIVALS)

    @classmethod
    @torch.no_grad()
    def fit(
        cls, source: Rows, target: Rows, sizes: tuple[int, int], seen: Tensor, words: Tensor
    ) -> "_Ranking":
        sampled = torch.arange(0, sizes[0], max(1, sizes[0] // SAMPLE), device=seen.device)
        frequent = torch.arange(min(sizes[1], FREQUENT), device=seen.device)
        sample, targets = unit(source(sampled)), unit(target(frequent))
        centers = sample.mean(0), targets.mean(0)
        a, b = (
            unit(unit(side(rows)) - center)
            for side, rows, center in zip((source, target), seen.T, centers, strict=True)
        )
        ridge = vecmap.RIDGE if distinct_seeds(seen) < sample.shape[1] else 0
        of_source, of_target = (each.float() for each in vecmap.matrices(a, b, ridge))

        def mapped_source(rows: Tensor) -> Tensor:
            return unit((unit(source(rows)) - centers[0]) @ of_source)

        def mapped_target(rows: Tensor) -> Tensor:
            return unit((unit(target(rows)) - centers[1]) @ of_target)

        sample = unit((sample - centers[0]) @ of_source)
        targets = unit((targets - centers[1]) @ of_target)
        cosines, crowds = nearest(targets, sample, HUB_NEIGHBORS)
        rivals = nearest(mapped_source(words), targets, RIVALS, cosines.mean(1) / 2)[1]
        return cls(mapped_source, mapped_target, sample[crowds].mean(1), rivals)

    def csls(self, words: Tensor, candidates: Tensor) -> Tensor:
        """Half of it, but for what is the same for all of a word's candidates."""
        targets = self.target(candidates)
        return self.source(words) @ targets.T - (targets * self.crowds[candidates]).sum(dim=1) / 2
