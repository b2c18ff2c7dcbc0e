"""Which differences in writing make no other word: version 2 of the normalisation.

There are two levels. `spelling` is still right to print. `fold` takes a spelling further, to a
form that is only for matching.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

import regex

from gri.text.tokens import LINE_END

# Languages whose own rules differ from Unicode's defaults, by ISO 639-1 and 639-3 code.
DOTLESS_I = {"tr", "tur", "az", "aze"}  # as in Unicode's SpecialCasing.txt
_WRITE_VOWELS = {"yi", "yid", "ks", "kas"}  # their vowel marks make other letters
_TWO_YES = {"ps", "pus"}  # Pashto has the Arabic and the Persian ye as two letters
_NO_ALEF_MAKSURA = {"fa", "fas", "ur", "urd"}  # there it is a ye from an Arabic keyboard

JOINERS = "\u200c\u200d"
FOLDABLE = f"{JOINERS}کیى"  # `fold` changes no text that lacks these
_ZERO_WIDTH_SPACE = "\u200b"
_INVISIBLE = regex.compile(
    rf"(?V1)[[\p{{Default_Ignorable_Code_Point}}\N{{ARABIC TATWEEL}}]--[{JOINERS}\u200b]]"
)
# Madda and hamza (U+0653 to U+0655) make other letters.
_VOWEL_MARK = regex.compile(
    r"(?V1)[\p{Mn}&&[\p{InHebrew}\p{InArabic}\p{InArabicExtendedA}]--[\u0653-\u0655]]"
)
# NFKC would glue ™ to its word as two letters, and turn a spacing accent into a gap and a mark.
_KEPT_SYMBOL = regex.compile(r"(?V1)[[\p{So}&&\p{Decomposition_Type=Super}]´]")
_PUNCTUATION = {"’": "'", "ʼ": "'", "‐": "-", "־": "-", "׳": "'"}
_COMPOSING = regex.compile(r"[\P{NFC_Quick_Check=Yes}\P{Canonical_Combining_Class=0}]")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONG_TEXT = 2000  # characters
# Unicode 5.1 gave a letter of its own to each of these consonants with a virama and a joiner.
_DEAD_CONSONANTS = dict(zip("ണനരലളകত", "ൺൻർൽൾൿৎ", strict=True))

_Replacement = str | Callable[[regex.Match[str]], str]
# Rules that depend on a character's neighbours: (characters that call for it, pattern, result).
_IN_CONTEXT: list[tuple[str, str, _Replacement]] = [
    # It parts words in Thai, Khmer and the like. Elsewhere it only lets a long word wrap.
    (_ZERO_WIDTH_SPACE, r"\u200b(?<=\p{Line_Break=SA}.)\u200b*(?=\p{Line_Break=SA})", " "),
    (_ZERO_WIDTH_SPACE, r"\u200b", ""),
    ("\u200d", r"[ണനരലളക]്\u200d|ত্\u200d", lambda found: _DEAD_CONSONANTS[found[0][0]]),
    (JOINERS, r"[\u200c\u200d](?:(?<![\p{L}\p{M}].)|(?![\p{L}\p{M}]))", ""),
    # Cyrillic stress. NFC has made letters of ѓ and ќ; Montenegrin's с́ and з́ are letters too.
    ("\u0300\u0301", r"[\u0300\u0301](?<=\p{Cyrillic}(?<![сз])\p{M}+)", ""),
    # A grave accent tells short words apart in Bulgarian and Macedonian: ѝ, сѐ, нѐ.
    ("ѐ", r"ѐ(?:(?<=\p{L}{3})|(?=\p{L}))", "е"),
    ("ѝ", r"ѝ(?:(?<=\p{L}{2})|(?=\p{L}))", "и"),
    ("\u0307", r"(?<=i)\u0307", ""),  # what lower-casing İ by the default rules leaves
    ("‘´ʻ", r"[‘´ʻ](?<=[\p{L}\p{M}]\p{Join_Control}?.)(?=\p{Join_Control}?\p{L})", "'"),
    ("`", r"`(?<=\p{Cyrillic}.)(?=\p{Cyrillic})", "'"),
    ('"', r'"(?<=\p{WB=Hebrew_Letter}.)(?=\p{WB=Hebrew_Letter})', "״"),
]
_CALLS_FOR_RULE = re.compile(f"[{''.join(characters for characters, _, _ in _IN_CONTEXT)}]")
_compiled = cache(regex.compile)  # most texts need none of them


def spelling(text: str, language: str | None) -> str:
    """NFKC and lower case, less the marks that writers may leave out, with ASCII digits.

    >>> spelling("Вікно́ ২০১০", None), spelling("Isınma", "tr")
    ('вікно 2010', 'ısınma')
    """
    if text.isascii():
        return _lower(text, language)
    keeps_vowels = language in _WRITE_VOWELS
    present = ""
    for character in _distinct(text):
        present += (plain := _plain(character, keeps_vowels))
        if plain != character:
            text = text.replace(character, plain)
    may_compose = _COMPOSING.search(present)
    text = lowered = _lower(_composed(text) if may_compose else text, language)
    for characters, pattern, replacement in _IN_CONTEXT if _CALLS_FOR_RULE.search(text) else ():
        if any(map(text.__contains__, characters)):
            text = _compiled(pattern).sub(replacement, text)
    if _ACCENT.search(present):  # ǰ is one character, though its capital is two
        text = _composed(text)
    if text == lowered:
        return text
    # A character that went may have stood between two that a rule joins.
    lines = zip(text.split(LINE_END), lowered.split(LINE_END), strict=True)
    return LINE_END.join([new if new == old else spelling(new, language) for new, old in lines])


def fold(spelt: str, language: str | None) -> str:
    """A spelling without joiners, and with the Arabic forms of kaf and ye for the Persian."""
    folded = spelt.replace("\u200c", "").replace("\u200d", "").replace("ک", "ك")
    if language not in _TWO_YES:
        folded = folded.replace("ی", "ي")
    if language in _NO_ALEF_MAKSURA:
        folded = folded.replace("ى", "ي")
    return folded


def _distinct(text: str) -> Iterable[str]:
    if len(text) < _LONG_TEXT:
        return set(text)
    import numpy as np  # many times faster, and a word's look-up need not load it

    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    is_present = np.zeros(points.max() + 1, dtype=bool)
    is_present[points] = True
    return map(chr, np.flatnonzero(is_present).tolist())


def _lower(text: str, language: str | None) -> str:
    if language in DOTLESS_I:
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()


def _composed(text: str) -> str:
    """Line by line, as NFC passes quickly only over a string that needs no change at all."""
    return LINE_END.join([unicodedata.normalize("NFC", line) for line in text.split(LINE_END)])


@cache
def _plain(character: str, keeps_vowels: bool) -> str:
    """What stands for a character, whatever its neighbours."""
    if _KEPT_SYMBOL.match(canonical := unicodedata.normalize("NFC", character)):
        return canonical
    if (compatible := unicodedata.normalize("NFKC", character)) != character:
        return "".join(_plain(each, keeps_vowels) for each in compatible)
    if _INVISIBLE.match(character) or (not keeps_vowels and _VOWEL_MARK.match(character)):
        return ""
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return _PUNCTUATION.get(character, character)
