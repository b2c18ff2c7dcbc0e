import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from statsmodels.discrete.conditional_models import ConditionalLogit

from gri.core.probability import fit_logit, logit_shares


def test_with_one_option_to_a_choice_it_is_logistic_regression():
    random = np.random.default_rng(0)
    table, importance = random.normal(size=(60, 2)), random.uniform(1, 3, size=60)
    right, choices = table @ [1, -2] + random.normal(size=60) > 0, np.arange(60)
    weights = fit_logit(table, choices, right, np.zeros(2), 2, importance)
    oracle = LogisticRegression(C=1 / 2, fit_intercept=False, tol=1e-8).fit(
        table, right, importance
    )
    assert logit_shares(table @ weights, choices, 60) == pytest.approx(
        oracle.predict_proba(table)[:, 1], abs=1e-4
    )


def test_it_is_statsmodels_conditional_logit_with_one_more_option_of_zeros():
    random = np.random.default_rng(0)
    options = random.normal(size=(200, 4, 2))
    options[:, -1] = 0
    chosen = np.eye(4)[(options @ [1, -0.5] + random.gumbel(size=(200, 4))).argmax(axis=1)]
    oracle = ConditionalLogit(
        chosen.ravel(), options.reshape(-1, 2), groups=np.arange(200).repeat(4)
    )
    ours = options[:, :-1].reshape(-1, 2), np.arange(200).repeat(3), chosen[:, :-1].ravel() > 0
    assert fit_logit(*ours, np.zeros(2), 0) == pytest.approx(oracle.fit().params, abs=1e-3)


def test_huge_scores_do_not_overflow():
    assert logit_shares(np.array([1e4, 1e4, -1e4]), np.array([0, 0, 1]), 2) == pytest.approx(
        [0.5, 0.5, 0]
    )
