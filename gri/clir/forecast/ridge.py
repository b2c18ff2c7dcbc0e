"""Fitting and validating the reference-free model. No topic is ever on both sides of a split."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from gri.clir.forecast.predictors import DESCRIPTIONS
from gri.clir.models import Forecaster, Interval, Term, Validation, spread

LEAST_TOPICS = 20
FOLDS = 10
_PENALTIES = np.logspace(0, 3, 7)
_NAMES = list(DESCRIPTIONS)


def fit_forecaster(table: pd.DataFrame) -> Forecaster:
    """From the columns topic, u and the predictors. Folds give the penalty and the intervals."""
    inputs, u = table[_NAMES].to_numpy(), table["u"].to_numpy()
    held_out = np.empty((len(u), len(_PENALTIES)))
    for held in _folds(table["topic"]):
        seen = inputs[~held]
        mean, deviation, weights = _ridge(seen, u[~held])
        unseen = inputs[held].clip(seen.min(0), seen.max(0))
        held_out[held] = (u[~held].mean() + (unseen - mean) / deviation @ weights).clip(0, 1)
    best = ((held_out - u[:, None]) ** 2).sum(0).argmin()
    mean, deviation, weights = _ridge(inputs, u)
    terms = zip(_NAMES, mean, deviation, inputs.T, weights[:, best], strict=True)
    return Forecaster(
        intercept=u.mean(),
        terms={
            name: Term(mean=m, deviation=d, lowest=values.min(), highest=values.max(), weight=w)
            for name, m, d, values, w in terms
        },
        penalty=_PENALTIES[best],
        errors=np.sort((u - held_out[:, best]) / spread(held_out[:, best])).tolist(),
    )


def cross_validate(table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """`table` with `expected`, `low` and `high` from whole fits that never saw the row's topic."""
    predictions = np.empty((len(table), 3))
    for held in _folds(table["topic"], seed):
        predictions[held] = np.column_stack(fit_forecaster(table[~held]).predict(table[held]))
    return table.assign(**dict(zip(Interval._fields, predictions.T, strict=True)))


def validation(held_out: pd.DataFrame) -> Validation:
    u, expected = held_out["u"], held_out["expected"]
    pearson = held_out[["u", "expected", *_NAMES]].corr()["u"]
    return Validation(
        rows=len(held_out),
        pearson=pearson["expected"],
        kendall=stats.kendalltau(u, expected).statistic if len(u) > 1 else None,
        rmse=np.sqrt(((u - expected) ** 2).mean()),
        coverage=u.between(held_out["low"], held_out["high"]).mean(),
        width=(held_out["high"] - held_out["low"]).mean(),
        single_predictors=pearson[_NAMES].to_dict(),
    )


def _folds(topics: pd.Series, seed: int = 0) -> Iterator[np.ndarray]:
    """For each fold, which rows it holds out."""
    numbers, names = pd.factorize(topics, sort=True)
    folds = np.random.default_rng(seed).permutation(len(names))[numbers] % FOLDS
    return (folds == fold for fold in np.unique(folds))


def _ridge(inputs: np.ndarray, u: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The inputs' means and deviations, and their weights [predictors, penalties]."""
    mean, deviation = inputs.mean(0), inputs.std(0)
    deviation[deviation < 1e-9] = 1
    left, values, right = np.linalg.svd((inputs - mean) / deviation, full_matrices=False)
    shrunk = values[:, None] / (values[:, None] ** 2 + _PENALTIES)
    return mean, deviation, right.T @ (shrunk * (left.T @ (u - u.mean()))[:, None])
