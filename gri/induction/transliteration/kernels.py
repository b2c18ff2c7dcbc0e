"""The loops of spelling, which `spelling.py` runs as they are or compiled by numba.

`experiments/induction_kernels.py` times both ways.
"""

from typing import NamedTuple

import numpy as np

from gri.induction.transliteration.letters import LONGEST_CHUNK
from gri.language.spellings import OTHER, SYMBOLS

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
            for filled, node in enumerate(reached[:count]):
                if letter + 1 < starts[word + 1]:
                    insert(masses, nodes, min(filled, beam.size - 1), totals[node], node)
                elif word_at[node] >= 0:
                    prior = (word_at[node] + beam.rank_offset) ** -beam.frequency_power
                    insert(best, found[word], k - 1, totals[node] * prior, word_at[node])
                totals[node] = 0
    return found


def insert(values: np.ndarray, items: np.ndarray, at: int, value: float, item: int) -> None:
    """Keep the highest values, in order. The places after `at` are empty."""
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
    codes: np.ndarray,
    lengths: np.ndarray,
    trigrams: np.ndarray,
) -> np.ndarray:
    """Three scores (n, k, 3) of each candidate in `codes` (n, k, letters), over all alignments.

    They are log P(candidate | word); that less log P(candidate); and the most that the second is
    for any beginnings of the two, which is high when only their endings differ.
    """
    scores = np.zeros((len(codes), codes.shape[1], 3), dtype=np.float32)
    for word in range(len(codes)):
        readings = probabilities[starts[word] : starts[word + 1]]
        # mass[j, i] is the probability that the word's first i letters write the candidate's j.
        mass = np.zeros((codes.shape[2], len(readings) + 1))
        for place in range(codes.shape[1]):
            length, prefix, stem, before, last = lengths[word, place], 0.0, 0.0, OTHER, OTHER
            for end in range(length + 1):
                most = write(mass, readings, columns, codes[word, place], end)
                if end:
                    stem = max(stem, np.log(most) - prefix)
                prefix += float(trigrams[before, last, codes[word, place, end]])
                before, last = last, int(codes[word, place, end])
            whole = np.log(mass[length, len(readings)] + FLOOR)
            scores[word, place, 0], scores[word, place, 1] = whole, whole - prefix
            scores[word, place, 2] = stem
    return scores


def write(
    mass: np.ndarray, readings: np.ndarray, columns: np.ndarray, codes: np.ndarray, end: int
) -> float:
    """Fill in `mass[end]`, and return its highest value after one letter or more."""
    for letter in range(len(readings)):
        mass[end, letter + 1] = 0
    number, unit = 0, 1
    for size in range(1, min(LONGEST_CHUNK, end) + 1):
        number += unit * (int(codes[end - size]) + 1)
        unit *= SYMBOLS
        column = columns[number]
        if column >= 0:
            for letter in range(len(readings)):
                mass[end, letter + 1] += mass[end - size, letter] * readings[letter, column]
    total, most, silent = 0.0 if end else 1.0, FLOOR, columns[0]
    mass[end, 0] = total
    for letter in range(len(readings)):
        total *= float(readings[letter, silent])
        total += mass[end, letter + 1]
        mass[end, letter + 1], most = total, max(most, total)
    return most


def compare(words: np.ndarray, candidates: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The longest common subsequence of each word (n, bytes) and its candidates (n, k, bytes), as a
    share of their mean length. Only the bytes that are `counted` take part.

    A candidate's places are the bits of one number, so that a letter takes a few operations.
    """
    shares = np.zeros((len(words), candidates.shape[1]), dtype=np.float32)
    places = np.zeros(len(counted), dtype=np.int64)  # of each byte
    for word in range(len(words)):
        for candidate in range(candidates.shape[1]):
            letters = 0
            for byte in candidates[word, candidate]:
                places[byte] |= int(counted[byte]) << letters
                letters += int(counted[byte])
            unmatched = every = (1 << letters) - 1
            common = 0
            for byte in words[word]:
                matches = unmatched & places[byte]
                common += unmatched + matches > every  # a carry out of the last place
                unmatched = ((unmatched + matches) | (unmatched - matches)) & every
                letters += int(counted[byte])
            for byte in candidates[word, candidate]:
                places[byte] = 0
            shares[word, candidate] = 2 * common / letters if letters else 1
    return shares
