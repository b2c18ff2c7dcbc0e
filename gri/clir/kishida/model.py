"""One of the paper's models, once fitted. Predicting with it needs no statsmodels."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, model_validator
from scipy.special import stdtrit

from gri.clir.intervals import LEVEL, PredictionInterval

# Each of the paper's models: its x, and whether v has a coefficient of its own.
PAPER_MODELS = {
    "I(s)": ("x_simple", False),
    "I(i)": ("x_idf", False),
    "II(s)": ("x_simple", True),
    "II(i)": ("x_idf", True),
}


class Inference(BaseModel):
    """A coefficient's tests. A perfect fit has no t."""

    standard_error: float
    t: float | None
    p: float | None
    clustered_standard_error: float
    clustered_t: float | None
    clustered_p: float | None


class PaperModel(BaseModel):
    """Model I: u − v = a + b x. Model II: u = a + b x + c v."""

    r2: float
    adjusted_r2: float
    standard_error: FiniteFloat
    cv_r2: float
    cv_r2_of_u: float
    cv_rmse: float
    cv_coverage: float
    coefficients: dict[str, FiniteFloat]
    inference: dict[str, Inference]
    covariance: list[list[FiniteFloat]]
    rows: int = Field(gt=3)
    topics: int

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        letters = "".join(sorted(self.coefficients))
        if letters not in ("ab", "abc") or np.shape(self.covariance) != (len(letters),) * 2:
            raise ValueError("the coefficients and their covariance do not match")
        return self

    def predict(self, x: float, v: float, level: float = LEVEL) -> PredictionInterval:
        """u and its prediction interval, cut to the range of average precision."""
        u = self.coefficients["a"] + self.coefficients["b"] * x + self.coefficients.get("c", 1) * v
        row = np.array([1, x, v][: len(self.coefficients)])
        spread = np.sqrt(self.standard_error**2 + row @ np.array(self.covariance) @ row)
        margin = stdtrit(self.rows - len(row), (1 + level) / 2) * spread
        return PredictionInterval(*np.clip([u, u - margin, u + margin], 0, 1))
