"""Predictors that guess which documents are relevant, and score the ranking against the guess."""

import numpy as np
from scipy.special import softmax

from gri.clir.search.bm25 import BM25, Hits, Query, plain

CUTOFF = 10  # a hit is a relevant document at this rank or above

_RIVAL = 4  # the lead is over the fifth document: the second is often a near copy of the first
_SEED_SCALE = 4.0  # points of BM25 that make a document e times as likely to be on the subject
_CLUSTER = 4  # documents: one, and its three nearest
_DOCUMENT_TERMS = 30  # that stand for a document in the search for its nearest


def lead(scores: np.ndarray) -> float:
    """How far the best document is ahead, on a logarithmic scale."""
    return float(np.log1p(scores[0] - (scores[_RIVAL] if len(scores) > _RIVAL else 0)))


def reciprocal_rank(evidence: Hits, delivered: Hits) -> float:
    """The expected one, if one document is relevant and BM25 scores are its log odds."""
    chances = softmax(evidence.scores.astype(float))
    return float(chances @ (1 / _ranks(evidence.documents, delivered)))


def cluster_precision(bm25: BM25, evidence: Hits, delivered: Hits) -> float:
    """The expected average precision, if a top document and its nearest are the relevant ones."""
    seeds = [_as_query(bm25, document) for document in evidence.documents[:CUTOFF]]
    precisions = []
    for cluster in bm25.search_all(seeds, _CLUSTER):
        ranks = np.sort(_ranks(cluster.documents, delivered))
        precisions.append((np.arange(1, len(ranks) + 1) / ranks).sum() / _CLUSTER)
    return float(softmax(evidence.scores[:CUTOFF].astype(float) / _SEED_SCALE) @ precisions)


def _ranks(documents: np.ndarray, delivered: Hits) -> np.ndarray:
    """From 1, and infinite for a document that was not delivered."""
    ranks = np.full(len(documents), np.inf)
    _, ours, theirs = np.intersect1d(documents, delivered.documents, return_indices=True)
    ranks[ours] = theirs + 1
    return ranks


def _as_query(bm25: BM25, document: int) -> Query:
    rows = bm25.index.by_document
    span = slice(rows.indptr[document], rows.indptr[document + 1])
    terms, weights = rows.indices[span], np.log1p(rows.data[span])
    telling = weights * bm25.idf(bm25.index.document_frequency[terms])
    kept = np.argsort(-telling, kind="stable")[:_DOCUMENT_TERMS]
    return dict(zip(map(plain, terms[kept].tolist()), weights[kept].tolist(), strict=True))
