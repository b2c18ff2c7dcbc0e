"""Finding the dictionary pairs that are spelt alike, and which letters match in them.

Each source letter writes 0 to 3 target letters. A pair comes either from that model or, if it is
a true translation, from the target language's own letter model; EM learns the letters and the
share of each kind together (transliteration mining: Sajjad, Fraser and Schmid, 2012).
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from numba import njit

from gri.induction.transliteration.letters import (
    CHUNK_CODES,
    LONGEST_CHUNK,
    chunk_codes,
    chunk_numbers,
    sound,
)
from gri.induction.transliteration.settings import TransliterationSettings
from gri.language.spellings import SYMBOLS, LetterTrigrams, encode


def align(
    sources: Sequence[str],
    targets: Sequence[str],
    language: LetterTrigrams,
    settings: TransliterationSettings,
) -> list[list[str] | None]:
    """For each pair, the target letters that each source letter wrote, or None if not spelt alike.

    `sources` come from `source_letters`, and `targets` are romanised.
    """
    if not sources:
        return []
    codes, lengths = encode(targets)
    rules, starts, letter_of, prior = _rules(sources, chunk_codes(codes), lengths, settings)
    lattices = Lattices(sources, targets, rules, starts, language)
    probabilities, share = prior, settings.share_alike
    for _ in range(settings.alignment_rounds):
        counts, alike = lattices.expect(probabilities, share, np.ones(len(sources)))
        counts = np.maximum(counts - settings.discount, 0)
        totals = np.bincount(letter_of, counts)[letter_of]
        probabilities = (counts + settings.prior_counts * prior) / (totals + settings.prior_counts)
        share = (alike.sum() + 1) / (len(alike) + 2)
    return lattices.written(probabilities, alike)


class Lattices:
    """Every way to align each pair. `_rules` explains `rules` and `starts`."""

    def __init__(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        rules: np.ndarray,
        starts: np.ndarray,
        language: LetterTrigrams,
    ) -> None:
        self._targets, self._rules, self._starts = targets, rules, starts
        self._sizes = np.array([len(word) for word in sources])
        codes, self._lengths = encode(targets)
        whole = language.prefixes(codes)[np.arange(len(codes)), self._lengths]
        self._unrelated = np.exp(whole.astype(float))

    def expect(
        self, probabilities: np.ndarray, share: float, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each rule's expected count, and each pair's probability of being spelt alike."""
        shapes = self._rules, self._starts, self._sizes, self._lengths
        return _expect(*shapes, probabilities, self._unrelated, share, weights)

    def written(self, probabilities: np.ndarray, alike: np.ndarray) -> list[list[str] | None]:
        """What each letter wrote on the likeliest path, in the pairs that are spelt alike."""
        found: list[list[str] | None] = [None] * len(alike)
        for pair in np.flatnonzero(alike > 0.5).tolist():
            lattice = probabilities[self._rules[self._starts[pair] : self._starts[pair + 1]]]
            cuts = _best_cuts(lattice.reshape(self._sizes[pair], self._lengths[pair] + 1, -1))
            found[pair] = [self._targets[pair][start:end] for start, end in pairwise(cuts)]
        return found


def _rules(
    sources: Sequence[str],
    chunks: np.ndarray,
    lengths: np.ndarray,
    settings: TransliterationSettings,
) -> tuple[np.ndarray, ...]:
    """Number each (letter, chunk) that some pair could use.

    Returns the rule at every [letter, target position, size] of every pair, flattened; where each
    pair starts in that; and each rule's letter and prior probability.
    """
    alphabet = {letter: n for n, letter in enumerate(sorted({*"".join(sources)}))}
    keys = [
        np.add.outer([alphabet[c] * CHUNK_CODES for c in word], chunks[pair, : length + 1]).ravel()
        for pair, (word, length) in enumerate(zip(sources, lengths, strict=True))
    ]
    rules, distinct = pd.factorize(np.concatenate(keys), sort=True)
    letter_of, chunk_of = np.divmod(distinct, CHUNK_CODES)
    size_of = np.searchsorted(np.cumsum(SYMBOLS ** np.arange(LONGEST_CHUNK)), chunk_of, "right")
    usual = chunk_numbers([sound(letter) for letter in alphabet])[letter_of] == chunk_of
    by_size = np.array(settings.prior_by_size) / float(SYMBOLS) ** np.arange(LONGEST_CHUNK + 1)
    prior = by_size[size_of] + settings.prior_of_usual_sound * usual
    return rules, np.cumsum([0, *map(len, keys)]), letter_of, prior


@njit(cache=True)
def _expect(
    rules: np.ndarray,
    lattices: np.ndarray,
    sizes: np.ndarray,
    lengths: np.ndarray,
    probabilities: np.ndarray,
    unrelated: np.ndarray,
    share: float,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    counts, alike = np.zeros(len(probabilities)), np.zeros(len(sizes))
    for pair in range(len(sizes)):
        size, length = sizes[pair], lengths[pair]
        lattice = rules[lattices[pair] : lattices[pair + 1]].reshape(size, length + 1, -1)
        before, after = np.zeros((size + 1, length + 1)), np.zeros((size + 1, length + 1))
        before[0, 0] = after[size, length] = 1
        for i in range(size):
            for j in range(length + 1):
                for n in range(min(lattice.shape[2] - 1, length - j) + 1):
                    before[i + 1, j + n] += before[i, j] * probabilities[lattice[i, j, n]]
        weight = share / (share * before[size, length] + (1 - share) * unrelated[pair])
        alike[pair] = weight * before[size, length]
        weight *= weights[pair]
        for i in range(size - 1, -1, -1):
            for j in range(length + 1):
                for n in range(min(lattice.shape[2] - 1, length - j) + 1):
                    onward = probabilities[lattice[i, j, n]] * after[i + 1, j + n]
                    after[i, j] += onward
                    counts[lattice[i, j, n]] += weight * before[i, j] * onward
    return counts, alike


@njit(cache=True)
def _best_cuts(lattice: np.ndarray) -> np.ndarray:
    """Where in the target each source letter starts, on the likeliest path."""
    size, length = lattice.shape[0], lattice.shape[1] - 1
    best, step = np.zeros((size + 1, length + 1)), np.zeros((size + 1, length + 1), np.int64)
    best[0, 0] = 1
    for i in range(size):
        for j in range(length + 1):
            for n in range(min(lattice.shape[2] - 1, length - j) + 1):
                if best[i, j] * lattice[i, j, n] > best[i + 1, j + n]:
                    best[i + 1, j + n], step[i + 1, j + n] = best[i, j] * lattice[i, j, n], n
    cuts = np.full(size + 1, length)
    for i in range(size, 0, -1):
        cuts[i - 1] = cuts[i] - step[i, cuts[i]]
    return cuts
