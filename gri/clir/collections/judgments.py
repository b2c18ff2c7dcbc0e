"""Relevance judgments: TREC's four columns, NTCIR's letter grades, or columns with names."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gri.clir.collections import datasets
from gri.clir.collections.columns import IDS, read_columns
from gri.clir.collections.lines import CollectionFile
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_Row = tuple[int, str, str, str, str]  # the line, the topic, a letter, the document, the grade

_NAMES = {
    **IDS,
    "grade": ("relevance", "label", "rel", "grade", "judgment", "judgement", "relevant", "score"),
    "letter": ("iteration", "iter", "letter", "grade"),
}
_LETTERS = {"S": 3, "A": 2, "B": 1, "C": 0}
_LOWEST_LETTER = {"rigid": _LETTERS["A"], "relaxed": _LETTERS["B"]}
_GRADE = re.compile(r"L?([-+]?\d{1,4})([.,]0*)?")
_OTHER_COLUMNS = "for other columns, put a header above them, such as qid docno label"


@dataclass(frozen=True)
class Judgments:
    grades: dict[str, dict[str, int]]  # topic -> document -> grade
    min_grade: int = 1
    lettered: bool = False

    def relevant(self, topic: str) -> list[str]:
        return [name for name, grade in self.grades[topic].items() if grade >= self.min_grade]

    def under(self, relevance: str) -> "Judgments":
        """Letter grades under `rigid` (S and A) or `relaxed` (also B) relevance."""
        return Judgments(self.grades, _LOWEST_LETTER[relevance], self.lettered)


def read_qrels(
    path: Path,
    relevance: str | None = None,
    min_grade: int | None = None,
    encoding: str | None = None,
) -> Judgments:
    """Without `relevance`, letter grades are rigid unless the file's last column accepts a B."""
    rows = datasets.judgments(path) if datasets.is_dataset(path) else _rows(path, encoding)
    grades: dict[str, dict[str, int]] = {}
    lettered = accepts_b = False
    for line, topic, letter, document, mark in rows:
        if not (topic and document):
            raise InputError("the topic or the document is empty", path, line)
        if mark.upper() in _LETTERS:
            letter = mark
        if letter.upper() in _LETTERS:
            grade, lettered = _LETTERS[letter.upper()], True
            accepts_b |= letter.upper() == "B" and mark == "1"
        elif number := _GRADE.fullmatch(mark):
            grade = int(number[1])
        else:
            cause = f"the grade '{mark}' is not a whole number, S, A, B or C; {_OTHER_COLUMNS}"
            raise InputError(cause, path, line)
        if grades.setdefault(topic, {}).setdefault(document, grade) != grade:
            cause = f"{document} has two grades for topic {topic}"
            hint = f"; {_OTHER_COLUMNS}" if len(document) == 1 and document.isdigit() else ""
            raise InputError(cause + hint, path, line)
    if relevance and not lettered:
        log.warning("%s: relevance= is for letter grades; these are numbers (see min_grade=)", path)
    lowest = _LOWEST_LETTER[relevance or ("relaxed" if accepts_b else "rigid")] if lettered else 1
    judgments = Judgments(grades, min_grade or lowest, lettered)
    if not any(map(judgments.relevant, grades)):
        if any(grade > 0 for judged in grades.values() for grade in judged.values()):
            raise InputError("no document is relevant; see relevance= and min_grade=", path)
        cause = "no document is relevant: the column of grades holds nothing above 0"
        raise InputError(f"{cause}; {_OTHER_COLUMNS}", path)
    return judgments


def _rows(path: Path, encoding: str | None) -> Iterator[_Row]:
    file = CollectionFile(path, encoding)
    names, rows = read_columns(file, _NAMES)
    if names is None:
        yield from _by_position(rows, path)
    elif "grade" not in names:
        raise InputError("the header has no column of grades; name it label or relevance", path)
    else:
        for line, (topic, document, grade, *letter) in rows:
            yield line, topic, "".join(letter), document, grade
    file.warn()


def _by_position(rows: Iterator[tuple[int, list[str]]], path: Path) -> Iterator[_Row]:
    """Four cells a row. A file may leave the second out, as BEIR's do, but then in every row."""
    width = 0
    for line, cells in rows:
        while not cells[-1]:  # a spreadsheet pads its rows
            cells.pop()
        width = width or min(len(cells), 4)
        if width < 3 or min(len(cells), 4) != width:
            raise InputError("expected a topic, 0, a document and a grade", path, line)
        if len(cells) == 6 and cells[1] == "Q0":
            raise InputError("this is a run, not judgments", path, line)
        topic, letter, document, grade = (cells[0], "", *cells[1:]) if width == 3 else cells[:4]
        yield line, topic, letter, document, grade
