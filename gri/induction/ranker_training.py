"""Fitting the ranker: the one that ships, across languages, and then to a user's own words."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import logit
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from gri.core.arrays import as_numpy
from gri.core.errors import InputError
from gri.core.files import reading, write_text
from gri.core.options import Hyperparameters
from gri.core.probability import fit_logit
from gri.core.torch_threads import tiny_steps
from gri.induction.network import Network
from gri.induction.ranker import ABSENT, Habits, Ranker, calibration_inputs, table_of, two_scores

SHIPPED = Path(__file__).with_name("ranker.json")  # by `experiments/ranker.py`
FEWEST_SOLVABLE = 10  # words with a right candidate and a wrong one

# A few dozen words could give a score a negative weight, and so turn the ranking upside down.
JOINT_PRIOR, JOINT_PRECISION = np.array([0.5, 0.5, 0]), np.array([30, 30, 0.01])
UNCALIBRATED = np.array([1.0, 0, 0, 0])


class RankerSettings(Hyperparameters):
    start: Path | None = SHIPPED  # the ranker that the user's words adapt; with null, none
    folds: Annotated[int, Field(ge=2, le=FEWEST_SOLVABLE)] = 4  # a network each, which are averaged
    units: PositiveInt = 16
    steps: PositiveInt = 120
    batch: PositiveInt = 64  # words
    rate: PositiveFloat = 0.02  # Adam's, falling to 0; high, as the steps are few
    prior: NonNegativeFloat = 3  # weight decay times the number of words: fewer are held back more
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.25  # of features, so that none is relied on
    pointwise_weight: PositiveFloat = 0.1  # that loss sums over candidates, and would dominate
    least_spread: PositiveFloat = 1e-3  # added to a feature's, as one may be constant
    calibrated: PositiveInt = 3  # of each word's best candidates; the rest would swamp them
    calibration_prior: PositiveFloat = 4  # its precision: a few words barely move the calibration
    lemma_preference: Annotated[float, Field(ge=0, le=1)] = 0.3


class TooFewExamples(Exception):
    """There is no ranker to start from, and too few words to fit one."""


class Lessons(NamedTuple):
    """Some words' candidates. Only of the `judged` ones is it known whether they are `right`."""

    features: Mapping[str, np.ndarray]  # with a value for each candidate that is present
    candidates: np.ndarray  # (words, width), as are the others
    present: np.ndarray
    right: np.ndarray
    judged: np.ndarray
    habits: Habits

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """A feature that some lack, as those of aligned lines, is 0 there."""
        width = max(part.present.shape[1] for part in parts)

        def stacked(arrays: Sequence[np.ndarray]) -> np.ndarray:
            if all(each.shape[1] == 1 for each in arrays):
                return np.vstack(arrays)
            return np.vstack(
                [np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in arrays]
            )

        def column(name: str) -> np.ndarray:
            zeros = (np.zeros(part.present.sum(), np.float32) for part in parts)
            return np.concatenate(
                [p.features.get(name, z) for p, z in zip(parts, zeros, strict=True)]
            )

        names = dict.fromkeys(name for part in parts for name in part.features)
        tables = map(stacked, zip(*(part[1:5] for part in parts), strict=True))
        habits = Habits(*map(stacked, zip(*(part.habits for part in parts), strict=True)))
        return cls({name: column(name) for name in names}, *tables, habits)  # type: ignore[call-arg, arg-type]

    def sample(self, most: int) -> Self:
        """Of at most so many words, evenly spread."""
        words = len(self.present)
        is_kept = np.isin(np.arange(words), np.linspace(0, words - 1, most).astype(int))
        of_kept = is_kept[self.present.nonzero()[0]]
        features = {name: column[of_kept] for name, column in self.features.items()}
        habits = Habits(*(each[is_kept] for each in self.habits))
        return type(self)(features, *(each[is_kept] for each in self[1:5]), habits)  # type: ignore[call-arg, arg-type]

    @property
    def solvable(self) -> np.ndarray:
        return self.right.any(axis=1) & (self.present & ~self.right).any(axis=1)


class Start(NamedTuple):
    """A ranker from other languages, and the value that stands for a feature which a run lacks."""

    ranker: Ranker
    usual: np.ndarray

    def for_features(self, names: Sequence[str]) -> Ranker:
        """It passes over a feature that it has not met."""
        own, network = self.ranker, self.ranker.network
        is_kept = np.isin(own.names, names)
        places = np.array([own.names.index(name) if name in own.names else -1 for name in names])
        weights = network.hidden[places] * (places >= 0)[:, None]
        bias = network.hidden[-1] + (self.usual * ~is_kept) @ network.hidden[:-1]
        ranges = np.where(places >= 0, own.ranges[:, places], [[-np.inf], [np.inf]])
        layers = [(weights, bias), (network.output[:-1], network.output[-1])]
        return replace(
            own,
            names=list(names),
            ranges=ranges.astype(np.float32),
            network=Network.of_layers(layers),
        )

    def save(self, path: Path, **record: Any) -> None:
        ranker = self.ranker
        arrays = vars(ranker.network) | {"ranges": ranker.ranges, "usual": self.usual}
        arrays |= {"joint": ranker.joint, "calibration": ranker.calibration}
        rounded = {
            name: np.vectorize(lambda x: float(f"{x:.5g}"))(array).tolist()
            for name, array in arrays.items()
        }
        parts = (record | {"names": ranker.names} | rounded).items()
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(part)}" for name, part in parts)
        write_text(path, f"{{\n{lines}\n}}\n")

    @classmethod
    def read(cls, path: Path) -> Self:
        with reading(path.expanduser()) as stream:
            text = stream.read()
        try:
            stored = json.loads(text)
            names = "hidden", "output", "ranges", "joint", "calibration", "usual"
            hidden, output, ranges, joint, calibration, usual = (
                np.array(stored[name], np.float32) for name in names
            )
            network = Network(hidden, output)
            return cls(Ranker(stored["names"], ranges, network, joint, 0, calibration), usual)
        except (ValueError, KeyError, TypeError):
            raise InputError("this is no ranker of `python -m experiments.ranker`", path) from None


def fit_ranker(lessons: Lessons, settings: RankerSettings, seed: int) -> tuple[Ranker, np.ndarray]:
    """The ranker, and each candidate's probability by the fold that did not see its word.

    A small network learns what the start gets wrong here. It is a mean over folds, and all that
    follows it is fitted on their out-of-fold scores. Too few words leave the start as it is.
    """
    features, _, present, right, judged, habits = lessons
    start = settings.start and Start.read(settings.start).for_features(list(features))
    start = start and replace(start, lemma_preference=settings.lemma_preference)
    if lessons.solvable.sum() < FEWEST_SOLVABLE:
        if not start:
            raise TooFewExamples
        return start, start.probabilities(features, present, habits)

    table = table_of(features, list(features))
    ranges = np.stack([table.min(axis=0), table.max(axis=0)])
    if start:
        ranges = np.where(np.isinf(start.ranges), ranges, start.ranges)
    table = table.clip(*ranges)
    mean, spread = table.mean(axis=0), table.std(axis=0) + settings.least_spread
    inputs = np.zeros((*present.shape, len(features)), dtype=np.float32)
    inputs[present] = (table - mean) / spread
    before = np.zeros((*present.shape, 2), dtype=np.float32)
    before[present] = start.logits(table) if start else logit(right.sum() / judged.sum())

    networks, unseen = [], np.zeros((*present.shape, 2))
    with torch.random.fork_rng(devices=[]), tiny_steps():
        torch.default_generator.manual_seed(seed)
        for out in _folds(lessons.solvable, settings.folds):
            tables = inputs, before, judged, right
            networks.append(_fit_network(tables, np.flatnonzero(~out), settings))
            logits = networks[-1].logits(inputs[out][present[out]]) + before[out][present[out]]
            unseen[out] = two_scores(logits, present[out])

    network = merged(networks, mean, spread)
    network = _added(network, start.network if start else _constant(before[present][0], len(mean)))
    best = judged & ((-unseen[..., 1]).argsort(axis=1).argsort(axis=1) < settings.calibrated)
    prior = start.joint if start else JOINT_PRIOR
    joint = _logistic_regression(unseen[best], right[best], prior, JOINT_PRECISION)
    calibration = start.calibration if start else UNCALIBRATED
    ranker = Ranker(list(features), ranges, network, joint, settings.lemma_preference, calibration)
    probabilities = ranker.uncalibrated(unseen, present, habits)
    # Platt's scaling of the first candidates, which the joint regression draws to the middle.
    of_judged = probabilities * judged
    words, firsts = np.flatnonzero(of_judged.any(axis=1)), of_judged.argmax(axis=1)
    odds = calibration_inputs(of_judged.max(axis=1, keepdims=True), habits)[words]
    is_right = right[words, firsts[words]]

    def calibrated_by(used: np.ndarray) -> Ranker:
        data = odds[used[words]], is_right[used[words]]
        weights = _logistic_regression(*data, calibration, settings.calibration_prior)
        return replace(ranker, calibration=weights)

    for out in _folds(lessons.solvable, settings.folds):
        probabilities[out] = calibrated_by(~out).calibrated(probabilities, habits)[out]
    return calibrated_by(np.ones(len(present), bool)), probabilities


