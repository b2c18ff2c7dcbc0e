"""Runs and relevance judgments in TREC's formats, with NTCIR's letter grades."""

import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from gri.core.errors import InputError
from gri.core.files import read_lines

log = logging.getLogger(__name__)

Run = dict[str, dict[str, float]]  # topic -> document -> score
T = TypeVar("T")

_LETTERS = {"S": 3, "A": 2, "B": 1, "C": 0}
_LOWEST_LETTER = {"rigid": _LETTERS["A"], "relaxed": _LETTERS["B"]}
_GRADE = re.compile(r"L?([-+]?\d{1,4})(\.0*)?")
_NUMBERED = re.compile(r"C?0*(\d+)")
_HEADINGS = {"topic", "qid", "query", "query-id", "query_id", "topic_id"}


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
    grades: dict[str, dict[str, int]] = {}
    lettered = accepts_b = False
    for line, (topic, letter, document, mark) in _judgment_rows(path, encoding):
        if mark.upper() in _LETTERS:
            letter = mark
        if letter.upper() in _LETTERS:
            grade, lettered = _LETTERS[letter.upper()], True
            accepts_b |= letter.upper() == "B" and mark == "1"
        elif number := _GRADE.fullmatch(mark):
            grade = int(number[1])
        else:
            raise InputError(f"the grade '{mark}' is not a whole number, S, A, B or C", path, line)
        if grades.setdefault(topic, {}).setdefault(document, grade) != grade:
            raise InputError(f"{document} has two grades for topic {topic}", path, line)
    if relevance and not lettered:
        log.warning("%s: relevance= is for letter grades; these are numbers (see min_grade=)", path)
    lowest = _LOWEST_LETTER[relevance or ("relaxed" if accepts_b else "rigid")] if lettered else 1
    judgments = Judgments(grades, min_grade or lowest, lettered)
    if not any(map(judgments.relevant, grades)):
        raise InputError("no document is relevant; see relevance= and min_grade=", path)
    return judgments


def read_run(path: Path, encoding: str | None = None) -> tuple[Run, str]:
    """A run from any engine, and its tag. As in trec_eval, scores count and ranks do not."""
    run: Run = {}
    tag = path.stem
    for line, cells in _rows(path, encoding):
        try:
            topic, _, document, _, mark, *rest = cells
            score = float(mark.replace(",", "."))
            if math.isnan(score):
                raise ValueError
        except ValueError:
            cause = "expected a topic, Q0, a document, a rank, a score and a tag"
            raise InputError(cause, path, line) from None
        if document in run.setdefault(topic, {}):
            raise InputError(f"the document id {document} is repeated in topic {topic}", path, line)
        run[topic][document] = score
        tag = rest[0] if rest else tag
    return run, tag


def format_run(run: Run, tag: str) -> str:
    """Nine digits keep float32 scores apart, so that evaluation sees the order that we made."""
    if not any(run.values()):
        return "# no hits\n"  # an empty file would be taken for a failed download
    return "".join(
        f"{topic} Q0 {document} {rank} {score:.9g} {tag}\n"
        for topic, hits in run.items()
        for rank, (document, score) in enumerate(hits.items(), 1)
    )


def match_topics(by_topic: Mapping[str, T], ids: Collection[str]) -> dict[str, T]:
    """Respell keys as `ids` has them, where `7`, `007` and CLEF's `C007` can only be one topic."""
    spellings = Counter(map(_bare, {*by_topic, *ids}))
    unmatched = {_bare(name): name for name in ids if name not in by_topic}
    return {
        unmatched.get(_bare(name), name)
        if name not in ids and spellings[_bare(name)] == 2
        else name: value
        for name, value in by_topic.items()
    }


def some(names: Collection[str], most: int = 8) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + more


def _bare(topic: str) -> str:
    numbered = _NUMBERED.fullmatch(topic)
    return numbered[1] if numbered else topic


def _judgment_rows(path: Path, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    """Four cells a row. A file may leave the second out, as BEIR's do, but then in every row."""
    width = 0
    for line, cells in _rows(path, encoding):
        width = width or min(len(cells), 4)
        if width < 3 or min(len(cells), 4) != width:
            raise InputError("expected a topic, 0, a document and a grade", path, line)
        if len(cells) == 6 and cells[1] == "Q0":
            raise InputError("this is a run, not judgments", path, line)
        yield line, [cells[0], "", *cells[1:]] if width == 3 else cells[:4]


def _rows(path: Path, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    started = False
    for number, line in read_lines(path, encoding):
        cells = [cell.strip('"') for cell in unicodedata.normalize("NFC", line).split()]
        if not cells[0].startswith("#") and (started or cells[0].lower() not in _HEADINGS):
            started = True
            yield number, cells
