"""Contrastive refinement with hard negatives: stage C1 of ContrastiveBLI (Li et al., 2022)."""

import warnings

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from gri.core.console import progress_bar
from gri.data.vectors import Vectors
from gri.geometry.neighbors import nearest
from gri.geometry.normalize import unit
from gri.mapping import vecmap
from gri.mapping.alignment import Alignment
from gri.mapping.checks import require_counts, require_rates, require_seeds, warn_of_few_seeds
from gri.mapping.self_learning import extend_seeds
from gri.mapping.space import spaces

GRADIENT_LIMIT = 0.15


def contrastive(
    source: Vectors,
    target: Vectors,
    seeds: Tensor,
    rounds: int = 2,
    steps: int = 200,
    rate: float = 1.5,
    decay: float = 0.99,
    negatives: int = 150,
    mine_every: int = 25,
    words: int = 20_000,
    added: int = 10_000,
) -> Alignment:
    """Each round restarts from VecMap on the seeds and confident pairs, and trains on the seeds."""
    require_counts(rounds=rounds, steps=steps, negatives=negatives, mine_every=mine_every)
    require_counts(words=words, added=added)
    require_rates(rate=rate)
    require_rates(at_most=1, decay=decay)
    require_seeds(seeds)
    x, z = spaces(source, target)
    warn_of_few_seeds(seeds, source.dim)
    seeds = seeds.to(source.matrix.device)
    loss = ContrastiveLoss(x[seeds[:, 0]], z[seeds[:, 1]], x[:words], z[:words], seeds, negatives)
    alignment = vecmap.fit(x, z, seeds)
    with progress_bar() as bar:
        task = bar.add_task("Contrastive", total=rounds * steps, note="")
        for finished in range(rounds):
            if finished:
                pairs = extend_seeds(source, target, seeds, alignment, words, added)
                alignment = vecmap.fit(x, z, pairs)
            maps = torch.stack([alignment.source.matrix, alignment.target.matrix])
            for step in range(steps):
                if step % mine_every == 0:
                    loss.mine(maps)
                gradient = loss.gradient(maps)
                clip = (GRADIENT_LIMIT / gradient.norm()).clamp(max=1)
                maps -= rate * decay**step * clip * gradient
                bar.advance(task)
            alignment = Alignment(x.projection(maps[0]), z.projection(maps[1]))
    return alignment


class ContrastiveLoss:
    """InfoNCE of each seed pair against the nearest wrong words of both languages.

    The gradient is written out, as autograd would hold a vector for every negative of every seed.
    `maps` is (2, d, d): the source's matrix, then the target's.
    """

    def __init__(
        self, a: Tensor, b: Tensor, sources: Tensor, targets: Tensor, seeds: Tensor, negatives: int
    ) -> None:
        self.a, self.b = a, b  # the seeds' vectors, (n, d)
        self.sources, self.targets = sources, targets  # the words that may be negatives
        self.seeds, self.negatives = seeds, negatives

    def mine(self, maps: Tensor) -> None:
        self.wrong_targets = self._nearest_but(
            self.seeds[:, 1], self.a @ maps[0], self.targets @ maps[1]
        )
        self.wrong_sources = self._nearest_but(
            self.seeds[:, 0], self.b @ maps[1], self.sources @ maps[0]
        )

    def gradient(self, maps: Tensor) -> Tensor:
        """With the norms held constant, a cosine is x·M·z for M = W_source·W_targetᵀ."""
        a, sources = (_unit_once_mapped(rows, maps[0]) for rows in (self.a, self.sources))
        b, targets = (_unit_once_mapped(rows, maps[1]) for rows in (self.b, self.targets))
        m = maps[0] @ maps[1].T
        a_across, b_across = a @ m, b @ m.T
        cosines = [
            (a_across * b).sum(dim=1, keepdim=True),
            _chosen_products(a_across, targets, self.wrong_targets),
            _chosen_products(b_across, sources, self.wrong_sources),
        ]
        shares = torch.cat(cosines, dim=1).softmax(dim=1)
        right, forward, backward = shares.split([part.shape[1] for part in cosines], dim=1)
        by_m = a.T @ ((right - 1) * b + _weighted_sums(targets, self.wrong_targets, forward))
        by_m += _weighted_sums(sources, self.wrong_sources, backward).T @ b
        return torch.stack([by_m @ maps[1], by_m.T @ maps[0]]) / len(a)

    def _nearest_but(self, answers: Tensor, queries: Tensor, keys: Tensor) -> Tensor:
        found = nearest(unit(queries), unit(keys), self.negatives + 1)[1]
        answer_last = (found == answers[:, None]).int().argsort(dim=1, stable=True)
        return found.gather(1, answer_last[:, :-1]).sort(dim=1).values


def _unit_once_mapped(rows: Tensor, matrix: Tensor) -> Tensor:
    return rows / (rows @ matrix).norm(dim=1, keepdim=True).clamp(min=1e-6)


def _chosen_products(queries: Tensor, keys: Tensor, chosen: Tensor) -> Tensor:
    """queries[i] · keys[chosen[i, j]], shaped like `chosen`, whose rows ascend."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        pattern = torch.sparse_csr_tensor(
            _row_starts(chosen),
            chosen.flatten(),
            queries.new_zeros(chosen.numel()),
            (len(queries), len(keys)),
            check_invariants=False,
        )
    return torch.sparse.sampled_addmm(pattern, queries, keys.T).values().view_as(chosen)


def _weighted_sums(keys: Tensor, chosen: Tensor, weights: Tensor) -> Tensor:
    starts = _row_starts(chosen)[:-1]
    return embedding_bag(
        chosen.flatten(), keys, starts, per_sample_weights=weights.flatten(), mode="sum"
    )


def _row_starts(chosen: Tensor) -> Tensor:
    return torch.arange(len(chosen) + 1, device=chosen.device) * chosen.shape[1]
