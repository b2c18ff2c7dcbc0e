"""Differences that only some orthographies ignore: tone and length marks, and a user's own list."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache

import regex

# Accents that mark tone, stress or length, and the signs that do so beside a letter.
TONE_AND_LENGTH = (
    "\u0300\u0301\u0302\u0304\u0306\u030b\u030c\u030d\u030f\u0311\u0331"
    "\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9ːˑ꞉:ˈˌˊˋˆˇˉ˗꞊˥˦˧˨˩⁰¹²³⁴⁵"
)
_SELDOM = 0.01  # of a text's words; a mark that fewer have is there only in loans
_FEWEST_WITNESSES = 3  # entries that must show that text and dictionary differ in a mark
_MOST_ROUNDS = 10
_WORD = regex.compile(r"\S+")

Pairs = tuple[tuple[str, str], ...]


def without_marks(text: str, marks: str = TONE_AND_LENGTH) -> str:
    """
    >>> without_marks("ẹ̀kọ́ ka:nen")
    'ẹkọ kanen'
    """
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).translate(_table(marks)))


def optional_marks(text_words: Collection[str], headwords: Iterable[str] = ()) -> str:
    """The tone and length marks by which this text tells no words apart. All words are normalised.

    Either it hardly has the mark, or most of the headwords that it has differ from it in that mark.

    >>> "\u0301" in optional_marks(["ba", "so"], ["bá"]), "\u0301" in optional_marks(["sí", "si"])
    (True, False)
    """
    decomposed = unicodedata.normalize("NFD", "\n".join(text_words))
    usual = [mark for mark in TONE_AND_LENGTH if decomposed.count(mark) > _SELDOM * len(text_words)]
    agree, differ = _witnesses(set(text_words), headwords) if usual else (Counter(), Counter())
    kept = [mark for mark in usual if differ[mark] < max(_FEWEST_WITNESSES, 2 * agree[mark])]
    return "".join(mark for mark in TONE_AND_LENGTH if mark not in kept)


def _witnesses(words: set[str], headwords: Iterable[str]) -> tuple[Counter[str], Counter[str]]:
    """For each mark, the headwords that the text spells alike, and those that it has otherwise."""
    listed = list(words)
    by_bare = dict(zip(without_marks("\n".join(listed)).split("\n"), listed, strict=False))
    agree, differ = Counter[str](), Counter[str]()
    for headword in set(headwords):
        if headword in words:
            agree.update(_marks(headword))
        elif (bare := without_marks(headword)) in by_bare:
            differ.update(_marks(headword) ^ _marks(bare if bare in words else by_bare[bare]))
    return agree, differ


def _marks(word: str) -> set[str]:
    return set(unicodedata.normalize("NFD", word)).intersection(TONE_AND_LENGTH)


@cache
def _table(marks: str) -> dict[int, None]:
    return dict.fromkeys(map(ord, marks))


class Equivalents:
    """Respells words so that the two sides of each pair, letters or whole words, come out alike.

    The longest match wins, so `ch ch` guards `ch` against a rule for `c`.

    >>> respell = Equivalents([("qu", "k"), ("c", "k"), ("ch", "ch"), ("hu", "w"), ("w", "u")])
    >>> respell("quichihua cuali")
    'kichiwa kwali'
    """

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._stands_for = _representatives([(_nfd(one), _nfd(other)) for one, other in pairs])
        longest_first = sorted(filter(None, self._stands_for), key=len, reverse=True)
        self._pattern = regex.compile("|".join(map(_whole_letters, longest_first)) or "(?!)")
        self._word = lru_cache(1 << 16)(self._respelt)

    def __call__(self, text: str) -> str:
        return _WORD.sub(lambda found: self._word(found[0]), text)

    def _respelt(self, word: str) -> str:
        """Until nothing changes, since one replacement may call for another."""
        text = _nfd(word)
        for _ in range(_MOST_ROUNDS):
            text, before = self._pattern.sub(lambda found: self._stands_for[found[0]], text), text
            if text == before:
                break
        return unicodedata.normalize("NFC", text) or word


def _representatives(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Pairs that share a spelling make one class. Its shortest stands for it, so no word grows."""
    classes: dict[str, set[str]] = {}
    for pair in pairs:
        joined = set(pair).union(*(classes.get(each, ()) for each in pair))
        classes |= dict.fromkeys(joined, joined)
    uses, seconds = Counter(each for pair in pairs for each in pair), {to for _, to in pairs}
    return {
        spelling: min(alike, key=lambda each: (len(each), -uses[each], each not in seconds, each))
        for spelling, alike in classes.items()
    }


def _whole_letters(spelling: str) -> str:
    """A rule for `n` leaves `ñ` alone, but a rule for a bare accent applies under any letter."""
    is_accent = unicodedata.category(spelling[0]).startswith("M")
    return regex.escape(spelling) + ("" if is_accent else r"(?![\u0300-\u036f])")


def _nfd(text: str) -> str:
    return unicodedata.normalize("NFD", text)
