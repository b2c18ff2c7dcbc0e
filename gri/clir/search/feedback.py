"""Pseudo-relevance feedback: the paper's, and RM3."""

import numpy as np
from scipy.special import softmax

from gri.clir.search.bm25 import Concept, Hits, Query, plain
from gri.clir.search.index import Index

# The paper's query frequencies: a factor for a term that is already there, a value for a new one.
BOOST = 1.5
NEW_TERM_FREQUENCY = 0.5
# In place of a stop list, RM3 takes no term that a greater share of the documents hold.
COMMONEST = 0.1
# A document's weight in RM3 falls by a factor of e for each so many points of BM25 below the best.
SCORE_SCALE = 2.0


def selection_weights(r: np.ndarray, n: np.ndarray, top: int, total: int) -> np.ndarray:
    """r × the Robertson-Spärck Jones weight of terms in r of `top` documents and n of `total`."""
    odds = (r + 0.5) * (total - top - n + r + 0.5) / ((n - r + 0.5) * (top - r + 0.5))
    return r * np.log(odds)


def expand(query: Query, top: np.ndarray, index: Index, size: int = 30) -> dict[Concept, float]:
    """The query with the best `size` terms of the `top` documents boosted or added."""
    terms, r = np.unique(index.by_document[top].indices, return_counts=True)
    weights = selection_weights(r, index.document_frequency[terms], len(top), len(index))
    chosen = terms[np.argsort(-weights, kind="stable")[:size]].tolist()
    expanded = dict(query)
    # In a structured query, a word is "already there" through its most probable translation.
    leaders = {concept: max(concept, key=lambda option: option[1])[0] for concept in query}
    for concept, leader in leaders.items():
        if leader in chosen:
            expanded[concept] *= BOOST
    for term in chosen:
        if term not in leaders.values():
            expanded[plain(term)] = NEW_TERM_FREQUENCY
    return expanded


def relevance_model(
    query: Query, top: Hits, index: Index, size: int = 30, weight: float = 0.5
) -> dict[Concept, float]:
    """RM3: the query, mixed with the likeliest `size` terms of the `top` documents.

    P(term) is Σ P(term | document) P(document | query). It gets `weight` of the query's length.
    """
    rows = index.by_document[top.documents]
    posterior = softmax(top.scores.astype(float) / SCORE_SCALE) / index.lengths[top.documents]
    terms, place = np.unique(rows.indices, return_inverse=True)
    model = np.bincount(place, rows.data * np.repeat(posterior, np.diff(rows.indptr)))
    # In a small collection, a term of the top documents alone must not count as common.
    model[index.document_frequency[terms] > max(COMMONEST * len(index), len(top.documents))] = 0
    chosen = np.argsort(-model, kind="stable")[: min(size, np.count_nonzero(model))]
    if not len(chosen):
        return dict(query)
    added = weight * sum(query.values()) * model[chosen] / model[chosen].sum()
    mixed = {concept: (1 - weight) * frequency for concept, frequency in query.items()}
    for term, frequency in zip(terms[chosen].tolist(), added.tolist(), strict=True):
        mixed[plain(term)] = mixed.get(plain(term), 0) + frequency
    return mixed
