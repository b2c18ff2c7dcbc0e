"""A language's own alphabetical order, by ICU's collation.

icu4py brings ICU with all its locales, but has no collator yet, so ICU's C functions are called.
"""

import ctypes
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import regex

_NO_SIGNS = regex.compile(r"^[^\p{L}\p{N}]+")
_LEVEL_END = b"\x01"  # in a sort key: after the letters come the accents, and then the case
_DEFAULT = -1


class Alphabet:
    """`letters`, if they are given, come before all others, and in their own order.

    >>> sorted(["ñu", "nube", "Ávila", "ola", "azul"], key=Alphabet("es").key)
    ['Ávila', 'azul', 'nube', 'ñu', 'ola']
    >>> sorted(["ngor", "nu", "o"], key=Alphabet(None, ["n", "ng", "o"]).key)
    ['nu', 'ngor', 'o']
    """

    def __init__(self, lang: str | None, letters: Sequence[str] = ()) -> None:
        self.letters = [unicodedata.normalize("NFC", each).lower() for each in letters]
        self._collator = _collator(lang or "und", tuple(self.letters))

    def key(self, word: str) -> bytes:
        """The hyphen of an affix and the like do not count at its start."""
        text = self._bare(word).encode("utf-16-le", errors="replace")
        sort_key = _function("ucol_getSortKey")
        arguments = self._collator, text, len(text) // 2
        key = ctypes.create_string_buffer(size := sort_key(*arguments, None, 0))
        sort_key(*arguments, key, size)
        return key.value

    def initials(self, ordered: Iterable[str]) -> list[str]:
        """The letter that each word stands under, such as `A` for `águila`, and `Ch` in Czech."""
        names: dict[bytes, str] = {}
        found = []
        for word in map(self._bare, ordered):
            signs, whole = regex.findall(r"\X", word) or [""], self._letters_of(word)
            starts = ("".join(signs[:size]) for size in range(1, len(signs) + 1))
            letter = next(each for each in starts if whole.startswith(self._letters_of(each)))
            plain = unicodedata.normalize("NFD", letter)[:1]
            name = plain if self._letters_of(plain) == self._letters_of(letter) else letter
            found.append(names.setdefault(self._letters_of(letter), name.capitalize()))
        return found

    def _letters_of(self, word: str) -> bytes:
        return self.key(word).partition(_LEVEL_END)[0]

    def _bare(self, word: str) -> str:
        return (
            word if word.lower().startswith((*self.letters,)) else _NO_SIGNS.sub("", word) or word
        )


@cache
def _collator(lang: str, letters: tuple[str, ...]) -> ctypes.c_void_p:
    status = ctypes.byref(ctypes.c_int(0))
    if not letters:
        return ctypes.c_void_p(_function("ucol_open", ctypes.c_void_p)(lang.encode(), status))
    cases = (dict.fromkeys([each, each.capitalize(), each.upper()]) for each in letters)
    escaped = (" <<< ".join(regex.sub(r"[^\p{L}\p{M}]", r"\\\g<0>", s) for s in c) for c in cases)
    rules = ("&[before 1]a < " + " < ".join(escaped)).encode("utf-16-le")
    open_rules = _function("ucol_openRules", ctypes.c_void_p)
    if not (opened := open_rules(rules, len(rules) // 2, _DEFAULT, _DEFAULT, None, status)):
        raise ValueError("these letters make no alphabet")
    return ctypes.c_void_p(opened)


@cache
def _function(name: str, returns: Any = ctypes.c_int32) -> Any:
    import icu4py.messageformat  # which is linked to the part of ICU that collates

    major = icu4py.icu_version.partition(".")[0]
    function = getattr(ctypes.CDLL(icu4py.messageformat.__file__), f"{name}_{major}")
    function.restype = returns
    return function
