"""The compiled loops of MaxScore (Turtle and Flood, 1995), a window of documents at a time.

`_shortlist` finds the documents that may reach the top, from float32 estimates of their scores.
`_rescore` then rounds as `BM25.scores` does, step for step, so that even ties are the same.

Bounds are not checked. No number that is read from the postings is used as an address unless it
lies in the window. Places are unsigned, which spares numba's test for counting from the end.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from gri.clir.search.engine.plan import GROUP, KINDS, Plan

NO_COLUMN = -1
ID_BITS = 32  # the lower half of a key

_WINDOW = 4096  # documents; their estimates, counts and damping fill a core's first cache
_SWEPT_PER_VISIT = 16  # documents that vector instructions handle in the time of one picked out
_FLAGS_PER_WORD = 8
_STRIDE = 16  # postings that a seek passes at a time: one cache line
# A score's level is its float32's leading bits. Levels order as scores do, under 1% apart.
_LEVEL_SHIFT = 16
_LEVELS = 1 << (31 - _LEVEL_SHIFT)
_LEVELS_IN_USE = 4096  # below the highest possible score: a factor of 2³²
# The floor is set on the guess that a part of the collection has at most twice its share of the
# top, and 16 documents more. By chance alone, that fails in under one search of a million.
_GUESSED_SHARE, _GUESSED_EXTRA = 2, 16
_ROUNDING = 4 * float(np.finfo(np.float32).eps)  # of estimate and score together, in each step
_FORMULA_STEPS = 8

_inner = njit(_nrt=False, error_model="numpy", forceinline=True, no_cpython_wrapper=True)


class Postings(NamedTuple):
    starts: np.ndarray  # [terms]
    ends: np.ndarray  # [terms]
    documents: np.ndarray  # ascending within a term
    counts: np.ndarray
    columns: np.ndarray  # [common terms, documents]: the same counts, with their zeros
    damping: np.ndarray  # [documents]
    id_order: np.ndarray  # [documents]: the place of each among the sorted ids
    k1: float


class Scratch(NamedTuple):
    """One thread's working memory."""

    rows: np.ndarray  # for each term of the plan, its row of `Postings.columns`, or NO_COLUMN
    cursors: np.ndarray  # and how far its postings have been read
    order: np.ndarray  # the plan's concepts, each query's by falling weight
    headroom: np.ndarray  # the most that a query's concepts can add, from each place in `order` on
    estimates: np.ndarray  # [window]
    expected: np.ndarray  # [window]: a group's counts; zeros between groups
    flags: np.ndarray  # [window]
    flag_words: np.ndarray  # the same memory
    tally: np.ndarray  # how many listed documents have each level
    found: np.ndarray  # the listed documents, ascending
    scores: np.ndarray
    score_bits: np.ndarray  # the same memory
    looked_up: np.ndarray
    keys: np.ndarray  # the same memory

    @classmethod
    def of(cls, rows: np.ndarray, order: np.ndarray, documents: int) -> "Scratch":
        room = documents + 1  # a document is written down before it is known to be kept
        flags, scores, looked_up = np.empty(_WINDOW, "u1"), np.empty(room, "f4"), np.empty(room)
        return cls(
            rows=rows,
            cursors=np.empty(len(rows), np.int64),
            order=order,
            headroom=np.empty(len(order) + 1),
            estimates=np.empty(_WINDOW, np.float32),
            expected=np.zeros(_WINDOW, np.float32),
            flags=flags,
            flag_words=flags.view(np.uint64),
            tally=np.empty(_LEVELS, np.int32),
            found=np.empty(room, np.uint32),
            scores=scores,
            score_bits=scores.view(np.uint32),
            looked_up=looked_up,
            keys=looked_up.view(np.int64),
        )


@njit(nogil=True, cache=True, _nrt=False, error_model="numpy")
def search(postings: Postings, plan: Plan, scratch: Scratch, best: np.ndarray) -> None:
    """Write the keys of each query's best documents into its row of `best`, in no order.

    A key is the bits of a score, then the place of the document's id. The rest of a row stays 0.
    """
    depth = best.shape[1]
    for query in range(len(best)):
        first, end = plan.first_concepts[query], plan.first_concepts[query + 1]
        scratch.headroom[end] = 0
        for step in range(end - 1, first - 1, -1):
            ceiling = plan.weights[scratch.order[step]] * (postings.k1 + 1)
            scratch.headroom[step] = scratch.headroom[step + 1] + ceiling
        for extra in (_GUESSED_EXTRA, depth):  # the second leaves nothing to the guess
            listed = _shortlist(postings, plan, first, end, depth, extra, scratch)
            if listed >= 0:
                break
        _rescore(postings, plan, first, end, listed, scratch)
        _select(scratch.keys[:listed], best[query])


