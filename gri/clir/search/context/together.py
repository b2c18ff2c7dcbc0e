"""The collection's choice among a word's candidates, by how they occur with the other words'."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from gri.clir.search.bm25 import BM25, Concept
from gri.clir.search.index import Index

DOCUMENTS = 100  # the best for the whole query, which are all that are asked
SCORE_SCALE = 2.0  # a document's say falls by a factor of e for each so many points of BM25


def support(concepts: Sequence[tuple[Concept, float]], bm25: BM25, gain: float) -> list[np.ndarray]:
    """A factor, from 1 up, for each term of each concept. The concepts come with their weights.

    It grows with the chance that the term is in a document that fits the rest of the query. The
    term's own concept has no say, or a rare and wrong translation would vouch for itself.
    """
    index = bm25.index
    top = bm25.search(dict(concepts), DOCUMENTS).documents
    if len(concepts) < 2 or not len(top):
        return [np.ones(len(concept)) for concept, _ in concepts]
    relative_lengths = index.lengths[top] * len(index) / index.size
    damping = bm25.k1 * (1 - bm25.b + bm25.b * relative_lengths)
    counts, scores = [], []
    for concept, weight in concepts:
        terms, shares = zip(*concept, strict=True)
        counts.append(np.stack([_counts(index, term, top) for term in terms], axis=1))
        expected = counts[-1] @ shares
        saturated = expected * (bm25.k1 + 1) / np.where(expected > 0, expected + damping, 1)
        scores.append(weight * bm25.idf(bm25.document_frequency(concept)) * saturated)
    says = softmax((np.sum(scores, axis=0) - scores) / SCORE_SCALE, axis=1)
    factors = []
    for (concept, _), say, held in zip(concepts, says, counts, strict=True):
        frequencies = index.document_frequency[[term for term, _ in concept]]
        factors.append(1 + gain * (say @ (held > 0)) * np.log(len(index) / frequencies))
    return factors


def _counts(index: Index, term: int, documents: np.ndarray) -> np.ndarray:
    """Read from the postings, as `by_document` would copy the whole index."""
    span = index.postings(term)
    holders = index.counts.indices[span]
    places = holders.searchsorted(documents.astype(holders.dtype)).clip(max=len(holders) - 1)
    return index.counts.data[span][places] * (holders[places] == documents)
