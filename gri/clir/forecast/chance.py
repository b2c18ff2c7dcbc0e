"""The chance that a relevant document is in the top 10: a logistic regression."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, FiniteFloat
from scipy.special import expit

from gri.clir.search.searcher import Searcher
from gri.clir.search.translation import QueryTranslator

Way = Literal["plain", "lexicon", "context"]  # in which a query is translated
FEWEST_DOCUMENTS = 50  # among fewer, to be in the top 10 means little


class ChanceModel(BaseModel):
    intercept: FiniteFloat
    weights: dict[str, FiniteFloat]  # of the predictors, in their own units

    def predict(self, predictors: Mapping[str, Any] | Any) -> np.ndarray:
        """From one query's values by name, or from a table of them."""
        terms = (
            weight * np.asarray(predictors[name], float) for name, weight in self.weights.items()
        )
        return expit(self.intercept + sum(terms))


class ChanceValidation(BaseModel):
    """How the chances did on queries that the model had not seen."""

    rows: int
    hit_rate: float
    mean_chance: float
    auc: float | None  # there is none if every query hits, or none does
    calibration_error: float


def way_of(searcher: Searcher, translator: QueryTranslator | None) -> Way:
    if not translator:
        return "plain"
    return "context" if searcher.reader(translator) else "lexicon"


def fitted_for(searcher: Searcher, translator: QueryTranslator | None) -> ChanceModel | None:
    """None for a kind of search on which the general models were neither fitted nor tested."""
    index = searcher.index
    if (
        searcher.ranking.feedback
        or index.analyzer.tokens != "words"
        or len(index) < FEWEST_DOCUMENTS
    ):
        return None
    return general_model(way_of(searcher, translator))


@cache
def general_model(way: Way = "lexicon") -> ChanceModel:
    """For a collection without judgments. `experiments/clir_forecast.py` fits them."""
    stored = json.loads((files(__package__) / "general.json").read_bytes())
    return ChanceModel.model_validate(stored[way])
