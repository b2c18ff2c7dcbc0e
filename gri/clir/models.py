"""Fitted models as plain values: what `models.json` holds, and how each one predicts."""

import json
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError, model_validator
from scipy.special import stdtrit

from gri.clir.options import Ranking
from gri.core.errors import InputError
from gri.core.files import reading, write_text

FORMAT_VERSION = 1
LEVEL = 0.9  # of the intervals whose coverage is cross-validated
# Each of the paper's models: its x, and whether v has a coefficient of its own.
PAPER_MODELS = {
    "I(s)": ("x_simple", False),
    "I(i)": ("x_idf", False),
    "II(s)": ("x_simple", True),
    "II(i)": ("x_idf", True),
}


class Interval(NamedTuple):
    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray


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

    def predict(self, x: float, v: float, level: float = LEVEL) -> Interval:
        """u and its prediction interval, cut to the range of average precision."""
        u = self.coefficients["a"] + self.coefficients["b"] * x + self.coefficients.get("c", 1) * v
        row = np.array([1, x, v][: len(self.coefficients)])
        spread = np.sqrt(self.standard_error**2 + row @ np.array(self.covariance) @ row)
        margin = stdtrit(self.rows - len(row), (1 + level) / 2) * spread
        return Interval(*np.clip([u, u - margin, u + margin], 0, 1))


class Term(BaseModel):
    """One predictor's part in the reference-free model."""

    mean: FiniteFloat
    deviation: FiniteFloat = Field(gt=0)
    lowest: FiniteFloat
    highest: FiniteFloat
    weight: FiniteFloat  # for one deviation


class Forecaster(BaseModel):
    """The reference-free model: a ridge regression of average precision on the predictors."""

    intercept: FiniteFloat
    terms: dict[str, Term]
    penalty: float
    errors: list[FiniteFloat] = Field(min_length=1)  # held out, each divided by its `spread`

    def predict(self, predictors: pd.DataFrame, level: float = LEVEL) -> Interval:
        """The interval is conformal. No predictor counts beyond the range that the fit saw."""
        expected = np.full(len(predictors), self.intercept)
        for name, term in self.terms.items():
            values = predictors[name].to_numpy().clip(term.lowest, term.highest)
            expected += term.weight * (values - term.mean) / term.deviation
        expected = expected.clip(0, 1)
        # Weibull's positions, k / (n + 1), are those that a new error falls between.
        bounds = np.quantile(self.errors, [(1 - level) / 2, (1 + level) / 2], method="weibull")
        low, high = (expected + bounds[:, None] * spread(expected)).clip(0, 1)
        return Interval(expected, np.minimum(low, expected), np.maximum(high, expected))


def spread(expected: np.ndarray) -> np.ndarray:
    """A share varies least near 0 and 1, so errors are measured against a binomial's deviation."""
    share = expected.clip(0.05, 0.95)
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


class Source(BaseModel):
    """How a run's queries were translated."""

    lexicon: Path | None  # if relative, to the folder of models.json
    lang: str | None
    encoding: str | None


class ReferenceFree(BaseModel):
    model: Forecaster
    validation: Validation
    validation_by_run: dict[str, Validation]
    ranking: Ranking
    index: Path
    runs: dict[str, Source] = Field(min_length=1)


class Models(BaseModel):
    """In the file, the paper's models stand at the top level under their names."""

    model_config = ConfigDict(frozen=True)

    paper: dict[str, PaperModel] = {}
    reference_free: ReferenceFree | None = None

    def save(self, path: Path) -> None:
        values = json.loads(self.model_dump_json())  # NaN becomes null
        stored = {"format_version": FORMAT_VERSION, **values.pop("paper")}
        stored |= values if self.reference_free else {}
        write_text(path, json.dumps(stored, indent=2, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Models":
        with reading(path) as stream:
            text = stream.read()
        try:
            stored = json.loads(text)
            if (version := stored["format_version"]) != FORMAT_VERSION:
                raise InputError(f"format {version} needs another version of gri", path)
            paper = {name: stored[name] for name in PAPER_MODELS if name in stored}
            return cls(paper=paper, reference_free=stored.get("reference_free"))
        except (ValidationError, ValueError, KeyError, TypeError, RecursionError):
            raise InputError("not a whole models.json of `gri clir study` or `fit`", path) from None
