"""From a candidate's features to the chance that it is right.

One network judges each candidate alone, and so learns when a word has no right one. Another
chooses among a word's candidates, which ranks them better. A logistic regression joins the two,
and another corrects the chance of each word's first candidate, by which users keep or drop it.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from scipy.special import expit, log_softmax, logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from gri.induction.network import ABSENT, Network
from gri.induction.shortlist import Shortlist

FOLDS = 5
UNITS, STEPS, BATCH, MOST_EPOCHS = 32, 1500, 256, 30
PENALTY = 1000.0  # on the judge's squared weights, against the loss summed over candidates
CALIBRATED = 3  # the regression is fitted on so many of each word's best candidates
TRUST = 20  # words that are imagined to bear the first regression out, which steadies the second
HARDER = 0.15  # log odds by which other words, being rarer, fall short of the withheld seeds
FEWEST_SOLVABLE = 10  # words with a right candidate

_OPEN = 1e-9, 1 - 1e-9  # chances that have log odds
_REGRESSIONS = "calibration", "correction"


class TooFewExamples(Exception):
    """Too few words have both a right candidate and a wrong one."""


@dataclass(frozen=True)
class Reranker:
    names: list[str]  # of the features that it reads
    judge: Network
    chooser: Network
    calibration: np.ndarray  # weights of `_standing`, then a bias
    correction: np.ndarray  # a slope and a bias for the log odds of a word's first candidate

    @classmethod
    def fit(cls, shortlist: Shortlist, right: np.ndarray, names: Sequence[str], seed: int) -> Self:
        """Each network is a mean over folds, calibrated on the words that a fold did not see."""
        real = shortlist.real
        solvable = right.any(axis=1) & (real & ~right).any(axis=1)
        if solvable.sum() < FEWEST_SOLVABLE:
            raise TooFewExamples
        table = shortlist.table(names)
        mean, spread = table.mean(axis=0), table.std(axis=0) + np.float32(1e-3)
        features = np.zeros((*real.shape, len(names)), dtype=np.float32)
        features[real] = (table - mean) / spread

        judges, choosers, unseen = [], [], np.zeros((*real.shape, 2))
        for fold, (seen, out) in enumerate(_folds(solvable), seed):
            judges.append(_judge(features[seen][real[seen]], right[seen][real[seen]], fold))
            seen = seen[solvable[seen]]
            choosers.append(Network.choosing(features[seen], real[seen], right[seen], UNITS, fold))
            unseen[out] = _standing(judges[-1], choosers[-1], features[out][real[out]], real[out])

        best = real & ((-unseen[..., 1]).argsort(axis=1).argsort(axis=1) < CALIBRATED)
        scale = LogisticRegression().fit(unseen[best], right[best])
        judge, chooser = (Network.mean(each).of_raw(mean, spread) for each in (judges, choosers))
        calibration = np.append(scale.coef_, scale.intercept_)
        correction = _correction(_joined(unseen, real, calibration), right)
        return cls(list(names), judge, chooser, calibration, correction)

    def chances(self, shortlist: Shortlist) -> np.ndarray:
        """(words, candidates), and 0 where there is no candidate."""
        standing = _standing(self.judge, self.chooser, shortlist.table(self.names), shortlist.real)
        chances = _joined(standing, shortlist.real, self.calibration)
        first = chances.max(axis=1, keepdims=True).clip(*_OPEN)
        slope, bias = self.correction
        return chances * expit(slope * logit(first) + bias) / first

    def parts(self) -> dict[str, Any]:
        networks = self.judge.parts("judge") | self.chooser.parts("chooser")
        regressions = {name: torch.from_numpy(getattr(self, name)) for name in _REGRESSIONS}
        return {"names": self.names, **networks, **regressions}

    @classmethod
    def of_parts(cls, parts: dict[str, Any]) -> Self:
        judge, chooser = (Network.of_parts(parts, name) for name in ("judge", "chooser"))
        return cls(parts["names"], judge, chooser, *(parts[name].numpy() for name in _REGRESSIONS))


def _joined(standing: np.ndarray, real: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    return expit(standing @ calibration[:-1] + calibration[-1]) * real


def _correction(chances: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Platt's scaling of the first candidates, which the joint regression draws to the middle."""
    words = np.flatnonzero(chances.any(axis=1))
    first = words, chances[words].argmax(axis=1)
    stated = chances[first].clip(*_OPEN)
    share_right = right[first] + TRUST / len(words) * stated
    share_wrong = ~right[first] + TRUST / len(words) * (1 - stated)
    scale = LogisticRegression(C=100).fit(
        np.tile(logit(stated), 2)[:, None],
        np.repeat([True, False], len(words)),
        np.concatenate([share_right, share_wrong]),
    )
    return np.append(scale.coef_, scale.intercept_ - HARDER)


def _folds(solvable: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    with warnings.catch_warnings():  # it does no harm if nearly every word is solvable
        warnings.filterwarnings("ignore", "The least populated class")
        return list(StratifiedKFold(FOLDS).split(solvable, solvable))


def _judge(table: np.ndarray, labels: np.ndarray, seed: int) -> Network:
    return Network.fit(
        table,
        labels,
        UNITS,
        max_iter=min(MOST_EPOCHS, max(1, round(STEPS * BATCH / len(table)))),
        batch_size=BATCH,
        learning_rate_init=0.003,
        alpha=PENALTY / len(table),
        random_state=seed,
    )


def _standing(judge: Network, chooser: Network, table: np.ndarray, real: np.ndarray) -> np.ndarray:
    """(words, candidates, 2): the judge's logit, and the log of the chooser's share."""
    standing = np.full((*real.shape, 2), ABSENT)
    standing[real] = np.hstack([judge.logits(table), chooser.logits(table)])
    standing[..., 1] = log_softmax(standing[..., 1], axis=1)
    return standing
