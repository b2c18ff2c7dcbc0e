"""The reference-free model, once fitted. Predicting with it needs no scikit-learn."""

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, FiniteFloat

from gri.clir.intervals import LEVEL, PredictionInterval

_LEAST_SHARE = 0.05  # keeps the interval round a prediction of 0 or 1 from having no width


class Term(BaseModel):
    """One predictor's part in the reference-free model."""

    mean: FiniteFloat
    deviation: FiniteFloat = Field(gt=0)
    lowest: FiniteFloat
    highest: FiniteFloat
    weight: FiniteFloat  # for one deviation


class Forecaster(BaseModel):
    """The reference-free model: ridge regressions of average precision, averaged into one."""

    intercept: FiniteFloat
    terms: dict[str, Term]
    penalty: float  # of the ridge that has every predictor
    errors: list[FiniteFloat] = Field(min_length=1)  # held out, each divided by its `spread`

    def predict(self, predictors: pd.DataFrame, level: float = LEVEL) -> PredictionInterval:
        """The interval is conformal. No predictor counts beyond the range that the fit saw."""
        expected = np.full(len(predictors), self.intercept)
        for name, term in self.terms.items():
            values = predictors[name].to_numpy().clip(term.lowest, term.highest)
            expected += term.weight * (values - term.mean) / term.deviation
        expected = expected.clip(0, 1)
        # Weibull's positions, k / (n + 1), are those that a new error falls between.
        bounds = np.quantile(self.errors, [(1 - level) / 2, (1 + level) / 2], method="weibull")
        low, high = (expected + bounds[:, None] * spread(expected)).clip(0, 1)
        return PredictionInterval(expected, np.minimum(low, expected), np.maximum(high, expected))


def spread(expected: np.ndarray) -> np.ndarray:
    """A share varies least near 0 and 1, so errors are measured against a binomial's deviation."""
    share = expected.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
    return np.sqrt(share * (1 - share))


class Validation(BaseModel):
    """How the reference-free model did on topics that it had not seen."""

    rows: int
    pearson: float | None
    kendall: float | None
    rmse: float
    coverage: float
    width: float
    single_predictors: dict[str, float | None]  # each one's own Pearson r
