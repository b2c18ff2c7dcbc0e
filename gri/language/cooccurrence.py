"""Counting each word's neighbours in a corpus, and how often it has a capital."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import regex
from numba import njit

from gri.core.cache import cached
from gri.core.files import Files
from gri.core.threads import in_threads
from gri.data.corpus import Corpus
from gri.data.corpus_files import corpus_blocks
from gri.data.counts import FORMAT_VERSION, Cooccurrence
from gri.data.tally import BOUNDARY
from gri.data.vocabulary import Vocabulary

WINDOW = 5  # words on each side; 2 and 12 translate no better
NEIGHBORS = 60_000  # only the most frequent words count as neighbours, so that a row fits 16 bits
OCCURRENCES = 2000  # of one word, evenly spread; so that its sums fit 16 bits too
ALL_OCCURRENCES = 30_000_000  # of all words, which keeps the table near 500 MB for any corpus
CASED_BLOCK, CASED_BLOCKS = 1 << 20, 200  # characters that are read for capitals

# After a small letter or a comma, a capital does not begin a sentence.
_CAPITALIZED = regex.compile(r"\p{Lu}(?<=[\p{Ll},] .)[\p{L}\p{M}]*+")


def cooccurrence_of(
    corpus: Corpus, path: Files, encoding: str | None, text_field: str | None
) -> Cooccurrence:
    """`corpus` was read from `path`. The cache keeps the result."""
    rules = corpus.vocabulary.normalizer

    def build(folder: Path) -> None:
        ids = np.asarray(np.memmap(corpus.folder / "ids.bin", dtype=np.int32, mode="r"))
        blocks = corpus_blocks(path, encoding, CASED_BLOCK, text_field, rules.lang)
        jobs: list[Callable[[], Any]] = [
            partial(count_neighbors, ids, corpus.counts),
            partial(capital_shares, blocks, corpus),
        ]
        (starts, neighbors, closeness), capitals = in_threads(lambda job: job(), jobs)
        Cooccurrence(starts, neighbors, closeness, capitals).save(folder)

    return Cooccurrence.open(cached("usage", [FORMAT_VERSION, corpus.folder.name], build))


def count_neighbors(
    ids: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`Cooccurrence`'s sparse matrix. `counts` are those of the words in `ids`."""
    most = OCCURRENCES
    while most > 1 and counts.clip(max=most).sum() > ALL_OCCURRENCES:
        most //= 2
    firsts = np.append(0, counts.clip(max=most).cumsum())
    return _neighbors_at(ids, _places(ids, counts, firsts), firsts)


def capital_shares(blocks: Iterable[str], corpus: Corpus) -> np.ndarray:
    """Of a long text only the beginning is read, and a word's count there is estimated."""
    found, spaces, blocks = Counter[str](), 0, iter(blocks)
    for block in islice(blocks, CASED_BLOCKS):
        found.update(_CAPITALIZED.findall(block))
        spaces += block.count(" ")
    part_read = 1 if next(blocks, None) is None else min(1, (spaces + 1) / corpus.tokens)
    shares = _by_row(found, corpus.vocabulary) / (part_read * corpus.counts.clip(1))
    return shares.clip(max=1).astype(np.float32)


def _by_row(found: Counter[str], vocabulary: Vocabulary) -> np.ndarray:
    counts = np.zeros(len(vocabulary))
    for word, count in found.items():
        if (row := vocabulary.find(word)) is not None:
            counts[row] += count
    return counts


@njit(cache=True, nogil=True, boundscheck=True)
def _places(ids: np.ndarray, counts: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Where the chosen occurrences are, word by word."""
    places, met = np.zeros(firsts[-1], np.int64), np.zeros(len(counts), np.int64)
    for place, word in enumerate(ids):
        if word != BOUNDARY and met[word] < counts[word]:
            room = firsts[word + 1] - firsts[word]
            places[firsts[word] + met[word] * room // counts[word]] = place
            met[word] += 1
    return places


@njit(cache=True, nogil=True)
def _neighbors_at(
    ids: np.ndarray, places: np.ndarray, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nth word occurs at `places[firsts[n] : firsts[n + 1]]`."""
    most = 2 * WINDOW * len(places)
    neighbors, closeness = np.empty(most, np.uint16), np.empty(most, np.uint16)
    starts, sums = np.zeros(len(firsts), np.int64), np.zeros(NEIGHBORS, np.uint16)
    end = 0
    for word in range(len(firsts) - 1):
        for place in places[firsts[word] : firsts[word + 1]]:
            first, last = max(place - WINDOW, 0), min(place + WINDOW, len(ids) - 1)
            for step, stop in ((-1, first - 1), (1, last + 1)):
                for at in range(place + step, stop, step):
                    other = ids[at]
                    if other == BOUNDARY:
                        break
                    if other < NEIGHBORS:
                        if sums[other] == 0:
                            neighbors[end] = other
                            end += 1
                        sums[other] += WINDOW + 1 - abs(at - place)
        for entry in range(starts[word], end):
            closeness[entry] = sums[neighbors[entry]]
            sums[neighbors[entry]] = 0
        starts[word + 1] = end
    return starts, neighbors[:end], closeness[:end]
