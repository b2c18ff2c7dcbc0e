"""Our self-learning: a few rounds in which confident pairs join the seeds, which are kept."""

from math import ceil

import torch
from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.neighbors import hubness, nearest
from gri.geometry.normalize import unit
from gri.mapping import vecmap
from gri.mapping.alignment import Alignment
from gri.mapping.checks import require_counts, require_seeds, warn_of_few_seeds
from gri.mapping.space import spaces

FREQUENT = 30_000  # words of each side that are good enough to map by, or to be a translation


def self_learning(
    source: Vectors,
    target: Vectors,
    seeds: Tensor,
    rounds: int = 3,
    words: int = 20_000,
    added: int = 10_000,
) -> Alignment:
    """Refit supervised VecMap `rounds` times, on the seeds and the last fit's confident pairs."""
    require_counts(rounds=rounds, words=words, added=added)
    require_seeds(seeds)
    x, z = spaces(source, target)
    warn_of_few_seeds(seeds, source.dim)
    alignment = vecmap.fit(x, z, seeds)
    for _ in range(rounds):
        pairs = extend_seeds(source, target, seeds, alignment, words, added)
        alignment = vecmap.fit(x, z, pairs)
    return alignment


def extend_seeds(
    source: Vectors, target: Vectors, seeds: Tensor, alignment: Alignment, words: int, added: int
) -> Tensor:
    """The seeds, then up to `added` pairs of frequent words, the highest CSLS first.

    The two words of such a pair are each other's best candidate, and neither is in a seed.
    """
    x = unit(alignment.source(source.matrix[:words]))
    z = unit(alignment.target(target.matrix[:words]))
    source_hubs, target_hubs = hubness(x, z), hubness(z, x)
    scores, targets = (found[:, 0] for found in nearest(x, z, 1, target_hubs / 2))
    sources = torch.arange(len(x), device=x.device)
    seeds = seeds.to(x.device)
    mutual = nearest(z, x, 1, source_hubs / 2)[1][targets, 0] == sources
    new = mutual & ~torch.isin(sources, seeds[:, 0]) & ~torch.isin(targets, seeds[:, 1])
    order = (2 * scores - source_hubs)[new].argsort(descending=True, stable=True)
    return torch.cat([seeds, torch.stack([sources, targets], dim=1)[new][order[:added]]])


def confident_pairs(
    source: Vectors, target: Vectors, seeds: Tensor, rounds: int, share: float
) -> Tensor:
    """The best translations (n, 2) of the `share` of all words that are surest, without the seeds.

    Each round maps by the seeds and the last round's pairs of frequent words. Unlike mutual best
    pairs, these may give all the forms of a word one translation.
    """
    x, z = spaces(source, target)
    pairs = seeds[:0]
    for rounds_left in reversed(range(rounds)):
        alignment = vecmap.fit(x, z, torch.cat([seeds, pairs]))
        words = unit(alignment.source(source.matrix[: FREQUENT if rounds_left else None]))
        candidates = unit(alignment.target(target.matrix[:FREQUENT]))
        scores, best = nearest(words, candidates, 1, _rough_hubness(candidates, words) / 2)
        csls = 2 * scores[:, 0] - _rough_hubness(words, candidates)
        sure = csls.topk(ceil(share * len(csls))).indices.sort().values
        sure = sure[~torch.isin(sure, seeds[:, 0])]
        pairs = torch.stack([sure, best[sure, 0]], dim=1)
    return pairs


def _rough_hubness(keys: Tensor, queries: Tensor) -> Tensor:
    """Among every fifth word. With fewer neighbours, a word whose own translation is in the sample
    would count as a hub.
    """
    return hubness(keys, queries[:FREQUENT:5].contiguous())
