"""The best documents for queries, without scoring those that cannot be among them."""

import numpy as np
from scipy import sparse

from gri.clir.search.engine.kernels import ID_BITS, NO_COLUMN, Postings, Scratch, search
from gri.clir.search.engine.plan import Plan

_COLUMN_SHARE = 1 / 16  # of the documents; a term in more is read faster as a whole column
_UNSEEN = -2  # in place of a column's row, until a query has the term
_COLUMN_TYPE = np.uint16
# Within this range, products of weights and probabilities neither vanish nor overflow in float32.
_LEAST, _MOST = 1e-12, 1e12


class MaxScore:
    """Threads may share one. `id_order` has each document's place among the sorted ids."""

    def __init__(
        self, counts: sparse.csc_array, damping: np.ndarray, k1: float, id_order: np.ndarray
    ) -> None:
        self._by_id = np.empty(len(id_order), np.uint32)
        self._by_id[id_order] = np.arange(len(id_order))
        starts, ends = counts.indptr[:-1].astype(np.int64), counts.indptr[1:].astype(np.int64)
        self._common = np.flatnonzero(ends - starts >= _COLUMN_SHARE * len(damping))
        self._rows = np.full(len(starts), NO_COLUMN)
        self._rows[self._common] = _UNSEEN
        columns = np.zeros((len(self._common), len(damping)), _COLUMN_TYPE)  # no memory until used
        stored = starts, ends, _read_only(counts.indices), _read_only(counts.data)
        self._postings = Postings(*stored, columns, damping, id_order.astype(np.uint32), k1)
        is_bounded = 0 <= k1 <= _MOST and damping.min() >= 0
        self._is_usable = is_bounded and counts.dtype.kind == "i" and counts.has_canonical_format

    def can_bound(self, plan: Plan) -> bool:
        """Whether each concept adds from 0 to its weight × (k1 + 1), as `search` assumes."""
        factors = np.concatenate([plan.weights, plan.probabilities])
        factors = factors[factors != 0]
        return (
            self._is_usable and _LEAST <= factors.min(initial=1) <= factors.max(initial=1) <= _MOST
        )

    def search(self, plan: Plan, depth: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each query's documents and scores, best first."""
        queries, documents = len(plan.first_concepts) - 1, len(self._by_id)
        owners = np.arange(queries).repeat(plan.first_concepts[1:] - plan.first_concepts[:-1])
        order = np.lexsort((-plan.weights, owners))
        keys = np.zeros((queries, min(depth, documents)), np.int64)
        search(
            self._postings, plan, Scratch.of(self._column_rows(plan.terms), order, documents), keys
        )
        keys.sort()
        keys = keys[:, ::-1]
        found = self._by_id.take(keys & (1 << ID_BITS) - 1).astype(np.intp)
        scores = (keys >> ID_BITS).astype(np.int32).view(np.float32)
        sizes = (scores > 0).sum(axis=1).tolist()
        return [(found[n, :size], scores[n, :size]) for n, size in enumerate(sizes)]

    def _column_rows(self, terms: np.ndarray) -> np.ndarray:
        """A row is published once it is whole. Two threads that fill it write the same values."""
        postings = self._postings
        for term in set(terms[self._rows[terms] == _UNSEEN].tolist()):
            span = slice(postings.starts[term], postings.ends[term])
            row = np.searchsorted(self._common, term % len(self._rows))
            if postings.counts[span].max() <= np.iinfo(_COLUMN_TYPE).max:
                postings.columns[row][postings.documents[span]] = postings.counts[span]
                self._rows[term] = row
            else:
                self._rows[term] = NO_COLUMN
        return self._rows[terms]


def _read_only(array: np.ndarray) -> np.ndarray:
    """A mapped array is so, and numba would compile again for the other kind."""
    view = array.view()
    view.flags.writeable = False
    return view
