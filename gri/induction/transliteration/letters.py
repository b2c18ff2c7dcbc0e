"""Words of any script as letters, and how likely a spelling is in the target language."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from anyascii import anyascii

from gri.text.tokens import normalize

ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789'"  # of romanised words
OTHER = len(ALPHABET)  # the code of any other character
SYMBOLS = OTHER + 1
LONGEST_WORD = 40  # letters; the rest of a longer word is ignored
LONGEST_CHUNK = 3  # romanised target letters that one source letter can stand for
END = "\n"  # a last letter of every source word, which may add an ending

_CODES = np.full(128, OTHER, dtype=np.int64)
_CODES[[*map(ord, ALPHABET)]] = np.arange(OTHER)


def romanize(word: str) -> str:
    """
    >>> romanize("Київ"), romanize("García")
    ('kiyiv', 'garcia')
    """
    return anyascii(normalize(word)).lower()[:LONGEST_WORD]


def source_letters(word: str) -> str:
    """A word's letters with their marks apart, and `END`. A whole syllable's sign is spelt out."""
    parts = unicodedata.normalize("NFD", normalize(word))
    return "".join(map(_letters_of, parts))[:LONGEST_WORD] + END


@cache
def sound(letter: str) -> str:
    """What a source letter is taken to stand for until the seeds say otherwise."""
    return "".join(filter(ALPHABET.__contains__, romanize(letter)))[:LONGEST_CHUNK]


@cache
def _letters_of(character: str) -> str:
    spelt = romanize(character)
    return spelt if len(spelt) >= LONGEST_CHUNK else character


def encode(romanized: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Codes (n, longest) and lengths (n,). Past a word's end the code is `OTHER`."""
    lengths = np.array([len(word) for word in romanized], dtype=np.int64)
    codes = np.full((len(romanized), lengths.max(initial=0) + 1), OTHER, dtype=np.int8)
    flat = np.frombuffer("".join(romanized).encode("ascii"), dtype=np.uint8)
    codes[np.arange(codes.shape[1]) < lengths[:, None]] = _CODES[flat]
    return codes, lengths


class LetterTrigrams:
    """The chance of a romanised spelling, whatever the word means."""

    SMOOTHING = 5.0  # counts lent by the model of one order less

    def __init__(self, codes: np.ndarray, lengths: np.ndarray) -> None:
        inside = np.arange(codes.shape[1]) <= lengths[:, None]
        counts = np.bincount(self._trigrams(codes)[inside], minlength=SYMBOLS**3)
        triples = counts.reshape(SYMBOLS, SYMBOLS, SYMBOLS)
        chance = np.full(SYMBOLS, 1 / SYMBOLS)
        for seen in (triples.sum(axis=(0, 1)), triples.sum(axis=0), triples):
            total = seen.sum(axis=-1, keepdims=True)
            chance = (seen + self.SMOOTHING * chance) / (total + self.SMOOTHING)
        self._log_chance = np.log(chance).astype(np.float32).ravel()

    def prefixes(self, codes: np.ndarray) -> np.ndarray:
        """[w, j] is log P of word w's first j + 1 letters; at j = its length, of the whole word."""
        return self._log_chance[self._trigrams(codes)].cumsum(axis=1)

    @staticmethod
    def _trigrams(codes: np.ndarray) -> np.ndarray:
        padded = np.pad(codes.astype(np.int32), ((0, 0), (2, 0)), constant_values=OTHER)
        return (padded[:, :-2] * SYMBOLS + padded[:, 1:-1]) * SYMBOLS + padded[:, 2:]


def chunk_codes(codes: np.ndarray) -> np.ndarray:
    """[w, j, n] numbers the n letters of word w from j on. No letters are number 0."""
    width = codes.shape[1]
    padded = np.pad(codes.astype(np.int32), ((0, 0), (0, LONGEST_CHUNK)), constant_values=OTHER)
    numbers = np.zeros((*codes.shape, LONGEST_CHUNK + 1), dtype=np.int32)
    for n in range(LONGEST_CHUNK):
        numbers[..., n + 1] = numbers[..., n] * SYMBOLS + padded[:, n : n + width] + 1
    return numbers


CHUNK_CODES = sum(SYMBOLS**n for n in range(LONGEST_CHUNK + 1))


def chunk_numbers(chunks: Sequence[str]) -> np.ndarray:
    """The number that `chunk_codes` gives each of these runs of letters."""
    codes, lengths = encode(chunks)
    return chunk_codes(codes)[np.arange(len(chunks)), 0, lengths]
