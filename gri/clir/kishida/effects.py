"""Another score for x: what a word's translation does in the search, not how it is spelt."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from gri.clir.search.bm25 import Query
from gri.clir.search.searcher import Searcher

_TOP = 10  # documents of the reference's own search, which show what its words are worth


class EffectScorer:
    """It reads no judgments."""

    def __init__(self, searcher: Searcher) -> None:
        # Only the queries are wanted of it, so it ranks as little as it can.
        ranking = searcher.ranking.model_copy(update={"feedback": False, "depth": _TOP})
        self._searcher = Searcher(searcher.index, ranking)

    def rescore(
        self, rows: list[dict[str, object]], reference: str, translated: Query
    ) -> list[dict[str, object]]:
        """`Scorer.score_topic`'s rows, with another `automatic` and with a `weight`.

        A word scores the cosine between its BM25 scores over the documents and those of the most
        similar translated word. It weighs its idf, times the root of what it adds to the top ten.
        """
        searcher = self._searcher
        top = searcher.search(reference).hits.documents
        ours = self._scores(searcher.search(str(row["reference"])).query for row in rows)
        theirs = self._scores({concept: 1.0} for concept in translated)
        cosines = cosine_similarity(ours, theirs) if translated else np.zeros((len(rows), 1))
        names = [self._terms[max(concept, key=lambda c: c[1])[0]] for concept in translated]
        rescored = []
        for row, similar, part in zip(rows, cosines, ours[:, top].sum(1), strict=True):
            best = round(float(similar.max()), 4)
            rescored.append(
                row
                | {
                    "translation": names[similar.argmax()] if best else "",
                    "automatic": best,
                    "weight": row["idf"] * np.sqrt(part),
                }
            )
        return rescored

    def _scores(self, queries: Iterable[Query]) -> sparse.csr_array:
        rows = [sparse.csr_array(self._searcher.bm25.scores(query)[None]) for query in queries]
        return sparse.vstack(rows or [sparse.csr_array((0, len(self._searcher.index)))], "csr")

    @cached_property
    def _terms(self) -> list[str]:
        return list(self._searcher.index.terms)
