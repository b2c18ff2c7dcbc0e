"""Searching and scoring the target's words by how a transliterator reads a source word."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from gri.induction.transliteration.letters import (
    CHUNK_CODES,
    LONGEST_CHUNK,
    LONGEST_WORD,
    SYMBOLS,
    LetterTrigrams,
    chunk_numbers,
    encode,
    romanize,
)
from gri.induction.transliteration.transliterator import Readings

BEAM = 64  # beginnings of target words that stay in the search
LEAST_CHANCE = 5e-4  # of a reading of one letter that the search tries
WIDTH = 1e-5  # nor does it follow one that is this much less likely than the best
FLOOR = 1e-30
FREQUENCY_WEIGHT = 0.7  # a word of rank r is taken to be r^-0.7 times as likely


class Spellings:
    """The target's words, romanised, in a trie."""

    def __init__(self, words: Sequence[str]) -> None:
        self.romanized = [romanize(word) for word in words]
        self.codes, self.lengths = encode(self.romanized)
        self.language = LetterTrigrams(self.codes, self.lengths)
        self.prefixes = self.language.prefixes(self.codes)
        self.children, self.word_at = _trie(self.codes, self.lengths)

    def search(self, readings: Readings, chunks: Sequence[str], k: int) -> np.ndarray:
        """The rows (n, k) of the words likeliest to be spelt so; -1 where there are few."""
        trie = self.children, self.word_at
        return _search(readings.starts, readings.chances, *encode(chunks), *trie, k)

    def score(self, readings: Readings, chunks: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """`_score` for each word's candidates `rows` (n, k)."""
        spelt = self.codes, self.lengths, self.prefixes
        return _score(readings.starts, readings.chances, _columns(chunks), rows, *spelt)

    def score_new(
        self, readings: Readings, chunks: Sequence[str], romanized: Sequence[str]
    ) -> np.ndarray:
        """The same (n, 3) for one spelling of each word, which need not be a target word."""
        codes, lengths = encode(romanized)
        rows, spelt = (
            np.arange(len(codes))[:, None],
            (codes, lengths, self.language.prefixes(codes)),
        )
        return _score(readings.starts, readings.chances, _columns(chunks), rows, *spelt)[:, 0]


def _columns(chunks: Sequence[str]) -> np.ndarray:
    columns = np.full(CHUNK_CODES, -1, dtype=np.int32)
    columns[chunk_numbers(chunks)] = np.arange(len(chunks))
    return columns


@njit(cache=True)
def _trie(codes: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's child by letter (0 for none), and the first word that ends there (or -1)."""
    children = np.zeros((lengths.sum() + 1, SYMBOLS), dtype=np.int32)
    word_at, nodes = np.full(len(children), -1, dtype=np.int32), 1
    for word in range(len(codes)):
        node = 0
        for letter in codes[word, : lengths[word]]:
            if not children[node, letter]:
                children[node, letter] = nodes
                nodes += 1
            node = children[node, letter]
        if node and word_at[node] < 0:
            word_at[node] = word
    return children[:nodes].copy(), word_at[:nodes].copy()


@njit(cache=True, nogil=True)
def _search(
    starts: np.ndarray,
    chances: np.ndarray,
    chunks: np.ndarray,
    sizes: np.ndarray,
    children: np.ndarray,
    word_at: np.ndarray,
    k: int,
) -> np.ndarray:
    found = np.full((len(starts) - 1, k), -1)
    totals, reached = np.zeros(len(children)), np.zeros(BEAM * len(chunks), dtype=np.int64)
    nodes, masses, best = np.zeros(BEAM, dtype=np.int64), np.zeros(BEAM), np.zeros(k)
    for word in range(len(found)):
        masses[:] = best[:] = 0
        nodes[0], masses[0] = 0, 1
        for letter in range(starts[word], starts[word + 1]):
            count = _extend(
                nodes, masses, chances[letter], chunks, sizes, children, totals, reached
            )
            masses[:] = 0
            for node in reached[:count]:
                if letter + 1 < starts[word + 1]:
                    _insert(masses, nodes, totals[node], node)
                elif word_at[node] >= 0:
                    prior = (word_at[node] + 100.0) ** -FREQUENCY_WEIGHT
                    _insert(best, found[word], totals[node] * prior, word_at[node])
                totals[node] = 0
    return found


@njit(cache=True, nogil=True, inline="always")
def _insert(values: np.ndarray, items: np.ndarray, value: float, item: int) -> None:
    """Keep the highest values, in order."""
    at = len(values) - 1
    if value > values[at]:
        while at and values[at - 1] < value:
            values[at], items[at] = values[at - 1], items[at - 1]
            at -= 1
        values[at], items[at] = value, item


@njit(cache=True, nogil=True)
def _extend(
    nodes: np.ndarray,
    masses: np.ndarray,
    chances: np.ndarray,
    chunks: np.ndarray,
    sizes: np.ndarray,
    children: np.ndarray,
    totals: np.ndarray,
    reached: np.ndarray,
) -> int:
    """Read one more letter. Lists the nodes `reached`, sums their `totals`, and counts them."""
    count = 0
    for chunk in range(len(chances)):
        if chances[chunk] < LEAST_CHANCE:
            continue
        for at in range(len(nodes)):
            if masses[at] * chances[chunk] <= WIDTH * masses[0]:
                break
            node = nodes[at]
            for n in range(sizes[chunk]):
                node = children[node, chunks[chunk, n]]
                if not node:
                    break
            if node or not (sizes[chunk] or nodes[at]):
                if not totals[node]:
                    reached[count] = node
                    count += 1
                totals[node] += masses[at] * chances[chunk]
    return count


@njit(cache=True, nogil=True)
def _score(
    starts: np.ndarray,
    chances: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    lengths: np.ndarray,
    prefixes: np.ndarray,
) -> np.ndarray:
    """Three scores (n, k, 3) of each candidate, summed over all alignments.

    They are log P(candidate | word); that less log P(candidate); and the most that the second is
    for any beginnings of the two, which is high when only their endings differ.
    """
    scores = np.zeros((*rows.shape, 3), dtype=np.float32)
    column = np.zeros((LONGEST_CHUNK * (LONGEST_WORD + 1) + 1, LONGEST_CHUNK + 1), dtype=np.int32)
    mass, most = np.zeros(len(column)), np.zeros(len(column))
    for word, place in np.ndindex(rows.shape):
        row = rows[word, place]
        length = lengths[row]
        for end in range(length + 1):
            for n in range(min(LONGEST_CHUNK, end) + 1):
                number = 0
                for j in range(end - n, end):
                    number = number * SYMBOLS + codes[row, j] + 1
                column[end, n] = columns[number]
            mass[end], most[end] = end == 0, FLOOR
        for letter in range(starts[word], starts[word + 1]):
            for end in range(length, -1, -1):
                total = 0.0
                for n in range(min(LONGEST_CHUNK, end) + 1):
                    if column[end, n] >= 0:
                        total += mass[end - n] * chances[letter, column[end, n]]
                mass[end], most[end] = total, max(most[end], total)
        whole, stem = np.log(mass[length] + FLOOR), 0.0
        for end in range(1, length + 1):
            stem = max(stem, np.log(most[end]) - prefixes[row, end - 1])
        scores[word, place, 0], scores[word, place, 2] = whole, stem
        scores[word, place, 1] = whole - prefixes[row, length]
    return scores
