"""Fitting and validating the chance of a hit. The column `hit` is 1 or 0."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from gri.clir.forecast.chance import ChanceModel, ChanceValidation
from gri.clir.forecast.ridge import folds

# Inverse variances of the prior. Collections differ more in how hard they are than in why.
_INTERCEPT_PENALTY, _WEIGHT_PENALTY = 1.0, 10.0
_BINS = 10  # of equal width, as is usual for the expected calibration error


def fit_chance(
    table: pd.DataFrame, prior: ChanceModel, importance: np.ndarray | None = None
) -> ChanceModel:
    """`prior`, moved as far as the rows warrant. A few rows, or hits alone, still give a model."""
    scaler = StandardScaler()
    scaled = scaler.fit_transform(table[list(prior.weights)].to_numpy(float))
    inputs = np.column_stack([np.ones(len(table)), scaled])
    hits, offset = table["hit"].to_numpy(float), prior.log_odds(table)
    counts = np.ones(len(table)) if importance is None else importance
    penalties = np.r_[_INTERCEPT_PENALTY, np.full(len(prior.weights), _WEIGHT_PENALTY)]

    def loss_and_gradient(change: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + inputs @ change
        loss = counts @ (np.logaddexp(0, odds) - hits * odds) + penalties @ change**2 / 2
        return loss, (counts * (expit(odds) - hits)) @ inputs + penalties * change

    change = minimize(loss_and_gradient, np.zeros(len(penalties)), jac=True).x
    slopes = change[1:] / scaler.scale_
    return ChanceModel(
        intercept=prior.intercept + change[0] - slopes @ scaler.mean_,
        weights={n: w + s for (n, w), s in zip(prior.weights.items(), slopes, strict=True)},
    )


def held_out_chances(table: pd.DataFrame, prior: ChanceModel) -> np.ndarray:
    """Each row's, from a fit that never saw the row's topic."""
    chances = np.empty(len(table))
    for seen, held in folds(table["topic"]).split():
        chances[held] = fit_chance(table.iloc[seen], prior).predict(table.iloc[held])
    return chances


def chance_validation(hits: np.ndarray, chances: np.ndarray) -> ChanceValidation:
    bins = calibration(hits, chances)
    return ChanceValidation(
        rows=len(hits),
        hit_rate=hits.mean(),
        mean_chance=chances.mean(),
        auc=roc_auc_score(hits, chances) if np.ptp(hits) else None,
        calibration_error=np.average((bins["hit"] - bins["chance"]).abs(), weights=bins["rows"]),
    )


def calibration(hits: np.ndarray, chances: np.ndarray) -> pd.DataFrame:
    """For each tenth of the range of chances: their mean, the share of hits, and the rows."""
    bins = np.minimum(chances * _BINS, _BINS - 1).astype(int)
    grouped = pd.DataFrame({"chance": chances, "hit": hits}).groupby(bins)
    return grouped.mean().assign(rows=grouped.size())
