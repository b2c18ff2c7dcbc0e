"""How sure a difference in P@1 is, over the choice of words."""

from collections.abc import Sequence

import pandas as pd

from gri.evaluation import bootstrap
from gri.evaluation.scores import Outcome

RESAMPLES = bootstrap.RESAMPLES


def hits(seeds: Sequence[Sequence[Outcome]], all_words: bool = False) -> pd.Series:
    """For each covered word, or for all, the share of the seeds that got it right."""
    return bootstrap.word_scores(seeds, "p1_all" if all_words else "p1").mean()


def paired_bootstrap(ours: pd.Series, theirs: pd.Series) -> tuple[float, float, float]:
    """The mean difference over the words that both have, and its 95% percentile interval."""
    gain = bootstrap.paired_bootstrap(ours.to_frame().T, theirs.to_frame().T)
    assert gain
    return gain.mean, gain.low, gain.high
