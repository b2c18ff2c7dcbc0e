"""The chance that a relevant document is in the top 10: a logistic regression."""

from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
from pydantic import BaseModel, FiniteFloat
from scipy.special import expit


class ChanceModel(BaseModel):
    intercept: FiniteFloat
    weights: dict[str, FiniteFloat]  # of the predictors, in their own units

    def predict(self, predictors: pd.DataFrame) -> np.ndarray:
        return expit(self.log_odds(predictors))

    def log_odds(self, predictors: pd.DataFrame) -> np.ndarray:
        values = predictors[list(self.weights)].to_numpy(float)
        return self.intercept + values @ list(self.weights.values())


class ChanceValidation(BaseModel):
    """How the chances did on queries that the model had not seen."""

    rows: int
    hit_rate: float
    mean_chance: float
    auc: float | None  # there is none if every query hits, or none does
    calibration_error: float


@cache
def general_model() -> ChanceModel:
    """The one for a collection without judgments. `experiments/clir_forecast.py` fits it."""
    return ChanceModel.model_validate_json((files(__package__) / "general.json").read_bytes())
