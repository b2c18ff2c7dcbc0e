"""Reading `lexicon.tsv`, the ranked and scored translations that a run delivers."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.formats.cells import split_cells
from gri.formats.workbooks import Row, is_workbook, workbook_rows
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

COLUMNS = ("source", "rank", "target", "score")
# The last column's headings, and whether each says that it holds probabilities.
_SCORES = {"probability": True, "similarity": False, "score": None}
_HEADER_WITHIN = 20  # lines: a title or comments may stand above the header
_FIRST_ROW = re.compile(r"[^\t]+\t1\t[^\t]+\t-?\d+\.\d+\s*")  # as `gri translate` prints it
_ANY_LANGUAGE = Normalizer()


class _Header(NamedTuple):
    line: int  # 0 if the file has none
    separator: str
    names: list[str]

    @property
    def score(self) -> str:
        return next(name for name in _SCORES if name in self.names)


def is_lexicon(path: str | Path, encoding: str | None = None) -> bool:
    """Whether the file has a lexicon's columns, as a plain dictionary has not."""
    return _find_header(path, encoding) is not None


def has_probabilities(path: str | Path, encoding: str | None = None) -> bool | None:
    """What the heading of a lexicon's scores says of them. `score` says nothing."""
    header = _find_header(path, encoding)
    return _SCORES[header.score] if header else None


def read_lexicon(
    path: str | Path,
    encoding: str | None = None,
    source: Normalizer = _ANY_LANGUAGE,
    target: Normalizer = _ANY_LANGUAGE,
) -> dict[str, list[tuple[str, float]]]:
    """Each normalised source word's candidates in order of rank, as (spelling, score)."""
    header = _find_header(path, encoding)
    if header is None:
        raise InputError(f"a lexicon starts with the header '{' '.join(COLUMNS)}'", path)
    ranked = _ranked(header, path, encoding)
    if not ranked:
        raise InputError("the lexicon has a header but no rows", path)
    guesses = {guess for candidates in ranked.values() for _, guess, _ in candidates}
    spelt = {guess: target.spelling(guess) for guess in guesses}
    lexicon: dict[str, list[tuple[str, float]]] = {}
    repeats = []
    for word, normalized in zip(ranked, source.each(list(ranked)), strict=True):
        if normalized in lexicon:
            repeats.append(word)
        else:
            rows = sorted((rank, spelt[guess], score) for rank, guess, score in ranked[word])
            lexicon[normalized] = [row[1:] for row in rows]
    if repeats:
        message = "%s: %d source words, such as '%s', respell an earlier one, whose rows are used"
        log.warning(message, path, len(repeats), repeats[0])
    return lexicon


def _ranked(
    header: _Header, path: str | Path, encoding: str | None
) -> dict[str, list[tuple[int, str, float]]]:
    source, rank, target, score = map(header.names.index, (*COLUMNS[:3], header.score))
    ranked: dict[str, list[tuple[int, str, float]]] = {}
    blank = 0
    for number, cells in _rows(header, path, encoding):
        try:
            if cells[source].isspace() or cells[target].isspace():
                blank += 1  # published vectors hold words such as a lone no-break space
                continue
            value = float(cells[score].replace(",", ".").replace("−", "-"))
            word, guess = cells[source].strip(), cells[target].strip()
            candidate = int(float(cells[rank].replace(",", "."))), guess, value
            if not (math.isfinite(value) and word and guess):
                raise ValueError
            ranked.setdefault(word, []).append(candidate)
        except (IndexError, ValueError, OverflowError):
            is_filled = any(cell.strip() for cell in cells)
            if is_filled and not cells[0].startswith("#") and _names(cells) != header.names:
                cause = "expected a word, a whole-number rank, a translation and a finite score"
                raise InputError(cause, path, number) from None
    if blank:
        log.warning("%s: %d rows are skipped, as a word of theirs is only white space", path, blank)
    return ranked


def _rows(header: _Header, path: str | Path, encoding: str | None) -> Iterator[Row]:
    if is_workbook(path):
        return (row for row in workbook_rows(path) if row[0] > header.line)
    lines = read_lines(path, encoding)
    return ((n, _cells(line, header.separator)) for n, line in lines if n > header.line)


def _find_header(path: str | Path, encoding: str | None) -> _Header | None:
    for header in _possible_headers(path, encoding):
        missing = [column for column in COLUMNS[:3] if column not in header.names]
        missing += [] if _SCORES.keys() & header.names else ["score"]
        if not missing:
            return header
        if header.names[:2] == ["source", "rank"]:  # as a dictionary, ranks would be translations
            raise InputError(f"no column is named {missing[0]}", path, header.line)
    return None


def _possible_headers(path: str | Path, encoding: str | None) -> list[_Header]:
    if is_workbook(path):
        rows = workbook_rows(path, quiet=True)[:_HEADER_WITHIN]
        return [_Header(number, "", _names(cells)) for number, cells in rows]
    with closing(read_lines(path, encoding)) as stream:  # type: ignore[type-var]
        lines = list(islice(stream, _HEADER_WITHIN))
    if _FIRST_ROW.fullmatch(lines[0][1]):
        return [_Header(0, "\t", list(COLUMNS))]
    return [_Header(n, mark, _names(_cells(line, mark))) for n, line in lines for mark in "\t;,| "]


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _cells(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(separator)
    if separator != "\t":
        return split_cells(line, separator)
    return [_unquoted(cell) for cell in line.split(separator)]  # no word holds a tab


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes cells when it saves; a lone `"` is a word."""
    quoted = len(cell) > 2 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell
