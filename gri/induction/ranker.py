"""From a candidate's features to the probability that it is right, in three steps.

1. A network scores each candidate twice. The pointwise score says whether it is right, and so
   learns when a word has no right candidate. The listwise score is its share among the word's
   candidates, which ranks them better. A logistic regression joins the two.
2. A name or a number may stay as it is, and a lemma is answered with a lemma.
3. Calibration scales each word's probabilities so that its first is as likely right as it says.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, log_softmax, logit

from gri.core.errors import InputError
from gri.induction.network import Network
from gri.induction.shortlist import Shortlist

ABSENT = -1e4  # the logit of a place that holds no candidate
LEAST, MOST = 1e-9, 0.999  # probabilities: no guess is certain
NUMBER = 0.95  # the probability that a number is its own translation


class Habits(NamedTuple):
    """What step 2 reads, with a line for each word and a column for each candidate."""

    copies: np.ndarray  # the chance that the word stays as it is
    lemmas: np.ndarray  # the column of the candidate's lemma, or its own
    is_lemma: np.ndarray  # (words, 1): of the word
    is_name: np.ndarray  # (words, 1), or a number

    @classmethod
    def of(cls, shortlist: Shortlist) -> Self:
        """Most dictionaries list no names or numbers, so no ranker learns to copy those.

        A word is taken for a name as far as both corpora write it with a capital.
        """
        queries, rows = shortlist.queries, shortlist.rows
        theirs = shortlist.model.target.cooccurrence.capitals[rows]
        as_name = shortlist.padded(np.minimum(queries.capitals, theirs))
        copies = np.where(queries.is_number, NUMBER, as_name) * shortlist.is_copy
        holds = (shortlist.lemmas[..., None] == rows[:, None]) & shortlist.present[
            :, None, : rows.shape[1]
        ]
        lemmas = np.tile(np.arange(copies.shape[1]), (len(rows), 1))
        np.copyto(lemmas[:, : rows.shape[1]], holds.argmax(axis=2), where=holds.any(axis=2))
        return cls(
            copies, lemmas, queries.is_lemma, np.maximum(queries.capitals, queries.is_number)
        )

    @classmethod
    def none(cls, present: np.ndarray) -> Self:
        words, width = present.shape
        columns = np.tile(np.arange(width), (words, 1))
        return cls(np.zeros(present.shape), columns, np.ones((words, 1)), np.zeros((words, 1)))

    @property
    def unlike_headwords(self) -> np.ndarray:
        """(words, 1), from 0 for an ordinary lemma to 1 for a name or an inflected form."""
        return 1 - self.is_lemma * (1 - self.is_name)


@dataclass(frozen=True)
class Ranker:
    names: list[str]  # of the features that it reads
    ranges: np.ndarray  # (2, features): as in training, outside which the network knows nothing
    network: Network  # its outputs are the pointwise logit and the listwise logit
    joint: np.ndarray  # the weights of `two_scores`, and then a bias
    lemma_preference: float  # the share of an inflected answer's probability that its lemma gets
    calibration: np.ndarray  # the weights of `calibration_inputs`, and then a bias

    def probabilities(
        self, features: Mapping[str, np.ndarray], present: np.ndarray, habits: Habits
    ) -> np.ndarray:
        """(words, candidates), and 0 where there is no candidate."""
        scores = two_scores(self.logits(table_of(features, self.names)), present)
        return self.calibrated(self.uncalibrated(scores, present, habits), habits)

    def logits(self, table: np.ndarray) -> np.ndarray:
        return self.network.logits(table.clip(*self.ranges))

    def uncalibrated(self, scores: np.ndarray, present: np.ndarray, habits: Habits) -> np.ndarray:
        joined = expit(scores @ self.joint[:-1] + self.joint[-1]) * present
        copied = joined * (1 - habits.copies.max(axis=1, keepdims=True)) + habits.copies
        shares = self.lemma_preference * habits.is_lemma
        return with_lemmas_preferred(copied, habits.lemmas, shares) * present

    def calibrated(self, probabilities: np.ndarray, habits: Habits) -> np.ndarray:
        first = probabilities.max(axis=1, keepdims=True).clip(LEAST, MOST)
        odds = calibration_inputs(first, habits) @ self.calibration[:-1] + self.calibration[-1]
        # No dictionary has shown how often a copied name or number is right.
        stated = np.maximum(expit(odds)[:, None], habits.copies.max(axis=1, keepdims=True))
        return (probabilities * stated / first).clip(max=MOST)


def calibration_inputs(first: np.ndarray, habits: Habits) -> np.ndarray:
    """Seeds that are names or inflected forms say little of how often a headword is right."""
    odds, unlike = logit(first.clip(LEAST, MOST)), habits.unlike_headwords
    return np.hstack([odds, unlike, odds * unlike])


def with_lemmas_preferred(
    probabilities: np.ndarray, lemmas: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Each inflected candidate passes a share of its probability on to its lemma's column.

    >>> with_lemmas_preferred(np.array([[0.2, 0.5, 0.3]]), np.array([[0, 0, 2]]), np.array([[0.5]]))
    array([[0.4 , 0.25, 0.3 ]])
    """
    words, width = probabilities.shape
    passed = probabilities * shares * (lemmas != np.arange(width))
    places = lemmas + width * np.arange(words)[:, None]
    received = np.bincount(places.ravel(), passed.ravel(), words * width).reshape(words, width)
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
