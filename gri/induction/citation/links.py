"""The pairs of words that may be forms of one lemma: a regular change of affix parts them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gri.core.threads import spans
from gri.data.vocabulary import Vocabulary
from gri.induction.meaning.language import BLOCK, Language

LEAST_COSINE = 0.15  # below it, a word that looks like a form is another word


@dataclass(frozen=True)
class Links:
    """Each pair is listed both ways round, in order of word."""

    words: np.ndarray  # rows
    others: np.ndarray
    kinds: np.ndarray  # the number of the change that makes the other of the word
    strengths: np.ndarray  # how regular that change is, from 0 to 1
    cosines: np.ndarray

    @classmethod
    def of(cls, language: Language, vocabulary: Vocabulary) -> Self:
        table = language.morphology.strengths
        changes = np.flatnonzero(table)
        changes = changes[np.argsort(table.flat[changes], kind="stable")]
        # Numbered in order of strength, the kinds can take its place in the search for alternants.
        numbers = np.zeros(table.shape, dtype=np.float32)
        numbers.flat[changes] = np.arange(1, len(changes) + 1)
        numbered = replace(language.morphology, strengths=numbers)
        words, others, found = numbered.alternants(vocabulary.normalized, language.stems)
        kinds, vectors = found.astype(np.int64) - 1, language.vectors
        cosines = np.zeros(len(words), dtype=np.float32)
        for span in spans(len(words), BLOCK):
            cosines[span] = np.vecdot(vectors[words[span]], vectors[others[span]], dtype=np.float32)
        parts = words, others, kinds, table.flat[changes].astype(np.float32)[kinds], cosines
        return cls(*(part[cosines > LEAST_COSINE] for part in parts))

    @property
    def weights(self) -> np.ndarray:
        return self.strengths * self.cosines

    def change(self, values: np.ndarray) -> np.ndarray:
        """From each word's value to the other's."""
        return values[self.others] - values[self.words]


def group_sums(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each item, the sum over its group."""
    return np.bincount(groups, values)[groups]


def group_means(
    groups: np.ndarray, values: np.ndarray, weights: np.ndarray, doubt: float, usual: float = 0
) -> np.ndarray:
    """For each item, its group's weighted mean, drawn to the `usual` by a weight of `doubt`.

    >>> group_means(np.array([0, 0, 1]), np.array([1, 4, 6]), np.array([2, 1, 1]), doubt=1)
    array([1.5, 1.5, 3. ])
    """
    sums, totals = group_sums(groups, values * weights), group_sums(groups, weights)
    return (sums + doubt * usual) / (totals + doubt)
