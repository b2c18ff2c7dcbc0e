"""Source words of any script as letters, and the runs of target letters that they write."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import regex

from gri.language.spellings import ALPHABET, LONGEST_WORD, OTHER, SYMBOLS, encode, romanize

# These define the stored tables: a change to one needs a new format version.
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


def source_letters(normalized: str, word_signs: bool = False) -> str:
    """A word's letters with their marks apart, and `END`. A sign of three sounds is spelt out.

    So is every sign of a consonant and a vowel: what the seeds show of one then
    serves all that share either. With `word_signs`, such a sign stays, and `REST` follows it.

    >>> source_letters("ガラス")
    'garasu\\n'
    """
    letters = (_sign_letters(character, word_signs) for character in normalized)
    parts = unicodedata.normalize("NFD", "".join(letters))
    spelt = (part if word_signs and is_word_sign(part) else _letters_of(part) for part in parts)
    return "".join(spelt)[:LONGEST_WORD] + END


@cache
def is_word_sign(character: str) -> bool:
    return bool(_WORD_SIGN.match(character))


@cache
def _sign_letters(character: str, word_signs: bool) -> str:
    if word_signs and is_word_sign(character):
        return character + REST
    spelt = romanize(character)
    return spelt if len(spelt) > 1 and _SYLLABLE.match(character) else character


@cache
def sound(letter: str) -> str:
    """What a source letter is taken to stand for until the seeds say otherwise."""
    return "".join(filter(ALPHABET.__contains__, romanize(letter)))[:LONGEST_CHUNK]


@cache
def _letters_of(character: str) -> str:
    spelt = romanize(character)
    return spelt if len(spelt) >= LONGEST_CHUNK else character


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
