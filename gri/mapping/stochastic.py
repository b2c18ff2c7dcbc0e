"""VecMap's three self-learning modes, which differ only in their first dictionary."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from gri.core.console import progress_bar
from gri.core.errors import InputError
from gri.data.vectors import Vectors
from gri.geometry.neighbors import nearest
from gri.geometry.normalize import unit_center_unit
from gri.geometry.procrustes import procrustes
from gri.mapping import vecmap
from gri.mapping.alignment import Alignment
from gri.mapping.checks import require_counts, require_rates, require_seeds
from gri.mapping.space import Space, spaces

NEIGHBORS = 10
LEAST_GAIN = 1e-6
FAST_GAIN = 1e-3  # a round; while the objective climbs faster, every round is surveyed
QUERIES_PER_DRAW = 512


def semi_supervised(source: Vectors, target: Vectors, seeds: Tensor, **settings: Any) -> Alignment:
    """Start from the seeds, which may be a few dozen. `settings` are those of `Loop`."""
    require_seeds(seeds)
    return Loop(**settings).run(*spaces(source, target), seeds)


def identical(source: Vectors, target: Vectors, seeds: Tensor, **settings: Any) -> Alignment:
    """Start from the words spelt alike in both vocabularies. The seeds are not used."""
    rows = {word: row for row, word in enumerate(target.vocabulary)}
    pairs = [(row, rows[word]) for row, word in enumerate(source.vocabulary) if word in rows]
    if not pairs:
        raise InputError(
            "mapping=identical needs words spelt alike in both vocabularies, and there are none; "
            "use mapping=unsupervised, or a training dictionary with mapping=semi_supervised"
        )
    return Loop(**settings).run(*spaces(source, target), torch.tensor(pairs))


def unsupervised(
    source: Vectors, target: Vectors, seeds: Tensor, start_words: int = 4_000, **settings: Any
) -> Alignment:
    """Start from the frequent words whose similarities to all others are alike. No seeds used."""
    require_counts(start_words=start_words)
    loop = Loop(**settings)
    x, z = spaces(source, target)
    words = min(start_words, len(source.matrix), len(target.matrix))
    return loop.run(x, z, _match_profiles(x[:words], z[:words]))


@dataclass(frozen=True)
class Loop:
    """Solve Procrustes, induce a dictionary from a random share of the candidates, and repeat."""

    words: int = 20_000  # the most frequent of each side take part
    keep: float = 0.1  # the first share; it doubles at each stall
    patience: int = 50  # rounds without a gain that make a stall
    survey_every: int = 5  # rounds between the all-pairs searches for hubness and the objective
    seed: int = 0

    def __post_init__(self) -> None:
        require_counts(words=self.words, patience=self.patience, survey_every=self.survey_every)
        require_rates(at_most=1, keep=self.keep)

    def run(self, x: Space, z: Space, pairs: Tensor) -> Alignment:
        generator = torch.Generator().manual_seed(self.seed)
        sources, targets = x[: self.words], z[: self.words]
        rotation = procrustes(x[pairs[:, 0]], z[pairs[:, 1]])
        shares = [self.keep]
        while shares[-1] < 1:
            shares.append(min(1, 2 * shares[-1]))
        best = -math.inf
        with progress_bar() as bar:
            task = bar.add_task("Self-learning", note="")
            for share in bar.track(shares, task_id=task):
                waited, rounds = 0, 1
                while waited <= self.patience:
                    objective, hubs = _survey(sources @ rotation, targets)
                    gain = objective - best
                    best, waited = (objective, 0) if gain >= LEAST_GAIN else (best, waited + rounds)
                    rounds = 1 if gain > FAST_GAIN * rounds else self.survey_every
                    bar.update(task, note=f"mean cosine {best:.4f}")
                    surveyed = pairs
                    for _ in range(rounds):
                        pairs = _induce(sources @ rotation, targets, hubs, share, generator)
                        rotation = procrustes(sources[pairs[:, 0]], targets[pairs[:, 1]])
                    if share == 1 and torch.equal(pairs, surveyed):
                        break  # nothing is random any more, so nothing will change
        return vecmap.fit(x, z, pairs)


def _survey(x: Tensor, z: Tensor) -> tuple[float, tuple[Tensor, Tensor]]:
    """The mean best cosine over both directions, and each side's hubness."""
    forward, backward = nearest(x, z, NEIGHBORS)[0], nearest(z, x, NEIGHBORS)[0]
    objective = float(forward[:, 0].mean() + backward[:, 0].mean()) / 2
    return objective, (forward.mean(dim=1), backward.mean(dim=1))


def _induce(
    x: Tensor, z: Tensor, hubs: tuple[Tensor, Tensor], share: float, generator: torch.Generator
) -> Tensor:
    return _union(
        _best_of_share(x, z, hubs[1] / 2, share, generator),
        _best_of_share(z, x, hubs[0] / 2, share, generator),
    )


def _best_of_share(
    queries: Tensor, keys: Tensor, penalty: Tensor, share: float, generator: torch.Generator
) -> Tensor:
    """Each query's best key among a random share of the keys.

    VecMap scores every pair and then drops most scores. Drawing the keys first, afresh for each
    block of queries, gives a query the same odds, and the dropped scores are never computed.
    """
    best = []
    for block in queries.split(QUERIES_PER_DRAW):
        kept = torch.randperm(len(keys), generator=generator)[: math.ceil(share * len(keys))]
        kept = kept.sort().values.to(keys.device)  # so that ties fall the same way every round
        best.append(kept[torch.addmm(-penalty[kept], block, keys[kept].T).argmax(dim=1)])
    return torch.cat(best)


def _match_profiles(x: Tensor, z: Tensor) -> Tensor:
    """Pair words by CSLS between their sorted similarities, which no rotation changes."""
    scores = _profiles(x) @ _profiles(z).T
    k = min(NEIGHBORS, len(scores))
    source_hubs, target_hubs = (scores.topk(k, dim).values.mean(dim, True) for dim in (1, 0))
    csls = 2 * scores - source_hubs - target_hubs
    return _union(csls.argmax(dim=1), csls.argmax(dim=0))


def _profiles(rows: Tensor) -> Tensor:
    u, sigma, _ = torch.linalg.svd(rows, full_matrices=False)
    return unit_center_unit((u * sigma @ u.T).sort(dim=1).values)


def _union(forward: Tensor, backward: Tensor) -> Tensor:
    """Every source with its best target, then every target with its best source, as (n, 2)."""
    sources, targets = (torch.arange(len(best), device=best.device) for best in (forward, backward))
    return torch.stack([torch.cat([sources, backward]), torch.cat([forward, targets])], dim=1)
