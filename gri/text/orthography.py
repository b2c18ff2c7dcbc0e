"""Which differences in writing make no other word, in any orthography.

A word is `written` as its user would have it printed, and is matched as it is `simplified` and
folded. Version 2 of the rules printed the simplified form, and flattened raised letters too.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, partial

import regex

from gri.text.tokens import LINE_END

# Languages whose own rules differ from Unicode's defaults, by ISO 639-1 and 639-3 code.
DOTLESS_I = {"tr", "tur", "az", "aze"}  # as in Unicode's SpecialCasing.txt
_WRITE_VOWELS = {"yi", "yid", "ks", "kas"}  # their vowel marks make other letters
_TWO_YES = {"ps", "pus"}  # Pashto has the Arabic and the Persian ye as two letters
_NO_ALEF_MAKSURA = {"fa", "fas", "ur", "urd"}  # there it is a ye from an Arabic keyboard

JOINERS = "\u200c\u200d"
SINGLE_QUOTES = "'’‘´`"  # each may stand for a glottal stop
GLOTTAL_LETTERS = "ʼʻʽꞌ"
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
# Raised and lowered letters are other sounds, and spacing accents are tone or length marks.
_OWN_LETTER = regex.compile(r"[\p{Decomposition_Type=Super}\p{Decomposition_Type=Sub}\p{Sk}]")
# NFKC takes apart letters such as Armenian և and Thai ำ. Latin's ligatures are mere typesetting.
_WHOLE_LETTER = regex.compile(r"(?V1)[[\p{L}\p{M}]&&\p{Decomposition_Type=Compat}--[ﬀ-ﬆ]]")
_SHAPES_A_LETTER = re.compile(r"[\u180b-\u180f\U000e0100-\U000e01ef]")
_APOSTROPHE = re.compile(f"[{SINGLE_QUOTES}{GLOTTAL_LETTERS}]")
_EDGE_APOSTROPHE = regex.compile(r"'(?:(?<![\p{L}\p{M}\p{N}].)|(?![\p{L}\p{N}]))")
_FINAL_TSHEG = regex.compile(r"[་།](?<=\p{Tibetan}.)[་།]*+(?!\p{L})")
_COMPOSING = regex.compile(r"[\P{NFC_Quick_Check=Yes}\P{Canonical_Combining_Class=0}]")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONG_TEXT = 2000  # characters
# Unicode 5.1 gave a letter of its own to each of these consonants with a virama and a joiner.
_DEAD_CONSONANTS = dict(zip("ണനരലളകত", "ൺൻർൽൾൿৎ", strict=True))

_Replacement = str | Callable[[regex.Match[str]], str]
# Rules that depend on a character's neighbours: (characters that call for it, pattern, result).
_Rules = list[tuple[str, str, _Replacement]]
_UNSEEN: _Rules = [  # a reader sees no change
    # It parts words in Thai, Khmer and the like. Elsewhere it only lets a long word wrap.
    (_ZERO_WIDTH_SPACE, r"\u200b(?<=\p{Line_Break=SA}.)\u200b*(?=\p{Line_Break=SA})", " "),
    (_ZERO_WIDTH_SPACE, r"\u200b", ""),
    ("\u200d", r"[ണനരലളക]്\u200d|ত্\u200d", lambda found: _DEAD_CONSONANTS[found[0][0]]),
    (JOINERS, r"[\u200c\u200d](?:(?<![\p{L}\p{M}].)|(?![\p{L}\p{M}]))", ""),
    ("\u0307", r"(?<=i)\u0307", ""),  # what lower-casing İ by the default rules leaves
]
_STRESS: _Rules = [
    # Cyrillic stress. NFC has made letters of ѓ and ќ; Montenegrin's с́ and з́ are letters too.
    ("\u0300\u0301", r"[\u0300\u0301](?<=\p{Cyrillic}(?<![сз])\p{M}+)", ""),
    # A grave accent tells short words apart in Bulgarian and Macedonian: ѝ, сѐ, нѐ.
    ("ѐ", r"ѐ(?:(?<=\p{L}{3})|(?=\p{L}))", "е"),
    ("ѝ", r"ѝ(?:(?<=\p{L}{2})|(?=\p{L}))", "и"),
]
_INSIDE_WORDS: _Rules = [
    ("‘´ʻ", r"[‘´ʻ](?<=[\p{L}\p{M}]\p{Join_Control}?.)(?=\p{Join_Control}?\p{L})", "'"),
    ("`", r"`(?<=\p{Cyrillic}.)(?=\p{Cyrillic})", "'"),
]
_GERSHAYIM: _Rules = [('"', r'"(?<=\p{WB=Hebrew_Letter}.)(?=\p{WB=Hebrew_Letter})', "״")]
_compiled = cache(regex.compile)  # most texts need none of them


def written(text: str, language: str | None, keep_case: bool) -> str:
    """Composed and in lower case, without invisible characters and typesetters' variants.

    >>> written("Вікно́ tsaⁿ ﬁn", None, False), written("Isınma", "tr", False)
    ('вікно́ tsaⁿ fin', 'ısınma')
    """
    return _rewritten(text, _as_written, _UNSEEN, None if keep_case else _lower(language))


def simplified(spelt: str, language: str | None, letters: str) -> str:
    """Less the marks that writers may leave out, unless they are `letters`, with ASCII digits.

    One apostrophe stands for all. At a word's edge it is a letter, which no tokeniser cuts off.

    >>> simplified("вікно́ ২০১০ ‘au п’ять", None, "")
    "вікно 2010 ʼau п'ять"
    """
    if not spelt.isascii():
        plain = _simplifier(language in _WRITE_VOWELS, letters)
        stress = [] if "\u0300" in letters or "\u0301" in letters else _STRESS
        spelt = _rewritten(spelt, plain, _UNSEEN + stress + _GERSHAYIM, None)
        spelt = _FINAL_TSHEG.sub("", spelt) if "་" in spelt or "།" in spelt else spelt
    spelt = spelt.replace("`", "'")
    return _EDGE_APOSTROPHE.sub("ʼ", spelt) if "'" in spelt else spelt


def flattened(text: str, language: str | None) -> str:
    """Version 2's spelling: NFKC and lower case, less the marks that writers may leave out."""
    plain = partial(_flat, keeps_vowels=language in _WRITE_VOWELS)
    rules = _UNSEEN + _STRESS + _INSIDE_WORDS + _GERSHAYIM
    return _rewritten(text, plain, rules, _lower(language))


