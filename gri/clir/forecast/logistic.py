"""Fitting and validating the chance of a hit. The column `hit` is 1 or 0."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from gri.clir.forecast.chance import ChanceModel, ChanceValidation
from gri.clir.forecast.ridge import folds
from gri.core.probability import calibration_error, fit_logit, probability_bins

# Inverse variances of the prior. Collections differ more in how hard they are than in why.
_INTERCEPT_PENALTY, _WEIGHT_PENALTY = 1.0, 10.0


def fit_chance(
    table: pd.DataFrame, prior: ChanceModel, importance: np.ndarray | None = None
) -> ChanceModel:
    """`prior`, moved as far as the rows warrant. A few rows, or hits alone, still give a model."""
    scaler = StandardScaler()
    scaled = scaler.fit_transform(table[list(prior.weights)].to_numpy(float))
    inputs = np.column_stack([np.ones(len(table)), scaled])
    slopes = np.array([*prior.weights.values()])
    before = np.r_[prior.intercept + slopes @ scaler.mean_, slopes * scaler.scale_]
    penalties = np.r_[_INTERCEPT_PENALTY, np.full(len(slopes), _WEIGHT_PENALTY)]
    hits = table["hit"].to_numpy(bool)
    after = fit_logit(inputs, np.arange(len(table)), hits, before, penalties, importance)
    slopes = after[1:] / scaler.scale_
    return ChanceModel(
        intercept=after[0] - slopes @ scaler.mean_,
        weights=dict(zip(prior.weights, slopes, strict=True)),
    )


def held_out_chances(table: pd.DataFrame, prior: ChanceModel) -> np.ndarray:
    """Each row's, from a fit that never saw the row's topic."""
    chances = np.empty(len(table))
    for seen, held in folds(table["topic"]).split():
        chances[held] = fit_chance(table.iloc[seen], prior).predict(table.iloc[held])
    return chances


def chance_validation(hits: np.ndarray, chances: np.ndarray) -> ChanceValidation:
    return ChanceValidation(
        rows=len(hits),
        hit_rate=hits.mean(),
        mean_chance=chances.mean(),
        auc=roc_auc_score(hits, chances) if np.ptp(hits) else None,
        calibration_error=calibration_error(chances, hits),
    )


def calibration(hits: np.ndarray, chances: np.ndarray) -> pd.DataFrame:
    """For each tenth of the range of chances: their mean, the share of hits, and the rows."""
    grouped = pd.DataFrame({"chance": chances, "hit": hits}).groupby(probability_bins(chances))
    return grouped.mean().assign(rows=grouped.size())
