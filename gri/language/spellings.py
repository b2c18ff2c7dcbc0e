"""A language's words in Latin letters: a trie of them, and how likely any spelling is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from anyascii import anyascii

# These define the stored tables: a change to one needs a new format version.
ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789'"  # of romanised words
OTHER = len(ALPHABET)  # the code of any other character
SYMBOLS = OTHER + 1
LONGEST_WORD = 40  # letters; the rest of a longer word is ignored
RARE_LETTER = 1e-3  # a letter in fewer of a language's words is not of its alphabet
SMOOTHING = 5  # counts that each order of the letter model borrows from the order below
_CODES = np.full(128, OTHER, dtype=np.int8)
_CODES[[*map(ord, ALPHABET)]] = np.arange(OTHER)


def romanize(word: str) -> str:
    """
    >>> romanize("Київ"), romanize("García")
    ('kiiv', 'garcia')
    """
    return anyascii(word).lower()[:LONGEST_WORD]


def romanized_array(romanized: Sequence[str]) -> np.ndarray:
    return np.array(romanized, dtype=np.bytes_)


def encode(romanized: Sequence[str] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Codes (n, longest + 1) and lengths (n,). Past a word's end the code is `OTHER`."""
    words = np.asarray(romanized, dtype=np.bytes_)
    lengths = np.strings.str_len(words)
    width = lengths.max(initial=0) + 1
    return _CODES[words.astype(f"S{width}").view(np.uint8).reshape(-1, width)], lengths


@dataclass(frozen=True)
class LetterTrigrams:
    """The probability of a romanised spelling, whatever the word means."""

    log_probabilities: np.ndarray  # of a letter after two others, by `_trigrams`

    @classmethod
    def fit(cls, codes: np.ndarray, lengths: np.ndarray) -> Self:
        inside = np.arange(codes.shape[1]) <= lengths[:, None]
        counts = np.bincount(_trigrams(codes)[inside], minlength=SYMBOLS**3)
        triples = counts.reshape(SYMBOLS, SYMBOLS, SYMBOLS)
        probabilities = np.full(SYMBOLS, 1 / SYMBOLS)
        for seen in (triples.sum(axis=(0, 1)), triples.sum(axis=0), triples):
            total = seen.sum(axis=-1, keepdims=True)
            probabilities = (seen + SMOOTHING * probabilities) / (total + SMOOTHING)
        return cls(np.log(probabilities).astype(np.float32).ravel())

    def prefixes(self, codes: np.ndarray) -> np.ndarray:
        """[w, j] is log P of word w's first j + 1 letters; at j = its length, of the whole word."""
        return self.log_probabilities[_trigrams(codes)].cumsum(axis=1)


def _trigrams(codes: np.ndarray) -> np.ndarray:
    padded = np.pad(codes.astype(np.int32), ((0, 0), (2, 0)), constant_values=OTHER)
    return (padded[:, :-2] * SYMBOLS + padded[:, 1:-1]) * SYMBOLS + padded[:, 2:]


@dataclass(frozen=True)
class Spellings:
    romanized: np.ndarray  # byte strings
    trigrams: LetterTrigrams
    alphabet: str  # the letters that the words have before they are romanised
    children: np.ndarray  # (nodes, SYMBOLS): each node's child by letter, or 0
    word_at: np.ndarray  # (nodes,): the first word that ends there, or -1

    @classmethod
    def of(cls, normalized: Sequence[str]) -> Self:
        romanized = romanized_array([*map(romanize, normalized)])
        codes, lengths = encode(romanized)
        counts = Counter(chain.from_iterable(map(set, normalized)))
        letters = sorted(c for c, n in counts.items() if n >= RARE_LETTER * len(normalized))
        trigrams = LetterTrigrams.fit(codes, lengths)
        return cls(romanized, trigrams, "".join(letters), *_trie(codes, lengths))

    def could_be_word(self, normalized: str) -> bool:
        """Whether it is one word, mostly in letters that the language has."""
        known = sum(letter in self.alphabet for letter in normalized)
        return len(normalized.split()) == 1 and 2 * known > len(normalized)


def _trie(codes: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A level at a time. An edge is parent · SYMBOLS + letter, and edge i ends at node i + 1."""
    node_of, edges = np.zeros(len(codes), dtype=np.int64), np.zeros(0, dtype=np.int64)
    for depth in range(lengths.max()):
        longer = lengths > depth
        new, which = np.unique(
            node_of[longer] * SYMBOLS + codes[longer, depth], return_inverse=True
        )
        node_of[longer] = len(edges) + 1 + which
        edges = np.concatenate([edges, new])
    children = np.zeros((len(edges) + 1, SYMBOLS), dtype=np.int32)
    children.flat[edges] = np.arange(1, len(children))
    word_at = np.full(len(children), -1, dtype=np.int32)
    ends, first_words = np.unique(node_of, return_index=True)
    word_at[ends] = first_words
    word_at[0] = -1  # a word that romanises to nothing is not found by spelling
    return children, word_at
