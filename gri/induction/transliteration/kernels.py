"""The two loops of spelling, which `spelling.py` runs as they are or compiled by numba.

`experiments/induction_kernels.py` times both ways.
"""

from typing import NamedTuple

import numpy as np

from gri.induction.transliteration.letters import LONGEST_CHUNK, LONGEST_WORD, SYMBOLS

FLOOR = 1e-30  # stands for a probability of 0, which has no logarithm


class Beam(NamedTuple):
    """`SimilarSpellings` explains each number."""

    size: int
    least_reading: float
    least_ratio: float
    frequency_power: float
    rank_offset: float


def search(
    starts: np.ndarray,
    probabilities: np.ndarray,
    chunks: np.ndarray,
    sizes: np.ndarray,
    children: np.ndarray,
    word_at: np.ndarray,
    k: int,
    beam: Beam,
) -> np.ndarray:
    """The rows (n, k) of the likeliest words of a trie, or -1."""
    found = np.full((len(starts) - 1, k), -1)
    totals, reached = np.zeros(len(children)), np.zeros(beam.size * len(chunks), dtype=np.int64)
    nodes, masses, best = np.zeros(beam.size, dtype=np.int64), np.zeros(beam.size), np.zeros(k)
    for word in range(len(found)):
        masses[:] = best[:] = 0
        nodes[0], masses[0] = 0, 1
        for letter in range(starts[word], starts[word + 1]):
            count = extend(
                nodes, masses, probabilities[letter], chunks, sizes, children, totals, reached, beam
            )
            masses[:] = 0
            for node in reached[:count]:
                if letter + 1 < starts[word + 1]:
                    insert(masses, nodes, totals[node], node)
                elif word_at[node] >= 0:
                    prior = (word_at[node] + beam.rank_offset) ** -beam.frequency_power
                    insert(best, found[word], totals[node] * prior, word_at[node])
                totals[node] = 0
    return found


def insert(values: np.ndarray, items: np.ndarray, value: float, item: int) -> None:
    """Keep the highest values, in order."""
    at = len(values) - 1
    if value > values[at]:
        while at and values[at - 1] < value:
            values[at], items[at] = values[at - 1], items[at - 1]
            at -= 1
        values[at], items[at] = value, item


def extend(
    nodes: np.ndarray,
    masses: np.ndarray,
    probabilities: np.ndarray,
    chunks: np.ndarray,
    sizes: np.ndarray,
    children: np.ndarray,
    totals: np.ndarray,
    reached: np.ndarray,
    beam: Beam,
) -> int:
    """Read one more letter. Lists the nodes `reached`, sums their `totals`, and counts them."""
    count = 0
    for chunk in range(len(probabilities)):
        if probabilities[chunk] < beam.least_reading:
            continue
        for at in range(len(nodes)):
            if masses[at] * probabilities[chunk] <= beam.least_ratio * masses[0]:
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
                totals[node] += masses[at] * probabilities[chunk]
    return count


def score(
    starts: np.ndarray,
    probabilities: np.ndarray,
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
                    number = number * SYMBOLS + int(codes[row, j]) + 1
                column[end, n] = columns[number]
            mass[end], most[end] = end == 0, FLOOR
        for letter in range(starts[word], starts[word + 1]):
            for end in range(length, -1, -1):
                total = 0.0
                for n in range(min(LONGEST_CHUNK, end) + 1):
                    if column[end, n] >= 0:
                        total += mass[end - n] * probabilities[letter, column[end, n]]
                mass[end], most[end] = total, max(most[end], total)
        whole, stem = np.log(mass[length] + FLOOR), 0.0
        for end in range(1, length + 1):
            stem = max(stem, np.log(most[end]) - prefixes[row, end - 1])
        scores[word, place, 0], scores[word, place, 2] = whole, stem
        scores[word, place, 1] = whole - prefixes[row, length]
    return scores
