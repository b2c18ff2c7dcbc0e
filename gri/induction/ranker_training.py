"""Fitting the ranker on words whose right candidates are known."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import logit
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from gri.core.arrays import as_numpy
from gri.core.options import Hyperparameters
from gri.core.probability import fit_logit
from gri.core.torch_threads import tiny_steps
from gri.induction.network import Network
from gri.induction.ranker import ABSENT, LEAST, MOST, Adjust, Ranker, table_of, two_scores

FEWEST_SOLVABLE = 10  # words with a right candidate and a wrong one

# A few dozen words could give a score a negative weight, and so turn the ranking upside down.
JOINT_PRIOR, JOINT_PRECISION = np.array([0.5, 0.5, 0]), np.array([30, 30, 0.01])


class RankerSettings(Hyperparameters):
    folds: Annotated[int, Field(ge=2, le=FEWEST_SOLVABLE)] = 5  # a network each, which are averaged
    units: PositiveInt = 32  # twice as many rank no better
    steps: PositiveInt = 200
    batch: PositiveInt = 64  # words
    rate: PositiveFloat = 0.02  # Adam's, falling to 0; high, as the steps are few
    prior: NonNegativeFloat = 3  # weight decay times the number of words: fewer are held back more
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.25  # of features, so that none is relied on
    pointwise_weight: PositiveFloat = 0.1  # that loss sums over candidates, and would dominate
    least_spread: PositiveFloat = 1e-3  # added to a feature's, as one may be constant
    calibrated: PositiveInt = 3  # of each word's best candidates; the rest would swamp them
    calibration_prior: PositiveFloat = 4  # its precision: a few words barely move the calibration
    # Seeds from aligned text pair a headword with inflected words, which a dictionary would not.
    # So this preference is set, and not learnt.
    lemma_preference: Annotated[float, Field(ge=0, le=1)] = 0.45


class TooFewExamples(Exception):
    """Too few words have both a right candidate and a wrong one."""


def fit_ranker(
    features: Mapping[str, np.ndarray],
    present: np.ndarray,
    right: np.ndarray,
    judged: np.ndarray,
    adjust: Adjust,
    settings: RankerSettings,
    seed: int,
) -> tuple[Ranker, np.ndarray]:
    """The ranker, and each candidate's probability by the fold that did not see its word.

    Only of the `judged` candidates is it known whether they are `right`. The network is a mean
    over folds, and all that follows it is fitted on their out-of-fold scores.
    """
    solvable = right.any(axis=1) & (present & ~right).any(axis=1)
    if solvable.sum() < FEWEST_SOLVABLE:
        raise TooFewExamples
    table = table_of(features, list(features))
    mean, spread = table.mean(axis=0), table.std(axis=0) + settings.least_spread
    inputs = np.zeros((*present.shape, len(features)), dtype=np.float32)
    inputs[present] = (table - mean) / spread

    networks, unseen = [], np.zeros((*present.shape, 2))
    with torch.random.fork_rng(devices=[]), tiny_steps():
        torch.default_generator.manual_seed(seed)
        for seen, out in _folds(solvable, settings.folds):
            networks.append(_fit_network(inputs[seen], judged[seen], right[seen], settings))
            unseen[out] = two_scores(networks[-1].logits(inputs[out][present[out]]), present[out])

    best = judged & ((-unseen[..., 1]).argsort(axis=1).argsort(axis=1) < settings.calibrated)
    joint = _logistic_regression(unseen[best], right[best], JOINT_PRIOR, JOINT_PRECISION)
    network, as_it_is = merged(networks, mean, spread), np.array([1.0, 0.0])
    ranges = np.stack([table.min(axis=0), table.max(axis=0)])
    ranker = Ranker(list(features), ranges, network, joint, settings.lemma_preference, as_it_is)
    probabilities = adjust(ranker.joined(unseen) * present)
    # Platt's scaling of the first candidates, which the joint regression draws to the middle.
    words = np.flatnonzero((probabilities * judged).any(axis=1))
    first = words, (probabilities * judged)[words].argmax(axis=1)
    odds = logit(probabilities[first].clip(LEAST, MOST))[:, None]
    calibration = _logistic_regression(odds, right[first], as_it_is, settings.calibration_prior)
    ranker = replace(ranker, calibration=calibration)
    return ranker, ranker.calibrated(probabilities)


def _logistic_regression(
    inputs: np.ndarray, right: np.ndarray, prior: np.ndarray, precision: np.ndarray | float
) -> np.ndarray:
    """The weights, and then a bias."""
    table = np.column_stack([inputs, np.ones(len(inputs))])
    return fit_logit(table, np.arange(len(table)), right, prior, precision)


def merged(networks: Sequence[Network], mean: np.ndarray, spread: np.ndarray) -> Network:
    """One wide network that gives, for x, the mean of their logits for (x − mean) / spread."""
    hidden = np.hstack([network.hidden for network in networks])
    weights = hidden[:-1] / spread[:, None]
    output = np.vstack([network.output[:-1] for network in networks]) / len(networks)
    bias = np.mean([network.output[-1] for network in networks], axis=0)
    return Network.of_layers([(weights, hidden[-1] - mean @ weights), (output, bias)])


def _folds(solvable: np.ndarray, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Which words each fold sees, and which it does not. The solvable ones are dealt out evenly."""
    folds = solvable.argsort(kind="stable").argsort() % count
    return [(folds != fold, folds == fold) for fold in range(count)]


def _fit_network(
    inputs: np.ndarray, present: np.ndarray, right: np.ndarray, settings: RankerSettings
) -> Network:
    """`inputs` are (words, candidates, features)."""
    layers = nn.Linear(inputs.shape[-1], settings.units), nn.Linear(settings.units, 2)
    model = nn.Sequential(layers[0], nn.ReLU(), layers[1])
    nn.init.constant_(layers[1].bias, logit(right.sum() / present.sum()))  # or units would learn it
    weights, biases = ([getattr(layer, name) for layer in layers] for name in ("weight", "bias"))
    groups: list[dict[str, Any]] = [
        {"params": weights, "weight_decay": settings.prior / len(inputs)},
        {"params": biases},
    ]
    optimizer = torch.optim.Adam(groups, settings.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, settings.steps)
    for _ in range(settings.steps):
        words = torch.randperm(len(inputs))[: settings.batch].numpy()
        x, there, correct = (torch.from_numpy(each[words]) for each in (inputs, present, right))
        # A word loses a feature for all its candidates, which can then still be compared.
        kept = dropout(torch.ones(len(x), 1, x.shape[-1]), settings.dropout)
        pointwise, listwise = _losses(model(x * kept), there, correct)
        optimizer.zero_grad()
        (settings.pointwise_weight * pointwise + listwise).backward()
        optimizer.step()
        schedule.step()
    return Network.of_layers((as_numpy(layer.weight).T, as_numpy(layer.bias)) for layer in layers)


def _losses(logits: Tensor, present: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    """For a word: its candidates' cross-entropies, and −log of the right ones' softmax share."""
    alone, among = logits.unbind(dim=-1)
    pointwise = binary_cross_entropy_with_logits(
        alone, right.float(), present.float(), reduction="sum"
    )
    of_all, of_right = (among.masked_fill(~mask, ABSENT).logsumexp(1) for mask in (present, right))
    return pointwise / len(logits), ((of_all - of_right) * right.any(dim=1)).mean()
