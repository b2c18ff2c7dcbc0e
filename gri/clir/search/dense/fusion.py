"""One ranking from BM25's scores and a dense retriever's cosines."""

from collections.abc import Iterable, Sequence

import numpy as np

from gri.clir.search.bm25 import Hits
from gri.clir.search.dense.retriever import DenseRetriever
from gri.clir.search.index import Index
from gri.core.errors import InputError


class Fusion:
    """The retriever has `weight` of the say, from 0 to 1."""

    def __init__(
        self,
        retriever: DenseRetriever,
        index: Index,
        documents: Iterable[tuple[str, str]],
        weight: float,
    ) -> None:
        texts = dict(documents)
        if missing := next((name for name in index.documents if name not in texts), None):
            raise InputError(f"dense= reads every text of the index, and docs= has no {missing}")
        self._retriever, self._weight = retriever, weight
        self._vectors = retriever.documents([texts[name] for name in index.documents])

    def search_all(
        self, texts: Sequence[str], lexical: Iterable[np.ndarray], depth: int
    ) -> list[Hits]:
        """`lexical` has every document's BM25 score for each text. An empty text finds nothing."""
        found = []
        for text, vector, bm25 in zip(texts, self._retriever.queries(texts), lexical, strict=True):
            scores = fuse(bm25, self._vectors @ vector, self._weight)
            size = min(depth, len(scores)) if text.strip() else 0
            best = np.argpartition(-scores, size - 1)[:size]
            best = best[np.argsort(-scores[best], kind="stable")]
            found.append(Hits(best, scores[best]))
        return found


def fuse(lexical: np.ndarray, cosines: np.ndarray, weight: float) -> np.ndarray:
    """The weighted mean of the two, each in standard deviations from the collection's mean.

    >>> fuse(np.array([0.0, 8.0]), np.array([0.5, 0.3]), weight=0.25)
    array([-0.5,  0.5])
    """
    return (1 - weight) * _standardized(lexical) + weight * _standardized(cosines)


def _standardized(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() or 1)
