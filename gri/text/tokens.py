"""The one normalisation that corpora, dictionaries and queries all pass through."""

import unicodedata

import regex

MAX_TOKEN_LENGTH = 100

_APOSTROPHES = regex.compile("[’ʼ]")
# Soft hyphens, word joiners, direction marks and stray byte-order marks are invisible.
_INVISIBLE = regex.compile("[\u00ad\u2060\u200e\u200f\ufeff]")
# `\w` would drop the vowel signs of Indic scripts. Joiners and apostrophes stay inside a word.
_WORD = regex.compile(r"[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}\u200c\u200d]|'(?=\p{L}))*")


def normalize(text: str) -> str:
    """NFKC, lower case and one kind of apostrophe.

    >>> normalize("П’ЯТЬ")
    "п'ять"
    """
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower()
    return _APOSTROPHES.sub("'", folded)


def tokenize(text: str) -> list[str]:
    """The normalised words of a text, without punctuation.

    >>> tokenize("Well-known: п’ять слів.")
    ['well', 'known', "п'ять", 'слів']
    """
    return [word for word in _WORD.findall(normalize(text)) if len(word) <= MAX_TOKEN_LENGTH]
