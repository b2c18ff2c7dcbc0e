"""Okapi BM25, over plain terms and over weighted alternatives (structured queries)."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gri.clir.search.index import Index

# A concept is one query word: the numbers of the terms that stand for it, each with its
# probability. A query gives each concept its frequency.
Concept = tuple[tuple[int, float], ...]
Query = Mapping[Concept, float]

_BLOCK_POSTINGS = 1 << 18  # weighed at a time, so that the temporaries stay small
_SAMPLE_EVERY = 16  # documents, for a cheap floor under the top scores
_DENSE_SHARE = 1 / 8  # a term in more of the documents is added as a whole column


class Hits(NamedTuple):
    documents: np.ndarray  # numbers in the index, best first
    scores: np.ndarray


def plain(term: int) -> Concept:
    return ((term, 1.0),)


class BM25:
    def __init__(self, index: Index, k1: float = 1.2, b: float = 0.75, idf: str = "lucene") -> None:
        self.index, self.k1, self.b, self._idf = index, k1, b, idf
        relative_lengths = index.lengths / index.lengths.mean()
        self._damping = (k1 * (1 - b + b * relative_lengths)).astype(np.float32)
        self._dense: dict[int, np.ndarray] = {}

    def idf(self, frequency: np.ndarray | float) -> np.ndarray:
        """Lucene's is always positive; Robertson's is 0 for a term in half the documents."""
        odds = (len(self.index) - frequency + 0.5) / (frequency + 0.5)
        return np.log1p(odds) if self._idf == "lucene" else np.log(np.maximum(odds, 1))

    def document_frequency(self, concept: Concept) -> float:
        """That of a concept's terms, weighted by their probabilities."""
        expected = sum(p * self.index.document_frequency[term] for term, p in concept)
        return min(float(expected), len(self.index))

    def collection_frequency(self, concept: Concept) -> float:
        return float(sum(p * self.index.collection_frequency[term] for term, p in concept))

    def collection_score(self, query: Query) -> float:
        """The score of the whole collection, taken as one long document."""
        counts = np.array([self.collection_frequency(concept) for concept in query])
        weights = list(self._weights(query).values())
        damping = self.k1 * (1 - self.b + self.b * len(self.index))
        return float(np.dot(weights, counts * (self.k1 + 1) / (counts + damping)))

    def search(self, query: Query, depth: int = 1000) -> Hits:
        """The best documents that score above 0. Ties go to the greater id, as in trec_eval."""
        scores = self.scores(query)
        # The depth-th best of a sample is a floor for the true one, and far cheaper to find.
        sample = scores[::_SAMPLE_EVERY]
        floor = np.partition(sample, -depth)[-depth] if len(sample) > depth else 0
        found = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
        if len(found) > depth:
            found = found[scores[found] >= np.partition(scores[found], -depth)[-depth]]
        best = found[np.lexsort((self._id_order[found], scores[found]))[::-1][:depth]]
        return Hits(best, scores[best])

    def scores(self, query: Query) -> np.ndarray:
        """Every document's score."""
        weights = self._weights(query)
        simple = [concept for concept in query if concept == plain(concept[0][0])]
        rare = [c for c in simple if self.document_frequency(c) < _DENSE_SHARE * len(self.index)]
        columns = self._saturated[:, [concept[0][0] for concept in rare]]
        scores = columns @ np.array([weights.pop(concept) for concept in rare], np.float32)
        for concept in filter(weights.__contains__, simple):
            scores += np.float32(weights.pop(concept)) * self._dense_column(concept[0][0])
        for concept, weight in weights.items():
            documents, counts = self.expected_counts(concept)
            scores[documents] += weight * self._saturate(counts, documents)
        return scores

    def expected_counts(self, concept: Concept) -> tuple[np.ndarray, np.ndarray]:
        """The documents that hold any of a concept's terms, and Σ probability × count in each."""
        counts, postings = np.zeros(len(self.index)), self.index.counts
        for term, probability in concept:
            span = self.index.postings(term)
            counts[postings.indices[span]] += probability * postings.data[span]
        documents = np.flatnonzero(counts > 0)
        return documents, counts[documents]

    def _weights(self, query: Query) -> dict[Concept, np.ndarray]:
        return {c: count * self.idf(self.document_frequency(c)) for c, count in query.items()}

    def _saturate(self, counts: np.ndarray, documents: np.ndarray) -> np.ndarray:
        return counts * (self.k1 + 1) / (counts + self._damping[documents])

    def _dense_column(self, term: int) -> np.ndarray:
        """A common term's scores, which are added faster as a whole column than one by one."""
        if term not in self._dense:
            self._dense[term] = self._saturated[:, [term]].toarray()[:, 0]
        return self._dense[term]

    @cached_property
    def _saturated(self) -> sparse.csc_array:
        """Each posting's score but for the idf, so that a search is one sparse product."""
        counts = self.index.counts
        values = counts.data.astype(np.float32)
        for start in range(0, len(values), _BLOCK_POSTINGS):
            block = slice(start, start + _BLOCK_POSTINGS)
            values[block] = self._saturate(values[block], counts.indices[block])
        return sparse.csc_array((values, counts.indices, counts.indptr), counts.shape)

    @cached_property
    def _id_order(self) -> np.ndarray:
        names = self.index.documents
        return np.argsort(sorted(range(len(names)), key=names.__getitem__))
