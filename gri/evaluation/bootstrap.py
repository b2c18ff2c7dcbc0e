"""How sure a difference between two settings is, given both their seeds and their words.

This is the multi-bootstrap: each resample draws words and seeds with replacement, and averages
over every drawn word in every drawn seed.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gri.evaluation.scores import Outcome

RESAMPLES = 10_000
LEVEL = 0.95
_BATCHES = 20  # so that a large dictionary's resamples are not all in memory at once
_DIGITS = 12  # a resample that ties must not count as a gain or a loss by its rounding

# What a word adds to each score, from the rank of its first right candidate.
_CREDIT: dict[str, Callable[[int], float]] = {
    "p1": lambda rank: rank == 1,
    "p1_all": lambda rank: rank == 1,
    "p5": lambda rank: rank <= 5,
    "p10": lambda rank: rank <= 10,
    "mrr": lambda rank: 1 / rank,
}


class Gain(NamedTuple):
    mean: float
    low: float  # of the 95% percentile interval
    high: float
    p: float  # two-sided, against no difference
    words: int


def word_scores(runs: Sequence[Sequence[Outcome]], score: str = "p1") -> pd.DataFrame:
    """A row for each run, and a column for each word that counts towards `score` in all of them."""
    rows = [
        {
            each.word: float(_CREDIT[score](each.rank)) if each.rank else 0.0
            for each in outcomes
            if each.is_scored or score == "p1_all"
        }
        for outcomes in runs
    ]
    return pd.DataFrame(rows).dropna(axis="columns")


def paired_bootstrap(
    ours: pd.DataFrame, theirs: pd.DataFrame, same_seeds: bool = False
) -> Gain | None:
    """The mean of `ours` less that of `theirs`, over the words that both have; None if none.

    Both are as `word_scores` gives them, and both get the same draw of words. With `same_seeds`
    their rows match too, and get the same draw of seeds.
    """
    words = ours.columns.intersection(theirs.columns)
    if words.empty:
        return None
    # Words with the same scores in every run are interchangeable, so they are drawn as one kind.
    kinds, counts = np.unique(np.vstack([ours[words], theirs[words]]), axis=1, return_counts=True)
    random, size = np.random.default_rng(0), RESAMPLES // _BATCHES

    def weights(counts: np.ndarray) -> np.ndarray:
        """(size, len(counts)): the share of each kind in each resample."""
        return random.multinomial(counts.sum(), counts / counts.sum(), size) / counts.sum()

    def resampled() -> np.ndarray:
        our_seeds = weights(np.ones(len(ours), int))
        their_seeds = our_seeds if same_seeds else weights(np.ones(len(theirs), int))
        by_run = weights(counts) @ kinds.T
        return (np.hstack([our_seeds, -their_seeds]) * by_run).sum(axis=1)

    gains = np.concatenate([resampled() for _ in range(_BATCHES)]).round(_DIGITS)
    low, high = np.quantile(gains, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    beyond_zero = min((gains <= 0).sum(), (gains >= 0).sum())
    p = min(1, 2 * (beyond_zero + 1) / (RESAMPLES + 1))
    mean = ours[words].to_numpy().mean() - theirs[words].to_numpy().mean()
    return Gain(float(mean), float(low), float(high), float(p), len(words))
