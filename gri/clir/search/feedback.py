"""The paper's pseudo-relevance feedback."""

import numpy as np

from gri.clir.search.bm25 import Concept, Query, plain
from gri.clir.search.index import Index

# The paper's query frequencies: a factor for a term that is already there, a value for a new one.
BOOST = 1.5
NEW_TERM_FREQUENCY = 0.5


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
