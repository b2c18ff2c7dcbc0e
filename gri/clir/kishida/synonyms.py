"""Synonym lists: Sudachi's `synonyms.txt`, or one group of words a line."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.formats.cells import split_cells
from gri.text.tokens import normalize

_SUDACHI_ROW = re.compile(r'"?\d+"?([,;\t])(?:[^,;\t]*\1){7}')
_KATAKANA = re.compile("[ァ-ヺー・]+")
_FULL_SIZE = str.maketrans("ァィゥェォャュョヂヅ", "アイウエオヤユヨジズ", "ーッ・")
_B_FOR_V = {"ヴァ": "バ", "ヴィ": "ビ", "ヴェ": "ベ", "ヴォ": "ボ", "ヴ": "ブ"}


class _Member(NamedTuple):
    group: str
    form: tuple[str, ...]  # members that share it differ only in spelling
    expands: bool  # if not, it is only ever a target


class Synonyms:
    def __init__(self) -> None:
        self._members: dict[str, list[_Member]] = {}

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> "Synonyms":
        synonyms, is_sudachi = cls(), False
        for number, line in read_lines(path, encoding):
            if line.lstrip('" ').startswith("#"):
                continue
            if sudachi := _SUDACHI_ROW.match(line.strip()):
                cells, is_sudachi = split_cells(line, sudachi[1]), True
                if cells[2] != "2" and cells[8]:  # 2 means never
                    synonyms._add(cells[8], _Member(cells[0], tuple(cells[3:6]), cells[2] != "1"))
                continue
            if is_sudachi and line.strip(',;" \t'):
                raise InputError("expected a group's number and a word in column 9", path, number)
            line = unicodedata.normalize("NFKC", line).replace("=>", ",").replace("、", ",")
            separator = next((mark for mark in "\t;,|" if mark in line), " ")
            if len(words := list(filter(None, split_cells(line, separator)))) > 1:
                for word in words:
                    synonyms._add(word, _Member(f"line {number}", (word,), True))
        if not synonyms._members:
            raise InputError("no synonyms: each line needs two words or more", path)
        return synonyms

    def are_synonyms(self, one: str, other: str) -> bool:
        return any(a.expands or b.expands for a, b in self._shared(one, other))

    def are_katakana_spellings(self, one: str, other: str) -> bool:
        """Whether these are one loanword spelt two ways, which the paper scores 0."""
        if not (_KATAKANA.fullmatch(one) and _KATAKANA.fullmatch(other)):
            return False
        listed = any(a.form == b.form for a, b in self._shared(one, other))
        return listed or _sound(one) == _sound(other)

    def _add(self, word: str, member: _Member) -> None:
        self._members.setdefault(normalize(word), []).append(member)

    def _shared(self, one: str, other: str) -> list[tuple[_Member, _Member]]:
        others = self._members.get(other, ())
        return [(a, b) for a in self._members.get(one, ()) for b in others if a.group == b.group]


def _sound(katakana: str) -> str:
    for spelling, plain in _B_FOR_V.items():
        katakana = katakana.replace(spelling, plain)
    return katakana.translate(_FULL_SIZE)
