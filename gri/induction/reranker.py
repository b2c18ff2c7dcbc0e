"""From a candidate's features to the chance that it is right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from scipy.special import expit, log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from gri.induction.network import Network
from gri.induction.shortlist import Shortlist

FOLDS = 5
UNITS, STEPS, BATCH = 32, 1500, 256
PENALTY = 3000.0  # on the squared weights, against the loss summed over candidates
CALIBRATED = 3  # the calibration is fitted on so many of each word's best candidates
ABSENT = -1e4  # the logit of a place that holds no candidate
FEWEST_SOLVABLE = 10  # words with a right candidate


class TooFewExamples(Exception):
    """Too few words have both a right candidate and a wrong one."""


@dataclass(frozen=True)
class Reranker:
    names: list[str]  # of the features that it reads
    network: Network
    calibration: np.ndarray  # weights of `_standing`, then a bias

    @classmethod
    def fit(cls, shortlist: Shortlist, right: np.ndarray, names: Sequence[str], seed: int) -> Self:
        """The mean of one network a fold. Each is calibrated on the words that it did not see."""
        solvable = right.any(axis=1) & (shortlist.real & ~right).any(axis=1)
        if solvable.sum() < FEWEST_SOLVABLE:
            raise TooFewExamples
        table, labels = shortlist.table(names), right[shortlist.real]
        word_of = shortlist.real.nonzero()[0]
        mean, spread = table.mean(axis=0), table.std(axis=0) + np.float32(1e-3)
        table = np.ascontiguousarray((table - mean) / spread)
        networks, unseen = [], np.zeros(len(table), dtype=np.float32)
        folds = StratifiedKFold(FOLDS).split(right, solvable)
        for fold, (_, left_out) in enumerate(folds):
            out = np.isin(word_of, left_out)
            networks.append(_network(table[~out], labels[~out], seed + fold))
            unseen[out] = networks[-1].logits(table[out])[:, 0]

        logits = _laid_out(unseen, shortlist.real)
        best = shortlist.real & ((-logits).argsort(axis=1).argsort(axis=1) < CALIBRATED)
        scale = LogisticRegression().fit(_standing(logits)[best], right[best])
        calibration = np.append(scale.coef_, scale.intercept_)
        return cls(list(names), Network.mean(networks).of_raw(mean, spread), calibration)

    def chances(self, shortlist: Shortlist) -> np.ndarray:
        """(words, candidates), and 0 where there is no candidate."""
        logits = self.network.logits(shortlist.table(self.names))[:, 0]
        standing = _standing(_laid_out(logits, shortlist.real))
        return expit(standing @ self.calibration[:-1] + self.calibration[-1]) * shortlist.real

    def parts(self) -> dict[str, Any]:
        calibration = torch.from_numpy(self.calibration)
        return {"names": self.names, "calibration": calibration, **self.network.parts("reranker")}

    @classmethod
    def of_parts(cls, parts: dict[str, Any]) -> Self:
        network = Network.of_parts(parts, "reranker")
        return cls(parts["names"], network, parts["calibration"].numpy())


def _network(table: np.ndarray, labels: np.ndarray, seed: int) -> Network:
    return Network.fit(
        table,
        labels,
        UNITS,
        max_iter=max(1, round(STEPS * BATCH / len(table))),
        batch_size=BATCH,
        learning_rate_init=0.003,
        alpha=PENALTY / len(table),
        random_state=seed,
    )


def _laid_out(logits: np.ndarray, real: np.ndarray) -> np.ndarray:
    table = np.full(real.shape, ABSENT)
    table[real] = logits
    return table


def _standing(logits: np.ndarray) -> np.ndarray:
    """Each candidate's logit, and the log of its share among the word's candidates."""
    return np.stack([logits, log_softmax(logits, axis=1)], axis=-1)
