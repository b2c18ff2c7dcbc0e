"""The collection's terms that are used like a word, which a shortlist of translations may lack."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

NEIGHBORS = 25  # of a word; more would weigh next to nothing


class Neighbor(NamedTuple):
    term: int
    cosine: float
    hubness: float  # how near the term is to any word


class RelatedTerms:
    """The `terms`, with the unit vector and the hubness of each one's commonest word."""

    def __init__(self, terms: np.ndarray, vectors: np.ndarray, hubness: np.ndarray) -> None:
        self._terms, self._vectors, self._hubness = terms, vectors, hubness

    def find(self, meanings: np.ndarray) -> Iterator[list[Neighbor]]:
        """The neighbours of each vector, by CSLS. One that is 0 has none."""
        for meaning, cosines in zip(meanings, meanings @ self._vectors.T, strict=True):
            size = min(NEIGHBORS, len(cosines)) if meaning.any() else 0
            best = np.argpartition(self._hubness - 2 * cosines, size - 1)[:size]
            columns = (each[best].tolist() for each in (self._terms, cosines, self._hubness))
            yield list(map(Neighbor, *columns))
