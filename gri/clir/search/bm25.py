"""Okapi BM25, over plain terms and over weighted alternatives (structured queries)."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from itertools import accumulate, chain
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gri.clir.search.engine.plan import COMMON_TERM, GROUP, RARE_TERM, Plan
from gri.clir.search.index import Index
from gri.core.threads import in_threads, spans, thread_count

if TYPE_CHECKING:
    from gri.clir.search.engine.maxscore import MaxScore

# A concept is one query word: the numbers of the terms that stand for it, each with its
# probability. A query gives each concept its frequency.
Concept = tuple[tuple[int, float], ...]
Query = Mapping[Concept, float]

# Every document is scored until that has taken about as long as numba takes to load MaxScore.
_WORK_BEFORE_LOADING = 50_000_000  # postings and documents read
_WORK_OF_A_TERM = 2_000  # NumPy's calls for one term take as long as reading so many
_QUERIES_PER_JOB = 32  # at most; enough to share the cost of NumPy's calls
_COMMON_SHARE = 1 / 8  # of the documents; a term in so many is summed after the rarer ones


class Hits(NamedTuple):
    documents: np.ndarray  # numbers in the index, best first
    scores: np.ndarray


def plain(term: int) -> Concept:
    return ((term, 1.0),)


class BM25:
    def __init__(self, index: Index, k1: float = 1.2, b: float = 0.75, idf: str = "lucene") -> None:
        self.index, self.k1, self.b, self._idf = index, float(k1), float(b), idf
        relative_lengths = index.lengths / index.lengths.mean()
        self._damping = (k1 * (1 - b + b * relative_lengths)).astype(np.float32)
        self._work = 0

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
        weights = self._plan([query]).weights
        damping = self.k1 * (1 - self.b + self.b * len(self.index))
        return float(np.dot(weights, counts * (self.k1 + 1) / (counts + damping)))

    def search(self, query: Query, depth: int = 1000) -> Hits:
        """The best documents that score above 0. Ties go to the greater id, as in trec_eval."""
        if self._is_worth_loading([query]):
            return self._search_together([query], depth)[0]
        return self._search_exhaustively(query, depth)

    def search_all(self, queries: Sequence[Query], depth: int = 1000) -> list[Hits]:
        """`search` for each query, but faster, and on as many threads as BLAS may use."""
        if not queries or not self._is_worth_loading(queries):
            return [self._search_exhaustively(query, depth) for query in queries]
        size = min(_QUERIES_PER_JOB, ceil(len(queries) / thread_count()))
        jobs = [queries[span] for span in spans(len(queries), size)]
        return list(chain(*in_threads(partial(self._search_together, depth=depth), jobs)))

    def scores(self, query: Query) -> np.ndarray:
        """Every document's score."""
        scores, postings = np.zeros(len(self.index), np.float32), self.index.counts
        plan, concepts = self._plan([query]), list(query)
        for n in np.argsort(plan.kinds, kind="stable"):
            if plan.kinds[n] == GROUP:
                documents, counts = self.expected_counts(concepts[n])
            else:
                span = self.index.postings(concepts[n][0][0])
                documents, counts = postings.indices[span], postings.data[span].astype(np.float32)
            weight = plan.weights[n].astype(counts.dtype)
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

    def _search_together(self, queries: Sequence[Query], depth: int) -> list[Hits]:
        plan = self._plan(queries)
        if depth > 0 and self._maxscore.can_bound(plan):
            return [Hits(*found) for found in self._maxscore.search(plan, depth)]
        if len(queries) > 1:
            return [self.search(query, depth) for query in queries]
        return [self._search_exhaustively(queries[0], depth)]

    def _search_exhaustively(self, query: Query, depth: int) -> Hits:
        scores = self.scores(query)
        found = np.flatnonzero(scores > 0)
        if len(found) > depth:
            found = found[scores[found] >= np.partition(scores[found], -depth)[-depth]]
        best = found[np.lexsort((self._id_order[found], scores[found]))[::-1][:depth]]
        return Hits(best, scores[best])

    def _plan(self, queries: Sequence[Query]) -> Plan:
        concepts, total = list(chain(*queries)), len(self.index)
        options, sizes = list(chain(*concepts)), list(map(len, concepts))
        terms = np.array([term for term, _ in options], np.int64)
        probabilities = np.array([probability for _, probability in options], float)
        shares = probabilities * self.index.document_frequency[terms]
        owners = np.arange(len(concepts)).repeat(sizes)
        frequencies = np.minimum(np.bincount(owners, shares, len(concepts)), total)
        kinds = np.where(frequencies < _COMMON_SHARE * total, RARE_TERM, COMMON_TERM)
        kinds[[len(concept) != 1 or concept[0][1] != 1 for concept in concepts]] = GROUP
        counts = np.array([count for query in queries for count in query.values()], float)
        return Plan(
            first_concepts=np.array([0, *accumulate(map(len, queries))]),
            kinds=kinds,
            weights=counts * self.idf(frequencies),
            first_terms=np.array([0, *accumulate(sizes)]),
            terms=terms,
            probabilities=probabilities,
        )

    def _saturate(self, counts: np.ndarray, documents: np.ndarray) -> np.ndarray:
        return counts * (self.k1 + 1) / (counts + self._damping[documents])

    def _is_worth_loading(self, queries: Sequence[Query]) -> bool:
        """Count the work of scoring every document for these queries, and say if it is enough."""
        for concept in chain.from_iterable(queries):
            if self._work >= _WORK_BEFORE_LOADING:
                break
            postings = sum(self.index.document_frequency.item(term) for term, _ in concept)
            self._work += len(self.index) + postings + _WORK_OF_A_TERM * len(concept)
        return self._work >= _WORK_BEFORE_LOADING

    @cached_property
    def _maxscore(self) -> "MaxScore":
        from gri.clir.search.engine.maxscore import MaxScore

        return MaxScore(self.index.counts, self._damping, self.k1, self._id_order)

    @cached_property
    def _id_order(self) -> np.ndarray:
        names = self.index.documents
        return np.argsort(sorted(range(len(names)), key=names.__getitem__))