@_inner
def _shortlist(
    postings: Postings, plan: Plan, first: int, end: int, depth: int, extra: int, scratch: Scratch
) -> int:
    """List the documents that may be among the best, and count them: -1 if the guess was wrong."""
    documents, headroom, tally = len(postings.damping), scratch.headroom, scratch.tally
    margin = _ROUNDING * (plan.first_terms[end] - plan.first_terms[first] + _FORMULA_STEPS)
    highest = int(np.float32(headroom[first] * (1 + margin)).view(np.uint32) >> _LEVEL_SHIFT)
    level = lowest = max(highest - _LEVELS_IN_USE, 0)
    tally[lowest:] = 0
    _rewind(postings, plan, first, end, scratch)
    listed = above = 0  # `above` of the listed documents have at least the floor's level
    floor = 0.0
    for start in range(0, documents, _WINDOW):
        size = min(_WINDOW, documents - start)
        scratch.estimates[:] = 0
        # Score the whole window, until few of its documents can still reach the floor.
        for step in range(first, end + 1):
            needed = floor - headroom[step] * (1 + margin)
            if needed > 0 or headroom[step] == 0:
                hopeful = _flag(needed, scratch)
                if hopeful * _SWEPT_PER_VISIT <= size or headroom[step] == 0:
                    break
            _sweep(postings, plan, scratch.order[step], start, size, scratch)
        kept = _list_flagged(start, listed, hopeful, scratch)
        # Look up the lighter concepts for those few alone.
        while kept > listed and headroom[step] > 0:
            _visit(postings, plan, scratch.order[step], listed, kept, scratch)
            step += 1
            kept = _keep(floor - headroom[step] * (1 + margin), listed, kept, scratch)
        for bits in scratch.score_bits[listed:kept]:
            own_level = (bits >> _LEVEL_SHIFT) % _LEVELS
            tally[own_level] += 1
            above += own_level >= level
        listed = kept
        rank = min(depth, _GUESSED_SHARE * depth * (start + size) // documents + extra)
        while above - tally[level] >= rank:
            above -= tally[level]
            level += 1
        if level > lowest:
            floor = np.uint32(level << _LEVEL_SHIFT).view(np.float32) * (1 - margin)
    return -1 if floor > 0 and above < depth else _keep(floor, 0, listed, scratch)


@_inner
def _rescore(
    postings: Postings, plan: Plan, first: int, end: int, listed: int, scratch: Scratch
) -> None:
    """Give each listed document its key."""
    found, scores, k1 = scratch.found[:listed], scratch.scores[:listed], postings.k1
    _rewind(postings, plan, first, end, scratch)
    scores[:] = 0
    for kind in KINDS:
        for concept in range(first, end):
            if plan.kinds[concept] != kind:
                continue
            _look_up(postings, plan, concept, found, scratch)
            weight = plan.weights[concept]
            for n in range(listed):
                count, damping = scratch.looked_up[n], postings.damping[found[n]]
                if kind == GROUP:
                    score = np.float32(scores[n] + weight * (count * (k1 + 1) / (count + damping)))
                else:
                    whole = np.float32(count)
                    saturated = whole * np.float32(k1 + 1) / (whole + damping)
                    score = scores[n] + np.float32(weight) * saturated
                scores[n] = score if count > 0 else scores[n]
    for n in range(listed):
        scratch.keys[n] = np.int64(scratch.score_bits[n]) << ID_BITS | postings.id_order[found[n]]


@_inner
def _select(keys: np.ndarray, best: np.ndarray) -> None:
    """Quickselect: copy as many of the greatest keys as `best` holds. No two keys are equal."""
    low, high = 0, len(keys)
    while low < len(best) < high:
        middle = (low + high) // 2
        pivot, greater = keys[middle], low
        keys[middle] = keys[high - 1]
        for n in range(np.uint64(low), np.uint64(high - 1)):
            key = keys[n]
            keys[n], keys[np.uint64(greater)] = keys[np.uint64(greater)], key
            greater += key > pivot
        keys[high - 1], keys[greater] = keys[greater], pivot
        low, high = (greater + 1, high) if greater < len(best) else (low, greater)
    for n in range(min(len(keys), len(best))):
        best[n] = keys[n]


@_inner
def _sweep(
    postings: Postings, plan: Plan, concept: int, start: int, size: int, scratch: Scratch
) -> None:
    """Add a concept to the estimate of every document in the window."""
    estimates, expected, damping = scratch.estimates, scratch.expected, postings.damping[start:]
    ceiling = np.float32(plan.weights[concept] * (postings.k1 + 1))
    first, end = plan.first_terms[concept], plan.first_terms[concept + 1]
    is_alone = end - first == 1  # and so needs no sum of counts
    for term in range(first, end):
        probability = np.float32(plan.probabilities[term])
        if scratch.rows[term] != NO_COLUMN:
            column = postings.columns[scratch.rows[term]][start:]
            for n in range(size):
                count = probability * np.float32(column[n])
                if is_alone:
                    estimates[n] += ceiling * _saturation(count, damping[n])
                else:
                    expected[n] += count
            continue
        last = postings.ends[plan.terms[term]]
        place = np.uint64(_seek(postings.documents, scratch.cursors[term], last, start))
        while place < np.uint64(last):
            offset = np.uint64(postings.documents[place] - start)
            if offset >= np.uint64(size):
                break
            count = probability * np.float32(postings.counts[place])
            if is_alone:
                estimates[offset] += ceiling * _saturation(count, damping[offset])
            else:
                expected[offset] += count
            place += np.uint64(1)
        scratch.cursors[term] = place
    if not is_alone:
        for n in range(size):
            estimates[n] += ceiling * _saturation(expected[n], damping[n])
            expected[n] = 0


@_inner
def _visit(
    postings: Postings, plan: Plan, concept: int, first: int, end: int, scratch: Scratch
) -> None:
    """Add a concept to the estimates of the listed documents from `first` to `end`."""
    found, scores = scratch.found[first:end], scratch.scores[first:end]
    _look_up(postings, plan, concept, found, scratch)
    ceiling = np.float32(plan.weights[concept] * (postings.k1 + 1))
    for n in range(len(found)):
        count = np.float32(scratch.looked_up[n])
        scores[n] += ceiling * _saturation(count, postings.damping[found[n]])


@_inner
def _look_up(
    postings: Postings, plan: Plan, concept: int, documents: np.ndarray, scratch: Scratch
) -> None:
    """Fill `looked_up` with a concept's Σ probability × count in some ascending documents."""
    expected = scratch.looked_up[: len(documents)]
    expected[:] = 0
    for term in range(plan.first_terms[concept], plan.first_terms[concept + 1]):
        probability = plan.probabilities[term]
        if scratch.rows[term] != NO_COLUMN:
            column = postings.columns[scratch.rows[term]]
            for n in range(len(documents)):
                expected[n] += probability * column[documents[n]]
            continue
        # Each of the two lists leaps to where the other stands.
        place, last, n = scratch.cursors[term], postings.ends[plan.terms[term]], 0
        while n < len(documents):
            place = _seek(postings.documents, place, last, documents[n])
            if place >= last:
                break
            if postings.documents[place] == documents[n]:
                expected[n] += probability * postings.counts[place]
            n = _seek(documents, n + 1, len(documents), postings.documents[place])
        scratch.cursors[term] = place


@_inner
def _seek(ascending: np.ndarray, place: int, end: int, wanted: int) -> int:
    """The first place from here whose value is at least `wanted`, or `end`."""
    while place + _STRIDE < end and ascending[np.uint64(place + _STRIDE)] < wanted:
        place += _STRIDE
    while place < end and ascending[np.uint64(place)] < wanted:
        place += 1
    return place


@_inner
def _saturation(count: np.float32, damping: np.float32) -> np.float32:
    return count / (count + damping) if count > 0 else np.float32(0)


@_inner
def _flag(needed: float, scratch: Scratch) -> int:
    """Flag and count the window's estimates above `needed`, and above 0."""
    least, count = np.float32(max(needed, 0.0)), np.int32(0)
    for n in range(_WINDOW):
        is_hopeful = scratch.estimates[n] > least
        scratch.flags[n] = is_hopeful
        count = np.int32(count + is_hopeful)
    return int(count)


@_inner
def _list_flagged(start: int, end: int, flagged: int, scratch: Scratch) -> int:
    """Add the flagged documents to the list, and return its new end."""
    for word in range(_WINDOW // _FLAGS_PER_WORD if flagged else 0):
        if scratch.flag_words[word]:
            for n in range(word * _FLAGS_PER_WORD, (word + 1) * _FLAGS_PER_WORD):
                scratch.found[np.uint64(end)] = start + n
                scratch.scores[np.uint64(end)] = scratch.estimates[np.uint64(n)]
                end += scratch.flags[np.uint64(n)]
    return end


@_inner
def _keep(needed: float, first: int, end: int, scratch: Scratch) -> int:
    """Drop the listed documents from `first` on that are below `needed`. Return the new end."""
    kept = first
    for n in range(np.uint64(first), np.uint64(end)):
        score = scratch.scores[n]
        scratch.found[np.uint64(kept)], scratch.scores[np.uint64(kept)] = scratch.found[n], score
        kept += score >= needed
    return kept


@_inner
def _rewind(postings: Postings, plan: Plan, first: int, end: int, scratch: Scratch) -> None:
    for term in range(plan.first_terms[first], plan.first_terms[end]):
        scratch.cursors[term] = postings.starts[plan.terms[term]]
