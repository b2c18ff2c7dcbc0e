"""The conditional logit behind every fitted choice, and the measure of calibration.

A choice has some options, each with a score, and one more option, "none of them", whose score is
0. With one option to a choice, that is logistic regression.
"""

import numpy as np

BINS = 10  # of equal width, as is usual for the expected calibration error


def logit_shares(scores: np.ndarray, choices: np.ndarray, count: int) -> np.ndarray:
    """Each option's probability. `choices` numbers the choice of each, from 0 to `count`.

    >>> logit_shares(np.log([1, 2, 3]), np.array([0, 0, 1]), 2)
    array([0.25, 0.5 , 0.75])
    """
    return np.exp(scores - _log_totals(scores, choices, np.zeros(count))[choices])


def fit_logit(
    table: np.ndarray,
    choices: np.ndarray,
    is_right: np.ndarray,
    prior: np.ndarray,
    precision: np.ndarray | float,
    importance: np.ndarray | None = None,
) -> np.ndarray:
    """The likeliest weights of `table` (options, features), under a normal prior around `prior`.

    "None of them" is right in a choice that has no right option. `importance` weighs each choice.
    """
    from scipy.optimize import minimize

    count = choices.max(initial=-1) + 1
    counted = np.ones(count) if importance is None else importance
    none_if_right = np.where(np.bincount(choices, is_right, count) > 0, -np.inf, 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, change = table @ weights, weights - prior
        right_scores = np.where(is_right, scores, -np.inf)
        of_all = _log_totals(scores, choices, np.zeros(count))
        of_right = _log_totals(right_scores, choices, none_if_right)
        excess = np.exp(scores - of_all[choices]) - np.exp(right_scores - of_right[choices])
        value = counted @ (of_all - of_right) + (precision * change) @ change / 2
        return value, (counted[choices] * excess) @ table + precision * change

    return minimize(loss, prior, jac=True, method="BFGS").x


def _log_totals(scores: np.ndarray, choices: np.ndarray, of_none: np.ndarray) -> np.ndarray:
    highest = of_none.copy()
    np.maximum.at(highest, choices, scores)
    sums = np.bincount(choices, np.exp(scores - highest[choices]), len(highest))
    return highest + np.log(sums + np.exp(of_none - highest))


def probability_bins(stated: np.ndarray) -> np.ndarray:
    return (stated * BINS).astype(int).clip(0, BINS - 1)


def calibration_error(stated: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between the stated probability and the share right, bin by bin.

    >>> calibration_error(np.array([0.25, 0.25, 1, 1]), np.array([0, 1, 1, 1]))
    0.125
    """
    gaps = np.bincount(probability_bins(stated), stated - is_right)
    return float(np.abs(gaps).sum() / len(stated))