def _rewritten(
    text: str, plain: Callable[[str], str], rules: _Rules, lower: Callable[[str], str] | None
) -> str:
    """By what stands for each character, and then by the rules that look at its neighbours."""
    if text.isascii():
        return lower(text) if lower else text
    present = ""
    for character in _distinct(text):
        present += (replacement := plain(character))
        if replacement != character:
            text = text.replace(character, replacement)
    text = _composed(text) if _COMPOSING.search(present) else text
    text = lowered = lower(text) if lower else text
    for characters, pattern, result in rules:
        if any(map(text.__contains__, characters)):
            text = _compiled(pattern).sub(result, text)
    if _ACCENT.search(present):  # ǰ is one character, though its capital is two
        text = _composed(text)
    if text == lowered:
        return text
    # A character that went may have stood between two that a rule joins.
    lines = zip(text.split(LINE_END), lowered.split(LINE_END), strict=True)
    return LINE_END.join(
        [new if new == old else _rewritten(new, plain, rules, lower) for new, old in lines]
    )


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


def _lower(language: str | None) -> Callable[[str], str]:
    capital_i = "ı" if language in DOTLESS_I else "I"
    return lambda text: text.replace("I", capital_i).replace("İ", "i").lower()


def _composed(text: str) -> str:
    """Line by line, as NFC passes quickly only over a string that needs no change at all."""
    return LINE_END.join([unicodedata.normalize("NFC", line) for line in text.split(LINE_END)])


@cache
def _as_written(character: str) -> str:
    if _OWN_LETTER.match(canonical := unicodedata.normalize("NFC", character)):
        return canonical if character < "\uff00" else unicodedata.normalize("NFKC", character)
    if _WHOLE_LETTER.match(canonical):
        return canonical
    if (compatible := unicodedata.normalize("NFKC", character)) != character:
        return "".join(map(_as_written, compatible))
    if _INVISIBLE.match(character) and not _SHAPES_A_LETTER.match(character):
        return ""
    return "-" if character == "‐" else character


@cache
def _simplifier(keeps_vowels: bool, letters: str) -> Callable[[str], str]:
    @cache
    def plain(character: str) -> str:
        if _APOSTROPHE.match(character):
            return "'"
        if character in letters or _OWN_LETTER.match(character):
            return character
        return _flat(character, keeps_vowels)

    return plain


@cache
def _flat(character: str, keeps_vowels: bool) -> str:
    if _KEPT_SYMBOL.match(canonical := unicodedata.normalize("NFC", character)):
        return canonical
    if (compatible := unicodedata.normalize("NFKC", character)) != character:
        return "".join(_flat(each, keeps_vowels) for each in compatible)
    if _INVISIBLE.match(character) or (not keeps_vowels and _VOWEL_MARK.match(character)):
        return ""
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return _PUNCTUATION.get(character, character)
