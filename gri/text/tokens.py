"""Version 1 of the normalisation and the tokeniser, which stored runs and indexes depend on.

These rules never change. New code goes through `gri.text.normalizer.Normalizer`.
"""

import re
import unicodedata

import regex

MAX_TOKEN_LENGTH = 100
LINE_END = "\n"

# Soft hyphens, word joiners, direction marks and stray byte-order marks are invisible.
_INVISIBLE = re.compile("[\u00ad\u2060\u200e\u200f\ufeff]")  # `regex` is slower at this
# `\w` would drop the vowel signs of Indic scripts. Joiners and apostrophes stay inside a word.
_INNER = r"[\p{L}\p{M}\p{N}\u200c\u200d]*"
_WORD = regex.compile(rf"[\p{{L}}\p{{N}}]{_INNER}(?:'\p{{L}}{_INNER})*")
_RUN = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ASCII_RUNS = bytes(ord(c.lower()) if c.isalnum() else 32 for c in map(chr, range(128))) * 2


def normalize(text: str) -> str:
    """NFKC, lower case and one kind of apostrophe.

    >>> normalize("П’ЯТЬ")
    "п'ять"
    """
    if text.isascii():
        return text.lower()
    # Line by line, as NFKC passes quickly only over a string that needs no change at all.
    lines = _INVISIBLE.sub("", text).split(LINE_END)
    composed = LINE_END.join([unicodedata.normalize("NFKC", line) for line in lines])
    # Turkish İ would otherwise keep its dot as a mark, and match no word typed in lower case.
    return composed.replace("İ", "i").lower().replace("’", "'").replace("ʼ", "'")


def tokenize(text: str) -> list[str]:
    """The normalised words of a text, without punctuation.

    >>> tokenize("Well-known: п’ять слів.")
    ['well', 'known', "п'ять", 'слів']
    """
    return _words(normalize(text))


def tokenize_lines(text: str) -> list[str]:
    """As `tokenize`, with each `LINE_END` kept as a token. Quickest on lines of one word."""
    tokens = []
    for line in normalize(text).split(LINE_END):
        if line.isalpha() and len(line) <= MAX_TOKEN_LENGTH:
            tokens.append(line)
        else:
            tokens += _words(line)
        tokens.append(LINE_END)
    return tokens[:-1]


def runs(text: str) -> list[str]:
    """The normalised runs of letters, marks and digits, which version 1 of an index holds."""
    if text.isascii():  # several times faster than the pattern, with the same result
        return text.encode().translate(_ASCII_RUNS).decode().split()
    return _RUN.findall(normalize(text))


def _words(normalized: str) -> list[str]:
    return [word for word in _WORD.findall(normalized) if len(word) <= MAX_TOKEN_LENGTH]
