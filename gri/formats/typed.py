"""The words in a cell as people type it: for dictionaries of any format, and for corrections."""

import html
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import regex

from gri.core.printable import one_line

# Every script's comma and semicolon. One before three digits is part of a number.
_LIST_MARK = regex.compile(
    r"[;|\n،؛、，；﹐﹑﹔､՝፣፤၊᠂᠈߸꓾꘍᭞꧈\u037e]|,(?!\d{3})|(?<=[^\s\d/]{2}) ?/ ?(?=[^\s\d/]{2})"
    r"|(?:^|\s)\d\d?[.)]\s+(?=\p{L})"  # the number of a sense
)
_REMARK = regex.compile(r"\p{Ps}(?<![„‚〝])[^\p{Ps}\p{Pe}]*\p{Pe}|<[^<>]*>")
_DEEPEST_REMARK = 3
_MARKUP = regex.compile(r"</\w+>|<br ?/?>|<img\b|\[sound:", regex.IGNORECASE)
_ENTITY = regex.compile(r"&#?\w+;")
_TAG = regex.compile(r"</?[A-Za-z][^<>]*>|\[sound:[^]]*\]")
_BREAK = regex.compile(r"<br\s*/?>|</?(?:div|p|li|tr|td|dd|dt)\b[^<>]*>|\\n", regex.IGNORECASE)
_LABEL = regex.compile(
    r"<(\w+)[^<>]*>\s*(?:n|v|adj|adv|prep|pron|conj|interj|noun|verb|adjective|adverb|pronoun"
    r"|preposition|conjunction|interjection)\.?\s*</\1>"
)
_EMPHASIS = regex.compile(r"(?|\*\*([^*]+)\*\*|\[\[(?:[^][|]*\|)?([^][|]+)\]\]|\|\w\w\{([^{}]*)\})")
_NUMBERED = regex.compile(r"(\D+[\p{L}\p{M}'’]) ?([1-9]|[₁-₉]|[¹²³⁴-⁹])")
_LOWERED = "₁₂₃₄₅₆₇₈₉"
_MOST_NUMBERED = 0.9  # of the headwords; where more end in a digit, it is their tone


def plain(cell: str) -> str:
    """Composed, and without markup. Its line breaks stay.

    >>> plain('<i>noun</i><br><b>canoe</b> &amp; [[boat]]')
    'canoe & boat'
    """
    if cell.isalpha():
        return unicodedata.normalize("NFC", cell)
    if _MARKUP.search(cell):
        unlabelled = _LABEL.sub("", cell)
        cell = unlabelled if _has_letter(_TAG.sub("", _BREAK.sub("", unlabelled))) else cell
        cell = _TAG.sub("", _BREAK.sub("\n", cell))
    cell = _EMPHASIS.sub(r"\1", _ENTITY.sub(lambda found: html.unescape(found[0]), cell))
    return "\n".join(filter(None, map(one_line, unicodedata.normalize("NFC", cell).split("\n"))))


def items(cell: str) -> list[str]:
    """The words or phrases that a `plain` cell lists, without remarks in brackets.

    >>> items("house, home (building)"), items("1. 家（いえ）、住宅 2. 家庭")
    (['house', 'home'], ['家', '住宅', '家庭'])
    """
    if cell.isalpha():
        return [cell]
    cell = without_remarks(cell)
    listed = [item for each in _LIST_MARK.split(cell) if (item := each.strip())]
    return listed if listed and all(map(_has_letter, listed)) else [one_line(cell)]


def without_remarks(cell: str) -> str:
    """A cell that is all in brackets keeps them."""
    bare = cell
    for _ in range(_DEEPEST_REMARK):
        bare = _REMARK.sub("", bare)
    lines = (" ".join(line.split()) for line in bare.split("\n"))
    return "\n".join(filter(None, lines)) if _has_letter(bare) else cell


def homographs(headwords: Sequence[str]) -> dict[str, str]:
    """Those that end in the number of a homograph, and each without it.

    Digits are letters and tones too. So a plain or raised one counts only where most words that
    have one are numbered from 1 with no gap.

    >>> homographs(["waka₂", "marama1", "marama2", "ta7", "ika"])
    {'waka₂': 'waka', 'marama1': 'marama', 'marama2': 'marama'}
    """
    words, series = set(headwords), defaultdict[str, dict[str, int]](dict)
    found = {}
    for match in filter(None, map(_NUMBERED.fullmatch, (w for w in headwords if w[-1:].isdigit()))):
        if match[2] in _LOWERED and not match[1][-1].isupper():  # as CO₂ is
            found[match[0]] = match[1]
        else:
            series[match[1]][match[0]] = unicodedata.digit(match[2])

    def is_counted(base: str) -> bool:
        numbers = {*series[base].values(), *[1] * (base in words)}
        return numbers == set(range(1, len(numbers) + 1))

    counted = [base for base in series if is_counted(base)]
    whole = [base for base in counted if len(series[base]) + (base in words) > 1]
    with_digits = sum(any(map(str.isdigit, word)) for word in words) - len(found)
    are_tones = with_digits > _MOST_NUMBERED * len(words)
    if 2 * sum(len(series[base]) for base in whole) >= with_digits and not are_tones:
        found |= {word: base for base in counted for word in series[base]}
    return found


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))
