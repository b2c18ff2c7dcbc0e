"""From a candidate's features to the probability that it is right, in four steps.

1. A network scores each candidate twice. The pointwise score says whether it is right, and so
   learns when a word has no right candidate. The listwise score is its share among the word's
   candidates, which ranks them better. A logistic regression joins the two.
2. A name or a number may stay as it is, and aligned lines add their own chance of being right.
3. A lemma is answered with a lemma, as a dictionary would answer it.
4. Calibration scales each word's probabilities so that its first is as likely right as it says.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax, logit

from gri.core.errors import InputError
from gri.induction.network import Network
from gri.induction.shortlist import Shortlist

ABSENT = -1e4  # the logit of a place that holds no candidate
LEAST, MOST = 1e-9, 0.999  # probabilities: no guess is certain
NUMBER = 0.95  # the probability that a number is its own translation


Adjust = Callable[[np.ndarray], np.ndarray]  # what is done to probabilities before calibration


@dataclass(frozen=True)
class Ranker:
    names: list[str]  # of the features that it reads
    ranges: np.ndarray  # (2, features): as in training, outside which the network knows nothing
    network: Network  # its outputs are the pointwise logit and the listwise logit
    joint: np.ndarray  # the weights of `two_scores`, and then a bias
    lemma_preference: float  # the share of an inflected answer's probability that its lemma gets
    calibration: np.ndarray  # a slope and a bias for the log odds of a word's first candidate

    def probabilities(
        self, features: Mapping[str, np.ndarray], present: np.ndarray, adjust: Adjust
    ) -> np.ndarray:
        """(words, candidates), and 0 where there is no candidate."""
        table = table_of(features, self.names).clip(*self.ranges)
        scores = two_scores(self.network.logits(table), present)
        return self.calibrated(adjust(self.joined(scores) * present))

    def joined(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores @ self.joint[:-1] + self.joint[-1])

    def calibrated(self, probabilities: np.ndarray) -> np.ndarray:
        first = probabilities.max(axis=1, keepdims=True).clip(LEAST, MOST)
        slope, bias = self.calibration
        return (probabilities * expit(slope * logit(first) + bias) / first).clip(max=MOST)


def adjusted(
    shortlist: Shortlist, lemma_preference: float, probabilities: np.ndarray
) -> np.ndarray:
    """Steps 2 and 3."""
    words, rows = shortlist.queries.rows, shortlist.rows
    linked = shortlist.model.links.shares[words.repeat(rows.shape[1]), rows.ravel()]
    linked = shortlist.padded(linked.reshape(rows.shape) * (words >= 0)[:, None])
    probabilities = with_copies_preferred(probabilities, shortlist)
    either = (1 - (1 - probabilities) * (1 - linked)) * shortlist.present
    shares = lemma_preference * shortlist.queries.is_lemma
    listed = either[:, : rows.shape[1]]
    listed[:] = with_lemmas_preferred(listed, rows, shortlist.lemmas, shares)
    return either * shortlist.present


def with_copies_preferred(probabilities: np.ndarray, shortlist: Shortlist) -> np.ndarray:
    """Most dictionaries list no names or numbers, so their rankers cannot learn to copy those.

    A word is taken for a name as far as both corpora write it with a capital.
    """
    queries, model = shortlist.queries, shortlist.model
    own = (model.source.cooccurrence.capitals[queries.rows] * (queries.rows >= 0))[:, None]
    as_name = shortlist.padded(np.minimum(own, model.target.cooccurrence.capitals[shortlist.rows]))
    is_number = np.array([[word.isdigit()] for word in queries.normalized])
    chances = np.where(is_number, NUMBER, as_name) * shortlist.is_copy
    return probabilities * (1 - chances.max(axis=1, keepdims=True)) + chances


def with_lemmas_preferred(
    probabilities: np.ndarray, rows: np.ndarray, lemmas: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Each inflected candidate passes a share of its probability on to its lemma.

    >>> rows, lemmas = np.array([[7, 8, 9]]), np.array([[7, 7, 9]])
    >>> with_lemmas_preferred(np.array([[0.2, 0.5, 0.3]]), rows, lemmas, np.array([[0.5]]))
    array([[0.4 , 0.25, 0.3 ]])
    """
    passed = probabilities * shares * (lemmas != rows)
    received = (passed[:, None] @ (lemmas[..., None] == rows[:, None]))[:, 0]
    return probabilities - passed + received.clip(max=1) * (1 - probabilities)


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