def _logistic_regression(
    inputs: np.ndarray, right: np.ndarray, prior: np.ndarray, precision: np.ndarray | float
) -> np.ndarray:
    """The weights, and then a bias."""
    table = np.column_stack([inputs, np.ones(len(inputs))])
    return fit_logit(table, np.arange(len(table)), right, prior.astype(float), precision)


def merged(networks: Sequence[Network], mean: np.ndarray, spread: np.ndarray) -> Network:
    """One wide network that gives, for x, the mean of their logits for (x − mean) / spread."""
    hidden = np.hstack([network.hidden for network in networks])
    weights = hidden[:-1] / spread[:, None]
    output = np.vstack([network.output[:-1] for network in networks]) / len(networks)
    bias = np.mean([network.output[-1] for network in networks], axis=0)
    return Network.of_layers([(weights, hidden[-1] - mean @ weights), (output, bias)])


def _added(one: Network, other: Network) -> Network:
    output = np.vstack([one.output[:-1], other.output[:-1], one.output[-1] + other.output[-1]])
    return Network(np.hstack([one.hidden, other.hidden]), output)


def _constant(logits: np.ndarray, inputs: int) -> Network:
    return Network(np.zeros((inputs + 1, 0), np.float32), logits[None])


def _folds(solvable: np.ndarray, count: int) -> list[np.ndarray]:
    """Which words each fold does not see. The solvable ones are dealt out evenly."""
    folds = solvable.argsort(kind="stable").argsort() % count
    return [folds == fold for fold in range(count)]


def _fit_network(
    tables: Sequence[np.ndarray], words: np.ndarray, settings: RankerSettings
) -> Network:
    """What to add to the logits so far. The first table is (words, candidates, features)."""
    layers = nn.Linear(tables[0].shape[-1], settings.units), nn.Linear(settings.units, 2)
    model = nn.Sequential(layers[0], nn.ReLU(), layers[1])
    nn.init.zeros_(layers[1].bias)
    weights, biases = ([getattr(layer, name) for layer in layers] for name in ("weight", "bias"))
    groups: list[dict[str, Any]] = [
        {"params": weights, "weight_decay": settings.prior / len(words)},
        {"params": biases},
    ]
    optimizer = torch.optim.Adam(groups, settings.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, settings.steps)
    for _ in range(settings.steps):
        batch = words[torch.randperm(len(words))[: settings.batch].numpy()]
        x, before, there, correct = (torch.from_numpy(each[batch]) for each in tables)
        # A word loses a feature for all its candidates, which can then still be compared.
        kept = dropout(torch.ones(len(x), 1, x.shape[-1]), settings.dropout)
        pointwise, listwise = _losses(before + model(x * kept), there, correct)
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
