"""Vectors for phrases, from the company that they keep (à la carte: Khodak et al., 2018).

The weighted sum of a word's neighbours' vectors predicts its own by a linear map, and the same map
gives a vector to anything else that has company.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gri.data.embeddings import Embeddings
from gri.geometry.normalize import unit
from gri.induction.meaning.language import company_of

EXAMPLES = 6000  # words teach the map: the rarest, which are most like phrases,
EXAMPLE_COUNT = 50  # of those that occur often enough to have good vectors
RIDGE = 0.1  # of the sums' mean variance
HALF_CLOSENESS = 5  # a neighbour that was met once, as the next word, counts half


@dataclass(frozen=True)
class ContextMap:
    center: np.ndarray
    matrix: np.ndarray

    @classmethod
    def fit(cls, trained: Embeddings, shares: np.ndarray, vectors: np.ndarray) -> Self:
        """`vectors` are those of the commonest words, or of all."""
        assert trained.usage and trained.counts is not None
        frequent = int(np.count_nonzero(trained.counts >= EXAMPLE_COUNT))
        end = min(max(EXAMPLES, frequent), len(vectors))
        rows = np.arange(max(end - EXAMPLES, 0), end)
        sums = _sums(company_of(trained.usage, rows, len(shares)), shares, vectors)
        center = sums.mean(axis=0)
        sums -= center
        gram = sums.T @ sums
        gram += (RIDGE * gram.diagonal().mean() + 1e-6) * np.eye(len(gram), dtype=np.float32)
        return cls(center, np.linalg.solve(gram, sums.T @ vectors[rows]).astype(np.float32))

    def vectors(self, company: csr_array, shares: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
        """Of unit length, or 0 for what has no company."""
        sums = _sums(company, shares, neighbors)
        return unit((sums - self.center) @ self.matrix) * sums.any(axis=1, keepdims=True)


def _sums(company: csr_array, shares: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
    """A neighbour counts by its positive mutual information, and by how often it was met."""
    totals = company.sum(axis=1).repeat(np.diff(company.indptr))
    information = np.log(company.data / totals / shares[company.indices]).clip(0)
    weights = (information * company.data / (company.data + HALF_CLOSENESS)).astype(np.float32)
    weighted = csr_array((weights, company.indices, company.indptr), shape=company.shape)
    met = np.flatnonzero(np.bincount(company.indices)[: len(neighbors)])
    return unit(weighted[:, met] @ neighbors[met].astype(np.float32))
