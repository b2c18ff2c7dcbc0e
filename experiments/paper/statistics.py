"""How sure a difference in P@1 is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from gri.evaluation.scores import Outcome

RESAMPLES = 10_000


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def hits(seeds: Sequence[Sequence[Outcome]], all_words: bool = False) -> pd.Series:
    """For each covered word, or for all, the share of the seeds that got it right."""
    right = [
        {each.word: float(each.rank == 1) for each in seed if all_words or each.covered}
        for seed in seeds
    ]
    return pd.DataFrame(right).mean()


def paired_bootstrap(ours: pd.Series, theirs: pd.Series) -> Interval:
    """The mean difference over the words that both have, and its 95% percentile interval."""
    gaps = (ours - theirs).dropna().to_numpy()
    if np.ptp(gaps) == 0:
        return Interval(gaps[0], gaps[0], gaps[0])
    found = stats.bootstrap(
        (gaps,), np.mean, n_resamples=RESAMPLES, batch=1000, method="percentile", rng=0
    )
    return Interval(gaps.mean(), *found.confidence_interval)
