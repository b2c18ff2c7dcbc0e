"""Searching and scoring the target's words by how a transliterator reads a source word."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from gri.induction.transliteration import kernels
from gri.induction.transliteration.kernels import Beam
from gri.induction.transliteration.letters import CHUNK_CODES, chunk_numbers
from gri.induction.transliteration.transliterator import Readings
from gri.language.spellings import SYMBOLS, Spellings, encode

INTERPRETED_WORDS = 16  # take Python about as long as numba takes to load compiled code


def search(spellings: Spellings, readings: Readings, k: int, beam: Beam) -> np.ndarray:
    """The rows (n, k) of the words likeliest to be spelt so; -1 where there are few."""
    trie = np.asarray(spellings.children), np.asarray(spellings.word_at)
    letters = readings.starts, readings.probabilities
    return _search(len(readings), *letters, *encode(readings.chunks), *trie, k, beam)


def score(spellings: Spellings, readings: Readings, romanized: np.ndarray) -> np.ndarray:
    """`kernels.score` of each word's spellings (n, k), which need not be target words."""
    columns = np.full(CHUNK_CODES, -1, dtype=np.int32)
    columns[chunk_numbers(readings.chunks)] = np.arange(len(readings.chunks))
    codes, lengths = encode(romanized.ravel())
    codes, lengths = codes.reshape(*romanized.shape, -1), lengths.reshape(romanized.shape)
    trigrams = np.array(spellings.trigrams.log_probabilities).reshape(SYMBOLS, SYMBOLS, SYMBOLS)
    letters = readings.starts, readings.probabilities
    return _score(len(readings), *letters, columns, codes, lengths, trigrams)


def similarities(words: np.ndarray, candidates: np.ndarray, ignored: str = "") -> np.ndarray:
    """`kernels.compare` of byte strings (n,) and (n, k), less the `ignored` letters."""
    counted = np.ones(256, dtype=np.uint8)
    counted[[0, *ignored.encode()]] = 0
    return _compare(len(words), _as_bytes(words), _as_bytes(candidates), counted)


def _as_bytes(words: np.ndarray) -> np.ndarray:
    longest = np.strings.str_len(words).max(initial=1)
    return words.astype(f"S{longest}", order="C")[..., None].view(np.uint8)


class _Kernel:
    """A process's first few words are interpreted, so that a look-up does not wait for numba."""

    def __init__(self, function: Callable[..., np.ndarray], calls: int = 1) -> None:
        """Ranking `calls` it this many times for each word."""
        self._function, self._calls, self._words = function, calls, 0

    def __call__(self, words: int, *arguments: Any) -> np.ndarray:
        self._words += words
        is_few = self._words <= INTERPRETED_WORDS * self._calls
        return (self._function if is_few else compiled(self._function))(*arguments)


_search, _score = _Kernel(kernels.search), _Kernel(kernels.score)
_compare = _Kernel(kernels.compare, calls=3)


@cache
def compiled(kernel: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    from numba import njit
    from numba.extending import register_jitable

    is_search = kernel is kernels.search  # which checks bounds, as a stored trie may be damaged
    if is_search:
        register_jitable(boundscheck=False, _nrt=False)(kernels.insert)
        register_jitable(boundscheck=True, _nrt=False)(kernels.extend)
    elif kernel is kernels.score:
        register_jitable(_nrt=False)(kernels.write)
    return njit(cache=True, nogil=True, boundscheck=is_search)(kernel)
