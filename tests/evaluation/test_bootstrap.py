from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gri.evaluation.bootstrap import paired_bootstrap, word_scores
from gri.evaluation.scores import Outcome, summarize

Z = stats.norm.ppf(0.975)


def test_one_seed_gives_the_exact_binomial():
    """If 4 of 200 words are fixed and none broken, a resample's count of them is binomial."""
    theirs = pd.DataFrame([[1.0] * 100 + [0.0] * 100])
    ours = pd.DataFrame([[1.0] * 104 + [0.0] * 96]).iloc[:, ::-1]  # words pair by name
    fixed, gain = stats.binom(200, 0.02), paired_bootstrap(ours, theirs)
    assert gain[:3] == pytest.approx((0.02, *fixed.ppf([0.025, 0.975]) / 200))
    assert gain.p == pytest.approx(2 * fixed.pmf(0), abs=0.008)
    assert paired_bootstrap(theirs, theirs) == (0, 0, 0, 1, 200)


def test_one_seed_agrees_with_scipys_paired_bootstrap():
    ours, theirs = np.random.default_rng(0).random((2, 1, 300))
    expected = stats.bootstrap(
        (ours[0], theirs[0]),
        lambda a, b, axis: (a - b).mean(axis),
        paired=True,
        method="percentile",
        rng=1,
    ).confidence_interval
    gain = paired_bootstrap(pd.DataFrame(ours), pd.DataFrame(theirs))
    assert (gain.low, gain.high) == pytest.approx(tuple(expected), abs=0.003)


@pytest.mark.parametrize("same_seeds", [True, False])
def test_a_tiny_case_matches_every_resample_written_out(same_seeds):
    ours, theirs = np.array([[1, 1, 1], [1, 0, 1.0]]), np.array([[1, 0, 1], [0, 0, 1.0]])
    seeds = list(product(range(2), repeat=2))
    gains = np.array(
        [
            ours[np.ix_(mine, words)].mean() - theirs[np.ix_(other, words)].mean()
            for words in product(range(3), repeat=3)
            for mine, other in (
                zip(seeds, seeds, strict=True) if same_seeds else product(seeds, seeds)
            )
        ]
    )
    gain = paired_bootstrap(pd.DataFrame(ours), pd.DataFrame(theirs), same_seeds)
    assert gain.p == pytest.approx(2 * (gains <= 0).mean(), abs=0.025)
    assert (gain.low, gain.high) == pytest.approx(np.quantile(gains, [0.025, 0.975]))


def test_the_interval_has_the_variance_of_seeds_and_of_words():
    """With gaps μ + a[seed] + b[word] + e, a resample varies by a²/S + b²/W + e²/(S·W)."""
    random = np.random.default_rng(0)
    theirs = random.normal(size=(20, 1)) + random.normal(size=(20, 100))  # pairing cancels these
    gaps = (
        0.4 * random.normal(size=(20, 1)) + random.normal(size=100) + random.normal(size=(20, 100))
    )
    a, b = gaps.mean(axis=1, keepdims=True), gaps.mean(axis=0)
    spread = np.sqrt(a.var() / 20 + b.var() / 100 + (gaps - a - b).var() / 2000)
    gain = paired_bootstrap(pd.DataFrame(theirs + gaps), pd.DataFrame(theirs), same_seeds=True)
    expected = gaps.mean() + spread * np.array([0, -Z, Z])
    assert gain[:3] == pytest.approx(expected, abs=0.1 * spread)
    assert gain.p == pytest.approx(2 * stats.norm.sf(abs(gaps.mean()) / spread), abs=0.03)


@pytest.mark.parametrize("score", ["p1", "p1_all", "p5", "p10", "mrr"])
def test_words_scores_average_to_the_runs_score(score):
    outcomes = [Outcome(str(n), [], [], n > 0, rank) for n, rank in enumerate([1, 1, 5, 6, None])]
    assert word_scores([outcomes], score).mean(axis=None) == pytest.approx(
        summarize(outcomes)[score]
    )


def test_only_words_that_count_in_every_run_are_compared():
    def run(covered):
        return [Outcome(word, [], [], word in covered, 1) for word in "abcd"]

    ours = word_scores([run("abc"), run("bcd")])
    assert paired_bootstrap(ours, word_scores([run("ab")])).words == 1
    assert paired_bootstrap(ours, word_scores([run("ad")])) is None
    assert paired_bootstrap(ours, word_scores([[]])) is None
