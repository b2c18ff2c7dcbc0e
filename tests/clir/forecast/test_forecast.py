import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from gri.clir.forecast import predictors as qpp
from gri.clir.forecast.ridge import cross_validate, fit_forecaster, validation
from gri.clir.search.options import RankingOptions
from gri.clir.search.searcher import Searcher

NAMES = list(qpp.DESCRIPTIONS)


def observations(rows, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, len(NAMES))), columns=NAMES)
    mean = 1 / (1 + np.exp(1 - 0.6 * table["nqc"] - 0.6 * table["confidence"]))
    return table.assign(topic=np.arange(rows) // 2, u=random.beta(8 * mean, 8 - 8 * mean))


def test_an_older_tables_weights_are_scikit_learns_ridge():
    names, table = NAMES[:20], observations(200).drop(columns=NAMES[20:])
    model = fit_forecaster(table)
    peer = Ridge(model.penalty).fit(scale(table[names]), table["u"])
    assert [term.weight for term in model.terms.values()] == pytest.approx(peer.coef_)
    expected = peer.predict(scale(table[names])).clip(0, 1)
    assert model.predict(table).expected == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "ridges"), [("cluster_precision", 3), ("agreement", 2), ("clarity", 1)]
)
def test_a_predictor_counts_once_for_each_ridge_that_has_it(name, ridges):
    table = observations(1000)
    model = fit_forecaster(table.assign(u=0.5 + 0.09 * table[name]))
    assert model.terms[name].weight == pytest.approx(0.03 * ridges, abs=0.004)


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_cover_new_queries(level):
    new = observations(4000, seed=1)
    _, low, high = fit_forecaster(observations(1000)).predict(new, level)
    assert new["u"].between(low, high).mean() == pytest.approx(level, abs=0.035)


def test_no_row_of_a_topic_informs_its_own_prediction():
    table = observations(100)
    changed = table.assign(u=table["u"].mask(table["topic"] == 7, 1.0))
    before, after = (cross_validate(t)[["expected", "low", "high"]] for t in (table, changed))
    assert before[14:16].equals(after[14:16])
    assert not before.equals(after)


def test_noise_is_not_reported_as_skill():
    table = observations(400).assign(u=np.random.default_rng(5).random(400))
    assert validation(cross_validate(table)).pearson < 0.1


def test_score_predictors_are_their_formulas():
    scores = np.array([8.0, 4, 4, 2, 2, 1])
    assert qpp.nqc(scores, 2) == pytest.approx(np.sqrt(105 / 6 - 3.5**2) / 2)
    assert qpp.wig(scores, 2, 4) == 1
    assert qpp.smv(np.array([3.0, 1]), 2) == pytest.approx((3 * np.log(1.5) + np.log(2)) / 4)
    assert qpp.rank_biased_overlap(np.arange(50), np.arange(50)) == pytest.approx(1 - 0.9**50)
    swapped = np.r_[1, 0, 2:50]
    assert qpp.rank_biased_overlap(np.arange(50), swapped) == pytest.approx(0.9 - 0.9**50)
    pairs = np.kron(np.eye(2), [[0, 1], [1, 0]])
    assert qpp.autocorrelation(pairs, np.array([5.0, 5, 1, 1])) == pytest.approx(1)
    assert qpp.autocorrelation(pairs, np.array([5.0, 1, 5, 1])) == pytest.approx(-1)


def test_clarity_is_the_divergence_over_the_whole_vocabulary(index_of):
    index = index_of("a a b", "a c", "d d e b")
    counts = index.counts.toarray()
    background = counts.sum(0) / counts.sum()
    model = [0.75, 0.25] @ (0.6 * counts[:2] / [[3], [2]] + 0.4 * background)
    expected = model @ np.log2(model / background)
    assert qpp.clarity(index, np.array([0, 1]), np.array([3.0, 1])) == pytest.approx(expected)


@pytest.mark.parametrize("feedback", [True, "rm3"])
@pytest.mark.parametrize("idf", ["lucene", "robertson"])
@pytest.mark.parametrize("text", ["rare", "all rare", "all twin unknown", "unknown"])
def test_every_predictor_is_finite_however_little_is_found(index_of, text, idf, feedback):
    index = index_of("all rare", "all twin", "all twin", "all", "all x", "")
    searcher = Searcher(index, RankingOptions(idf=idf, feedback=feedback))
    values = qpp.predictors(searcher, text, searcher.search(text))
    assert list(values) == NAMES
    assert np.isfinite(list(values.values())).all()
