import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit

from gri.clir.forecast.chance import ChanceModel, general_model
from gri.clir.forecast.logistic import chance_validation, fit_chance, held_out_chances
from gri.clir.forecast.predictors import DESCRIPTIONS

FLAT = ChanceModel(intercept=0, weights={"a": 0, "b": 0})
TRUE = ChanceModel(intercept=-4, weights={"a": 0.5, "b": -2})


def observations(rows):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.normal(10, 2, rows), "b": random.random(rows)})
    hits = random.random(rows) < expit(0.5 * table["a"] - 2 * table["b"] - 4)
    return table.assign(topic=np.arange(rows) // 2, hit=hits.astype(float))


@pytest.mark.parametrize("prior", [FLAT, TRUE])
def test_many_rows_give_statsmodels_logit_whatever_the_prior(prior):
    table = observations(20_000)
    model = fit_chance(table, prior)
    peer = Logit(table["hit"], table[["a", "b"]].assign(one=1)).fit(disp=False)
    assert [*model.weights.values(), model.intercept] == pytest.approx(list(peer.params), rel=0.01)


def test_a_few_hits_raise_the_chances_and_keep_their_order():
    table = observations(20).assign(hit=1.0)
    before, after = TRUE.predict(table), fit_chance(table, TRUE).predict(table)
    assert (before < after).all()
    assert after.max() < 0.99
    assert np.corrcoef(before, after)[0, 1] > 0.9


def test_no_row_of_a_topic_informs_its_own_chance():
    table = observations(60)
    flipped = table.assign(hit=table["hit"].mask(table["topic"] == 7, 1 - table["hit"]))
    before, after = (held_out_chances(each, FLAT) for each in (table, flipped))
    assert before[14:16].tolist() == after[14:16].tolist()
    assert before.tolist() != after.tolist()


def test_auc_and_calibration_error_are_their_formulas():
    found = chance_validation(np.array([0.0, 1, 0, 1, 1]), np.array([0.22, 0.28, 0.9, 0.95, 1]))
    assert found.auc == pytest.approx(5 / 6)
    assert found.calibration_error == pytest.approx((2 * 0.25 + 3 * (0.95 - 2 / 3)) / 5)
    assert chance_validation(np.ones(2), np.array([0.5, 0.7])).auc is None


def test_the_general_model_reads_only_known_predictors():
    assert set(general_model().weights) < set(DESCRIPTIONS)
