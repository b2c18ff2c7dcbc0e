"""Counting the sequences of words that recur in a corpus, and finding its fixed phrases.

The encoded corpus has neither punctuation nor its rarest words, so a sequence may span either.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from numba import njit

from gri.core.cache import cached
from gri.data.corpus import Corpus
from gri.data.counts import (
    FORMAT_VERSION,
    FUNCTION_SHARE,
    LONGEST_SEQUENCE,
    ROW_BITS,
    Collocations,
    Sequences,
)
from gri.data.tally import BOUNDARY

STRETCHES, STRETCH = 1000, 50_000  # a longer corpus is sampled, which bounds time and memory
LEAST_COUNT = 2  # a sequence that was seen once may be an accident
MOST_SEQUENCES = 1_000_000  # of one length, the commonest; they take 12 MB

FIXED_COUNT = 5  # occurrences at least
FIXED_COHESION = 2  # nats: its parts meet 7 times as often as chance would have it
FRAGMENT_SHARE = 0.9  # a sequence that this often has the same word beside it is part of a phrase
MOST_FIXED = 100_000


@dataclass(frozen=True)
class _Occurrences:
    """Of the sequences of one length. The nth begins at `places[firsts[n] : firsts[n + 1]]`."""

    length: int
    nodes: np.ndarray
    keys: np.ndarray
    places: np.ndarray
    firsts: np.ndarray


def collocations_of(corpus: Corpus) -> Collocations:
    """The cache keeps the result."""

    def build(folder: Path) -> None:
        stretches = min(STRETCHES, len(corpus) // STRETCH + 1)
        starts = np.arange(stretches) * max(STRETCH, len(corpus) // STRETCHES)
        ids = corpus.read(starts, STRETCH)
        find_collocations(ids, corpus.counts, corpus.vocabulary.words).save(folder)

    settings = [FORMAT_VERSION, corpus.folder.name, MOST_FIXED]
    return Collocations.open(cached("collocations", settings, build))


def find_collocations(ids: np.ndarray, counts: np.ndarray, words: Sequence[str]) -> Collocations:
    """`ids` end in a boundary. If they are a sample, `counts` are those of the whole corpus."""
    levels = list(_recurring(ids, len(counts)))
    scale = counts.sum() / np.count_nonzero(ids != BOUNDARY)
    seen = np.concatenate([np.diff(level.firsts) for level in levels])
    all_counts = np.append(counts, np.rint(scale * seen)).clip(max=np.iinfo(np.int32).max)
    keys = np.concatenate([level.keys for level in levels])
    sequences = Sequences(keys, all_counts.astype(np.int32))

    fixed = _fixed(sequences, len(counts) + np.flatnonzero(seen >= FIXED_COUNT), words)
    return Collocations(sequences, fixed, sequences.cohesion(fixed))


def _fixed(sequences: Sequences, nodes: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """The most salient of these sequences. Mutual information alone would prefer the rarest."""
    rows, cohesion = sequences.rows(nodes), sequences.cohesion(nodes)
    is_number = np.array([*(word[:1].isdigit() for word in words), False])
    is_phrase = (cohesion >= FIXED_COHESION) & ~is_number[rows].any(axis=1)
    places = np.flatnonzero(is_phrase & ~_are_fragments(sequences, nodes, rows))
    salience = cohesion[places] + np.log(sequences.counts[nodes[places]])
    best = places[(-salience).argsort(kind="stable")]
    kept = (place for place in best if not _stutters(rows[place].tolist(), words))
    return nodes[sorted(islice(kept, MOST_FIXED))]


def _are_fragments(sequences: Sequences, nodes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Whether one content word is nearly always beside each, as with `states of america`."""
    counts, lengths = sequences.counts, (rows >= 0).sum(axis=1)
    is_content = counts[: sequences.words] <= FUNCTION_SHARE * counts[: sequences.words].sum()
    longer = np.zeros_like(counts)
    for length in range(3, LONGEST_SEQUENCE + 1):
        lines, theirs = rows[lengths == length, -length:], counts[nodes[lengths == length]]
        for beside, part in (lines[:, 0], lines[:, 1:]), (lines[:, -1], lines[:, :-1]):
            chosen = is_content[beside]
            np.maximum.at(longer, sequences.find(part[chosen]), theirs[chosen])
    return longer[nodes] >= FRAGMENT_SHARE * counts[nodes]


def _stutters(rows: list[int], words: Sequence[str]) -> bool:
    """The encoded corpus lists a compound's rare parts after it, as in `de-jure jure`."""
    spelt = (words[row] for row in rows if row >= 0)
    return any(word in before.split("-") for before, word in pairwise(spelt))


def _recurring(ids: np.ndarray, words: int) -> Iterator[_Occurrences]:
    """Length by length, as a sequence recurs only if its beginning does."""
    places = np.arange(len(ids), dtype=np.int32)
    _, nodes, places, firsts = _by_word_at(ids, places, np.array([0, len(ids)]), 0, words)
    next_node = words
    for length in range(2, LONGEST_SEQUENCE + 1):
        parents, rows, places, firsts = _by_word_at(ids, places, firsts, length - 1, words)
        counts = np.diff(firsts)
        if len(counts) > MOST_SEQUENCES:
            kept = counts > np.partition(counts, -MOST_SEQUENCES - 1)[-MOST_SEQUENCES - 1]
            parents, rows, places = parents[kept], rows[kept], places[kept.repeat(counts)]
            firsts = np.append(0, counts[kept].cumsum())
        keys = nodes[parents].astype(np.int64) << ROW_BITS | rows
        nodes = np.arange(next_node, next_node + len(keys), dtype=np.int32)
        next_node += len(keys)
        yield _Occurrences(length, nodes, keys, places, firsts)


@njit(cache=True, nogil=True, boundscheck=True)
def _by_word_at(
    ids: np.ndarray, places: np.ndarray, firsts: np.ndarray, offset: int, words: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Divide each group of places by the word `offset` further on, and keep the parts that recur.

    It gives each part's group and word, in ascending order, and the parts' places and firsts.
    """
    most = len(places) // LEAST_COUNT
    groups, rows = np.empty(most, np.int32), np.empty(most, np.int32)
    new_places, new_firsts = np.empty_like(places), np.zeros(most + 1, np.int64)
    counts, slots, parts = np.zeros(words, np.int64), np.zeros(words, np.int64), 0
    for group in range(len(firsts) - 1):
        members = places[firsts[group] : firsts[group + 1]]
        following, first_part = ids[offset:][members], parts
        for word in following:
            if word != BOUNDARY:
                counts[word] += 1
                if counts[word] == LEAST_COUNT:
                    groups[parts], rows[parts] = group, word
                    parts += 1
        if parts - first_part > 1:
            rows[first_part:parts].sort()
        for part in range(first_part, parts):
            slots[rows[part]] = new_firsts[part]
            new_firsts[part + 1] = new_firsts[part] + counts[rows[part]]
        for at, word in enumerate(following):
            if word != BOUNDARY and counts[word] >= LEAST_COUNT:
                new_places[slots[word]] = members[at]
                slots[word] += 1
        for word in following:
            counts[word] = 0
    return groups[:parts], rows[:parts], new_places[: new_firsts[parts]], new_firsts[: parts + 1]
