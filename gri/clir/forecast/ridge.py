"""Fitting and validating the reference-free model. No topic is ever on both sides of a split."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from gri.clir.forecast.model import Forecaster, Term, Validation, spread
from gri.clir.forecast.predictors import DESCRIPTIONS
from gri.clir.intervals import PredictionInterval

FOLDS = 10
LEAST_TOPICS = 2 * FOLDS  # so that the folds within a fold are not empty
_PENALTIES = np.logspace(0, 3, 7)  # from little shrinkage of scaled predictors to nearly all
_NAMES = list(DESCRIPTIONS)


def fit_forecaster(table: pd.DataFrame) -> Forecaster:
    """From the columns topic, u and the predictors. Folds give the penalty and the intervals."""
    inputs, u = table[_NAMES].to_numpy(), table["u"].to_numpy()
    # Ridge takes a penalty for each outcome, so one fit to copies of u tries them all.
    copies = np.tile(u[:, None], len(_PENALTIES))
    ridges = make_pipeline(MinMaxScaler(clip=True), StandardScaler(), Ridge(_PENALTIES))
    held_out = cross_val_predict(ridges, inputs, copies, cv=_folds(table["topic"])).clip(0, 1)
    best = ((held_out - copies) ** 2).sum(0).argmin()
    scaler = StandardScaler()
    ridge = Ridge(_PENALTIES[best]).fit(scaler.fit_transform(inputs), u)
    terms = zip(_NAMES, scaler.mean_, scaler.scale_, inputs.T, ridge.coef_, strict=True)
    return Forecaster(
        intercept=ridge.intercept_,
        terms={
            name: Term(mean=m, deviation=d, lowest=values.min(), highest=values.max(), weight=w)
            for name, m, d, values, w in terms
        },
        penalty=_PENALTIES[best],
        errors=np.sort((u - held_out[:, best]) / spread(held_out[:, best])).tolist(),
    )


def cross_validate(table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """`table` with `expected`, `low` and `high` from whole fits that never saw the row's topic."""
    predictions = np.empty((len(table), len(PredictionInterval._fields)))
    for seen, held in _folds(table["topic"], seed).split():
        interval = fit_forecaster(table.iloc[seen]).predict(table.iloc[held])
        predictions[held] = np.column_stack(interval)
    return table.assign(**dict(zip(PredictionInterval._fields, predictions.T, strict=True)))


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


def _folds(topics: pd.Series, seed: int = 0) -> PredefinedSplit:
    """Shuffled topics, dealt in turn. The same seed gives the same folds in every release."""
    numbers, names = pd.factorize(topics, sort=True)
    return PredefinedSplit(np.random.default_rng(seed).permutation(len(names))[numbers] % FOLDS)
