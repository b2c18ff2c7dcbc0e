"""Words of any script as letters, and how likely a spelling is in the target language."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import regex
from anyascii import anyascii

# These define the stored tables: a change to one needs a new format version.
ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789'"  # of romanised words
OTHER = len(ALPHABET)  # the code of any other character
SYMBOLS = OTHER + 1
LONGEST_WORD = 40  # letters; the rest of a longer word is ignored
LONGEST_CHUNK = 3  # romanised target letters that one source letter can stand for
END = "\n"  # a last letter of every source word, which may add an ending
LONGEST_READING = 2 * LONGEST_CHUNK  # of a word sign, as in 桜, `sakura`; it is read in two steps
REST = "\t"  # the letter after a word sign, which writes the rest of its reading
ANY_SIGN = ""  # stands for the signs that no seed has

_WORD_SIGN = regex.compile(r"\p{Han}")
# Hangul is not here, since its signs come apart into letters.
_SYLLABLE = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Ethiopic}\p{Cherokee}\p{Canadian_Aboriginal}\p{Yi}\p{Vai}]"
)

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


def source_letters(normalized: str, syllables: bool = False, word_signs: bool = False) -> str:
    """A word's letters with their marks apart, and `END`. A sign of three sounds is spelt out.

    With `syllables`, so is every sign of a consonant and a vowel: what the seeds show of one then
    serves all that share either. With `word_signs` too, such a sign stays, and `REST` follows it.

    >>> source_letters("ガラス", syllables=True)
    'garasu\\n'
    """
    letters = (_sign_letters(character, syllables, word_signs) for character in normalized)
    parts = unicodedata.normalize("NFD", "".join(letters) if syllables else normalized)
    spelt = (part if word_signs and is_word_sign(part) else _letters_of(part) for part in parts)
    return "".join(spelt)[:LONGEST_WORD] + END


@cache
def is_word_sign(character: str) -> bool:
    return bool(_WORD_SIGN.match(character))


@cache
def _sign_letters(character: str, syllables: bool, word_signs: bool) -> str:
    if word_signs and is_word_sign(character):
        return character + REST
    spelt = romanize(character)
    return spelt if syllables and len(spelt) > 1 and _SYLLABLE.match(character) else character


@cache
def sound(letter: str) -> str:
    """What a source letter is taken to stand for until the seeds say otherwise."""
    return "".join(filter(ALPHABET.__contains__, romanize(letter)))[:LONGEST_CHUNK]


@cache
def _letters_of(character: str) -> str:
    spelt = romanize(character)
    return spelt if len(spelt) >= LONGEST_CHUNK else character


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
    def fit(cls, codes: np.ndarray, lengths: np.ndarray, smoothing: float) -> Self:
        """Each order borrows `smoothing` counts from the order below."""
        inside = np.arange(codes.shape[1]) <= lengths[:, None]
        counts = np.bincount(_trigrams(codes)[inside], minlength=SYMBOLS**3)
        triples = counts.reshape(SYMBOLS, SYMBOLS, SYMBOLS)
        probabilities = np.full(SYMBOLS, 1 / SYMBOLS)
        for seen in (triples.sum(axis=(0, 1)), triples.sum(axis=0), triples):
            total = seen.sum(axis=-1, keepdims=True)
            probabilities = (seen + smoothing * probabilities) / (total + smoothing)
        return cls(np.log(probabilities).astype(np.float32).ravel())

    def prefixes(self, codes: np.ndarray) -> np.ndarray:
        """[w, j] is log P of word w's first j + 1 letters; at j = its length, of the whole word."""
        return self.log_probabilities[_trigrams(codes)].cumsum(axis=1)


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
