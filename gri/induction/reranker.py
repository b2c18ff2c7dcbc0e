"""From a candidate's features to the probability that it is right.

A network gives each candidate two scores. The pointwise one says whether it is right, and so learns
when a word has no right candidate. The listwise one is its share among the word's candidates, which
ranks them better. A logistic regression joins the two, and another corrects the probability of each
word's first candidate, by which users keep or drop it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax, logit

from gri.core.errors import InputError
from gri.core.moved import former_names
from gri.induction.network import Network

ABSENT = -1e4  # the logit of a place that holds no candidate
INFLECTED = "morphology/inflected_for_basic"
OPEN_INTERVAL = 1e-9, 1 - 1e-9  # probabilities that have log odds

__getattr__ = former_names(__name__)


@dataclass(frozen=True)
class Reranker:
    names: list[str]  # of the features that it reads
    network: Network  # its outputs are the pointwise logit and the listwise logit
    calibration: np.ndarray  # the weights of `two_scores`, and then a bias
    correction: np.ndarray  # a slope and a bias for the log odds of a word's first candidate
    citation: float = 0  # how strongly a citation form is answered with a citation form

    def probabilities(self, features: Mapping[str, np.ndarray], present: np.ndarray) -> np.ndarray:
        """(words, candidates), and 0 where there is no candidate."""
        scores = two_scores(self.network.logits(table_of(features, self.names)), present)
        probabilities = self.corrected(joined(scores, present, self.calibration))
        return self.preferring_citation_forms(probabilities, features, present)

    def preferring_citation_forms(
        self, probabilities: np.ndarray, features: Mapping[str, np.ndarray], present: np.ndarray
    ) -> np.ndarray:
        probabilities = probabilities.copy()
        if self.citation and INFLECTED in features:
            probabilities[present] *= np.exp(-self.citation * features[INFLECTED])
        return probabilities

    def corrected(self, probabilities: np.ndarray) -> np.ndarray:
        first = probabilities.max(axis=1, keepdims=True).clip(*OPEN_INTERVAL)
        slope, bias = self.correction
        return probabilities * expit(slope * logit(first) + bias) / first


def table_of(features: Mapping[str, np.ndarray], names: Sequence[str]) -> np.ndarray:
    """A row for each candidate that is present, and a column for each name."""
    if missing := [name for name in names if name not in features]:
        raise InputError(f"the run was fitted with the feature {missing[0]}, which is gone")
    return np.stack([features[name] for name in names]).T


def two_scores(logits: np.ndarray, present: np.ndarray) -> np.ndarray:
    """(words, candidates, 2): the pointwise logit, and the log of the listwise share."""
    scores = np.full((*present.shape, 2), ABSENT)
    scores[present] = logits
    scores[..., 1] = log_softmax(scores[..., 1], axis=1)
    return scores


def joined(scores: np.ndarray, present: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    return expit(scores @ calibration[:-1] + calibration[-1]) * present
