"""The paper's four regressions, with errors clustered by topic and cross-validation by topic."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS

from gri.clir.models import LEVEL, PAPER_MODELS, Inference, PaperModel
from gri.core.errors import InputError

_LEAST_ROWS, _LEAST_TOPICS = 5, 3


def fit_models(observations: pd.DataFrame, path: Path | None = None) -> dict[str, PaperModel]:
    """I(s), I(i), II(s) and II(i), from the columns topic, u, v, x_simple and x_idf."""
    _check(observations, path)
    return {name: _fit(observations, name) for name in PAPER_MODELS}


def design(observations: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The columns that a, b and c multiply, and what they explain: u − v in I, u in II."""
    x, has_v = PAPER_MODELS[name]
    u, v = observations["u"].to_numpy(), observations["v"].to_numpy()
    columns = [np.ones(len(u)), observations[x].to_numpy()]
    return (np.column_stack([*columns, v]), u) if has_v else (np.column_stack(columns), u - v)


def _fit(observations: pd.DataFrame, name: str) -> PaperModel:
    inputs, outcome = design(observations, name)
    topics = pd.factorize(observations["topic"])[0]
    fit = OLS(outcome, inputs).fit()
    clustered = OLS(outcome, inputs).fit("pinv", "cluster", {"groups": topics}, use_t=True)
    errors, margins = _leave_one_topic_out(inputs, outcome, topics)
    letters = "abc"[: inputs.shape[1]]
    inference = zip(
        *(fit.bse, fit.tvalues, fit.pvalues, clustered.bse, clustered.tvalues, clustered.pvalues),
        strict=True,
    )
    return PaperModel(
        r2=fit.rsquared,
        adjusted_r2=fit.rsquared_adj,
        standard_error=np.sqrt(fit.scale),
        cv_r2=1 - np.mean(errors**2) / outcome.var(),
        cv_r2_of_u=1 - np.mean(errors**2) / observations["u"].var(ddof=0),
        cv_rmse=np.sqrt(np.mean(errors**2)),
        cv_coverage=np.mean(np.abs(errors) <= margins),
        coefficients=dict(zip(letters, fit.params, strict=True)),
        inference={
            letter: Inference(**dict(zip(Inference.model_fields, values, strict=True)))
            for letter, values in zip(letters, inference, strict=True)
        },
        covariance=fit.cov_params().tolist(),
        rows=len(outcome),
        topics=topics.max() + 1,
    )


def _leave_one_topic_out(
    inputs: np.ndarray, outcome: np.ndarray, topics: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's error, and half its interval's width, under a fit that lacks its whole topic."""
    errors, margins, freedom = np.empty((3, len(outcome)))
    gram, moments, squares = inputs.T @ inputs, inputs.T @ outcome, outcome @ outcome
    for rows in pd.Series(topics).groupby(topics).indices.values():
        held, truth = inputs[rows], outcome[rows]
        inverse = np.linalg.pinv(gram - held.T @ held, rcond=1e-12, hermitian=True)
        rest = moments - held.T @ truth
        coefficients = inverse @ rest
        freedom[rows] = max(len(outcome) - len(rows) - inputs.shape[1], 1)
        variance = max(squares - truth @ truth - coefficients @ rest, 0) / freedom[rows]
        errors[rows] = truth - held @ coefficients
        margins[rows] = np.sqrt(variance * (1 + (held @ inverse * held).sum(1)))
    return errors, margins * stats.t.ppf((1 + LEVEL) / 2, freedom)


def _check(observations: pd.DataFrame, path: Path | None) -> None:
    rows, topics = len(observations), observations["topic"].nunique()
    if rows < _LEAST_ROWS or topics < _LEAST_TOPICS:
        needed = (
            f"{_LEAST_ROWS} rows and {_LEAST_TOPICS} values of topic; found {rows} and {topics}"
        )
        raise InputError(f"too few rows: fitting u to x_simple, x_idf and v needs {needed}", path)
    for column, values in observations[["x_simple", "x_idf", "v", "u"]].items():
        if np.ptp(values) < 1e-9:
            raise InputError(
                f"{column} is {values.iloc[0]:g} in every row, so it has no slope", path
            )
    if np.ptp(observations["u"] - observations["v"]) < 1e-9:
        raise InputError("u − v is the same in every row, so there is nothing to explain", path)
    for column in ("x_simple", "x_idf"):
        if abs(observations[column].corr(observations["v"])) > 1 - 1e-9:
            raise InputError(f"{column} follows from v, so their effects cannot be parted", path)
