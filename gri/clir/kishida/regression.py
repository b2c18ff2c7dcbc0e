"""The paper's four regressions, with errors clustered by topic and cross-validation by topic."""

from pathlib import Path
from warnings import catch_warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneGroupOut
from statsmodels.regression.linear_model import OLS

from gri.clir.intervals import LEVEL, PredictionInterval
from gri.clir.kishida.model import PAPER_MODELS, Inference, PaperModel
from gri.core.errors import InputError

_LEAST_ROWS = 5  # model II's three coefficients, and two degrees of freedom
_LEAST_TOPICS = 3  # two remain when one is left out
_ROUNDING = 1e-9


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
    expected, low, high = _leave_one_topic_out(inputs, outcome, topics)
    errors = outcome - expected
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
        cv_coverage=float(np.mean((low <= outcome) & (outcome <= high))),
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
) -> PredictionInterval:
    """Each row's prediction by a fit that lacks its whole topic."""
    predictions = np.empty((len(outcome), len(PredictionInterval._fields)))
    for seen, held in LeaveOneGroupOut().split(inputs, groups=topics):
        # The rest may be too few or too alike for a variance; the row then counts as not covered.
        with catch_warnings(action="ignore"):
            predicted = OLS(outcome[seen], inputs[seen]).fit().get_prediction(inputs[held])
            bounds = predicted.conf_int(obs=True, alpha=1 - LEVEL)
        predictions[held] = np.column_stack([predicted.predicted_mean, bounds])
    return PredictionInterval(*predictions.T)


def _check(observations: pd.DataFrame, path: Path | None) -> None:
    rows, topics = len(observations), observations["topic"].nunique()
    if rows < _LEAST_ROWS or topics < _LEAST_TOPICS:
        needed = (
            f"{_LEAST_ROWS} rows and {_LEAST_TOPICS} values of topic; found {rows} and {topics}"
        )
        raise InputError(f"too few rows: fitting u to x_simple, x_idf and v needs {needed}", path)
    for column, values in observations[["x_simple", "x_idf", "v", "u"]].items():
        if np.ptp(values) < _ROUNDING:
            raise InputError(
                f"{column} is {values.iloc[0]:g} in every row, so it has no slope", path
            )
    if np.ptp(observations["u"] - observations["v"]) < _ROUNDING:
        raise InputError("u − v is the same in every row, so there is nothing to explain", path)
    for column in ("x_simple", "x_idf"):
        if abs(observations[column].corr(observations["v"])) > 1 - _ROUNDING:
            raise InputError(f"{column} follows from v, so their effects cannot be parted", path)
