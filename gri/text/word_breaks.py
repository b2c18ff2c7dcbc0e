"""Where words end in normalised text: version 2 of the tokeniser.

It follows Unicode's word-break classes (UAX #29), with two changes that dictionaries call for:
a hyphen joins, and a full stop or a colon does not.
"""

from functools import cache

import regex

from gri.text.tokens import LINE_END, MAX_TOKEN_LENGTH, runs

_INSIDE = r"[\p{L}\p{M}\p{N}\u200c\u200d\p{WB=ALetter}]*+"
_WORD = (
    rf"[\p{{L}}\p{{N}}]{_INSIDE}"
    # The last two choices leave 2010-2011 as two numbers, and covid-19 as one word.
    rf"(?:(?:['·״](?=\p{{L}})|-(?=\p{{L}})|-(?<!\p{{N}}-)(?=\p{{N}})){_INSIDE})*"
)
_PLAIN_LINES = r"(?:\p{L}[\p{L}\p{M}]*+\n)++|\n"
_ONE_LETTER = r"[cdjlmnst]"
# What is elided before a vowel. It is a word of its own, so the apostrophe after it cuts.
_ELIDED = {
    ("fr", "fra", "oc", "oci"): rf"{_ONE_LETTER}|(?:jus|lors|puis|quoi)?qu",
    ("ca", "cat"): _ONE_LETTER,
    ("it", "ita", "co", "cos"): r"\p{Latin}+",
    ("ga", "gle"): r"[bdm]",
}
# In their Latin spelling an apostrophe is a letter or part of one, as in ng'ombe and o'zbek.
_APOSTROPHE_IS_A_LETTER = {"sw", "swa", "uz", "uzb", "br", "bre", "ha", "hau", "so", "som"}
_HYPHEN_OR_LATIN_APOSTROPHE = regex.compile(r"-|'(?:(?<=[\p{Latin}\p{N}]\p{M}*.)|(?=\p{Latin}))")


def words(normalized: str, language: str | None) -> list[str]:
    """The words of a text. A compound too long to be a word gives its parts."""
    return _within_limit(_word(language).findall(normalized))


def lines(normalized: str, language: str | None) -> list[str]:
    """As `words`, with each `LINE_END` kept. Lines of one plain word are matched in bulk."""
    found = " ".join(_word(language, _PLAIN_LINES).findall(normalized))
    return _within_limit([*filter(None, found.replace(LINE_END, f" {LINE_END} ").split(" "))])


def parts(word: str, language: str | None) -> list[str]:
    """A word cut at its hyphens, and at any apostrophe that marks a clitic or an ending."""
    if "'" not in word or language in _APOSTROPHE_IS_A_LETTER:
        return word.split("-")
    return _HYPHEN_OR_LATIN_APOSTROPHE.split(word)


def split(normalized: str, language: str | None) -> list[str]:
    """The `parts` of each word. None is too long: a run of Chinese is cut by whoever asks."""
    if normalized.isascii() and language not in _APOSTROPHE_IS_A_LETTER:
        return runs(normalized)
    found = _word(language).findall(normalized.replace("-", " "))
    if "'" not in normalized:
        return found
    return [part for word in found for part in (parts(word, language) if "'" in word else [word])]


def elides(language: str | None) -> bool:
    return any(language in codes for codes in _ELIDED)


def _within_limit(found: list[str]) -> list[str]:
    if max(map(len, found), default=0) <= MAX_TOKEN_LENGTH:
        return found
    pieces = (word.split("-") if len(word) > MAX_TOKEN_LENGTH else [word] for word in found)
    return [piece for each in pieces for piece in each if len(piece) <= MAX_TOKEN_LENGTH]


@cache
def _word(language: str | None, *others: str) -> regex.Pattern[str]:
    elided = [rf"(?:{rule})(?='\p{{L}})" for codes, rule in _ELIDED.items() if language in codes]
    return regex.compile("|".join([*others, *elided, _WORD]))
