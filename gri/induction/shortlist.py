"""The candidate translations of a batch of words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gri.induction.knowledge.model import BilingualModel
from gri.induction.knowledge.queries import Queries
from gri.induction.transliteration.spelling import similarities
from gri.language.spellings import romanize, romanized_array


@dataclass(frozen=True)
class Shortlist:
    """A line for each word. Candidates from the vocabulary come first, and then any others."""

    queries: Queries
    candidates: np.ndarray  # (n, k) strings
    present: np.ndarray  # (n, k), false for the places that are left over
    rows: np.ndarray  # (n, width): the target rows of the first candidates, and 0 where left over

    @property
    def model(self) -> BilingualModel:
        return self.queries.model

    @cached_property
    def is_compared(self) -> np.ndarray:
        """(n, width): whether the word and the candidate have a distributional similarity."""
        is_frequent = self.rows < len(self.model.similarity.targets)
        return is_frequent & self.queries.has_forms & self.present[:, : self.rows.shape[1]]

    @cached_property
    def compared_rows(self) -> np.ndarray:
        """`rows`, with 0 for the candidates that are not compared."""
        return self.rows * self.is_compared

    @cached_property
    def vectors(self) -> np.ndarray:
        """(n, width, dim): of `compared_rows`, pooled and mapped."""
        return np.asarray(self.model.similarity.targets).take(self.compared_rows, axis=0)

    @cached_property
    def scores(self) -> np.ndarray:
        """(n, width): the distributional similarity of `compared_rows`."""
        return self.queries.similarities.at(self.compared_rows)

    @cached_property
    def csls(self) -> np.ndarray:
        return 2 * self.scores - self.model.similarity.penalty[self.compared_rows]

    @cached_property
    def lemmas(self) -> np.ndarray:
        """(n, width): the row of each candidate's lemma."""
        return self.model.target.morphology.lemmas[self.rows]

    @cached_property
    def romanized(self) -> np.ndarray:
        """(n, k) byte strings."""
        target, outside = self.model.target, self.candidates[:, self.rows.shape[1] :]
        normalized = target.vocabulary.normalizer.each(outside.ravel().tolist())
        spelt = romanized_array([*map(romanize, normalized)]).reshape(outside.shape)
        return np.hstack([target.spellings.romanized[self.rows], spelt])

    @cached_property
    def spelt_alike(self) -> np.ndarray:
        """(n, k): each candidate's likeness to the word's transliteration, by edit distance."""
        alike = similarities(romanized_array(self.queries.transliterations), self.romanized)
        return alike * ~self.queries.is_function_word

    @cached_property
    def is_copy(self) -> np.ndarray:
        """(n, k): whether the candidate is the word itself."""
        copies = np.array(self.queries.copies, dtype=object)[:, None]
        return (self.candidates == copies) & self.present

    def padded(self, values: np.ndarray) -> np.ndarray:
        """From the shape of `rows` to that of `candidates`."""
        padded = np.zeros(self.present.shape, dtype=values.dtype)
        padded[:, : values.shape[1]] = values
        return padded

    def margin(self, values: np.ndarray) -> np.ndarray:
        """How far each candidate falls short of its word's best."""
        values = self.padded(values)
        return values - np.where(self.present, values, values.min()).max(axis=1, keepdims=True)
