"""Fitting and validating the reference-free model. No topic is ever on both sides of a split."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import Ridge, ridge_regression
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

from gri.clir.forecast.model import Forecaster, Term, Validation, spread
from gri.clir.forecast.predictors import DESCRIPTIONS
from gri.clir.intervals import PredictionInterval

FOLDS = 10
LEAST_TOPICS = 2 * FOLDS  # so that the folds within a fold are not empty
_PENALTIES = np.logspace(0, 3, 7)  # from little shrinkage of scaled predictors to nearly all
# A few dozen topics cannot weigh every predictor, nor choose among them. So the model is the mean
# of three ridges: on the two guesses at average precision, on these and the next best, and on all.
_GUESSES = ["reciprocal_rank", "cluster_precision"]
_OF_RANKING = ["lead", "matched_topicality", "autocorrelation"]
_OF_TRANSLATION = ["agreement", "round_trip", "matched"]
SHORT_LIST = _GUESSES + _OF_RANKING + _OF_TRANSLATION
_SHORT_LISTS = [_GUESSES, SHORT_LIST]


def fit_forecaster(table: pd.DataFrame) -> Forecaster:
    """From the columns topic, u and the predictors. Folds give the penalties and the intervals."""
    names, u = _predictors_in(table), table["u"].to_numpy()
    lists = [*(short for short in _SHORT_LISTS if set(short) <= set(names)), names]
    inputs, scaler = table[names].to_numpy(), StandardScaler()
    scaled = scaler.fit_transform(inputs)
    columns = [[names.index(name) for name in each] for each in lists]
    weights, held_out = np.zeros(len(names)), np.zeros(len(u))
    for own, expected in zip(columns, _held_out(inputs, u, table["topic"], columns), strict=True):
        best = ((expected - u[:, None]) ** 2).sum(0).argmin()
        weights[own] += Ridge(_PENALTIES[best]).fit(scaled[:, own], u).coef_ / len(lists)
        held_out += expected[:, best] / len(lists)
    terms = zip(names, scaler.mean_, scaler.scale_, inputs.T, weights, strict=True)
    return Forecaster(
        intercept=u.mean(),
        terms={
            name: Term(mean=m, deviation=d, lowest=values.min(), highest=values.max(), weight=w)
            for name, m, d, values, w in terms
        },
        penalty=_PENALTIES[best],
        errors=np.sort((u - held_out) / spread(held_out)).tolist(),
    )


def cross_validate(table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """`table` with `expected`, `low` and `high` from whole fits that never saw the row's topic."""
    predictions = np.empty((len(table), len(PredictionInterval._fields)))
    for seen, held in folds(table["topic"], seed).split():
        interval = fit_forecaster(table.iloc[seen]).predict(table.iloc[held])
        predictions[held] = np.column_stack(interval)
    return table.assign(**dict(zip(PredictionInterval._fields, predictions.T, strict=True)))


def validation(held_out: pd.DataFrame) -> Validation:
    u, expected = held_out["u"], held_out["expected"]
    names = _predictors_in(held_out)
    pearson = held_out[["u", "expected", *names]].corr()["u"]
    return Validation(
        rows=len(held_out),
        pearson=pearson["expected"],
        kendall=stats.kendalltau(u, expected).statistic if len(u) > 1 else None,
        rmse=np.sqrt(((u - expected) ** 2).mean()),
        coverage=u.between(held_out["low"], held_out["high"]).mean(),
        width=(held_out["high"] - held_out["low"]).mean(),
        single_predictors=pearson[names].to_dict(),
    )


def folds(topics: pd.Series, seed: int = 0) -> PredefinedSplit:
    """Shuffled topics, dealt in turn. The same seed gives the same folds in every release."""
    numbers, names = pd.factorize(topics, sort=True)
    return PredefinedSplit(np.random.default_rng(seed).permutation(len(names))[numbers] % FOLDS)


def _predictors_in(table: pd.DataFrame) -> list[str]:
    """The observations of an earlier release have fewer."""
    return [name for name in DESCRIPTIONS if name in table]


def _held_out(
    inputs: np.ndarray, u: np.ndarray, topics: pd.Series, columns: list[list[int]]
) -> np.ndarray:
    """Predictions by the other folds: [lists of columns, rows, penalties]."""
    # Ridge takes a penalty for each outcome, so one fit to copies of u tries them all.
    copies = np.tile(u[:, None], len(_PENALTIES))
    predictions = np.empty((len(columns), *copies.shape))
    for seen, held in folds(topics).split():
        in_range = inputs.clip(inputs[seen].min(0), inputs[seen].max(0))
        scaled = StandardScaler().fit(in_range[seen]).transform(in_range)
        mean = u[seen].mean()
        for expected, own in zip(predictions, columns, strict=True):
            rows, centered = scaled[np.ix_(seen, own)], copies[seen] - mean
            weights = ridge_regression(rows, centered, _PENALTIES, solver="svd", check_input=False)
            expected[held] = mean + scaled[np.ix_(held, own)] @ weights.T
    return predictions.clip(0, 1)
