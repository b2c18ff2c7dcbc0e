"""Synonym lists: Sudachi's `synonyms.txt`, or one group of words a line."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.formats.cells import split_cells
from gri.formats.rows import read_rows
from gri.formats.workbooks import is_workbook
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

_SUDACHI_ROW = re.compile(r'"?\d+"?([,;\t])(?:[^,;\t]*\1){7}')
_KATAKANA = re.compile("[ァ-ヺー・]+")
_FULL_SIZE = str.maketrans("ァィゥェォャュョヂヅ", "アイウエオヤユヨジズ", "ーッ・")
_B_FOR_V = {"ヴァ": "バ", "ヴィ": "ビ", "ヴェ": "ベ", "ヴォ": "ボ", "ヴ": "ブ"}


class _Member(NamedTuple):
    group: str
    form: tuple[str, ...]  # members that share it differ only in spelling
    expands: bool  # if not, it is only ever a target


class Synonyms:
    def __init__(self, normalizer: Normalizer | None = None) -> None:
        self._normalize = normalizer or Normalizer()
        self._members: dict[str, list[_Member]] = {}

    @classmethod
    def read(
        cls, path: Path, encoding: str | None = None, normalizer: Normalizer | None = None
    ) -> "Synonyms":
        synonyms, is_sudachi, alone = cls(normalizer), False, []
        for number, line in _lines(path, encoding):
            if sudachi := _SUDACHI_ROW.match(line.strip()):
                cells, is_sudachi = split_cells(line, sudachi[1]), True
                if cells[2] != "2" and cells[8]:  # 2 means never
                    synonyms._add(cells[8], _Member(cells[0], tuple(cells[3:6]), cells[2] != "1"))
                continue
            if is_sudachi and line.strip(',;" \t'):
                raise InputError("expected a group's number and a word in column 9", path, number)
            if len(words := _listed_words(line)) == 1:
                alone.append(number)
                continue
            for word in words:
                synonyms._add(word, _Member(f"line {number}", (word,), True))
        if not synonyms._members:
            raise InputError("no synonyms: each line needs two words or more", path)
        if alone:
            cause = "rows skipped, which hold only one word"
            log.warning("%s: %d %s (the first on line %d)", path, len(alone), cause, alone[0])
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
        self._members.setdefault(self._normalize(word), []).append(member)

    def _shared(self, one: str, other: str) -> list[tuple[_Member, _Member]]:
        others = self._members.get(other, ())
        return [(a, b) for a in self._members.get(one, ()) for b in others if a.group == b.group]


def _lines(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    """All but comments."""
    if is_workbook(path):
        return ((number, "\t".join([*cells, ""])) for number, cells in read_rows(path, "\t"))
    return (line for line in read_lines(path, encoding) if not line[1].lstrip('" ').startswith("#"))


def _listed_words(line: str) -> list[str]:
    line = unicodedata.normalize("NFKC", line).replace("=>", ",").replace("、", ",")
    separator = next((mark for mark in "\t;,|" if mark in line), " ")
    return list(filter(None, split_cells(line, separator)))


def _sound(katakana: str) -> str:
    for spelling, plain in _B_FOR_V.items():
        katakana = katakana.replace(spelling, plain)
    return katakana.translate(_FULL_SIZE)
