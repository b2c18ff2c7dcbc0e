"""Tables with named columns, as people and spreadsheets save them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from operator import gt, lt
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.formats.cells import SEPARATORS, split_cells
from gri.formats.rows import split_rows
from gri.formats.workbooks import Row, is_workbook, refuse_date, workbook_rows
from gri.text.normalizer import Normalizer

_MAX_TITLE_LINES = 100
# 1,234 is a thousand and more in London, and one and a bit in Paris.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][-+]?\d+)?")
_GROUPED_BY_COMMAS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_GROUPING_SPACE = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")


class Headed(NamedTuple):
    headings: list[str]  # as they were typed
    names: list[str]
    above: Iterable[Row]
    below: Iterable[Row]
    separator: str


def read_headed(
    path: str | Path,
    columns: Sequence[str],
    encoding: str | None = None,
    within: int | None = _MAX_TITLE_LINES,
) -> Headed:
    """Every row, and the header that holds `columns`, which is `within` so many lines."""
    if is_workbook(path):
        sheet = workbook_rows(path)
        tops = [(number, "", cells) for number, cells in sheet[:within]]
        header, separator, cells = _find_header(tops, columns, path)
        above, below = ([r for r in sheet if side(r[0], header)] for side in (lt, gt))
        return Headed(cells, _names(cells, columns), above, below, separator)
    lines = list(read_lines(path, encoding))
    readings = (
        (number, mark, split_cells(line, mark))
        for number, line in lines[:within]
        for mark in sorted(SEPARATORS, key=lambda mark: mark not in line)
    )
    header, separator, cells = _find_header(readings, columns, path)
    rows = [split_rows([x for x in lines if side(x[0], header)], separator) for side in (lt, gt)]
    return Headed(cells, _names(cells, columns), rows[0], rows[1], separator)


def read_table(
    path: str | Path, columns: Sequence[str], encoding: str | None = None, words: Sequence[str] = ()
) -> pd.DataFrame:
    """The rows under the header that holds `columns`, as strings indexed by line number.

    Other columns are kept, under names in lower case with `_` for spaces and hyphens. Those
    named in `words` may hold no dates.
    """
    _, names, _, body, separator = read_headed(path, columns, encoding)
    rows = {}
    for number, cells in body:
        if not any(cells) or _is_comment(cells, len(names)) or _is_header(cells, names, columns):
            continue
        if any(cells[len(names) :]):
            cause = f"{len(cells)} cells under {len(names)} headings"
            raise InputError(f"{cause}; quote any cell that holds {separator!r}", path, number)
        for name, cell in zip(names, cells, strict=False):
            if name in words:
                refuse_date(cell, path, number)
        cells = [unicodedata.normalize("NFC", cell) for cell in cells]
        rows[number] = (cells + [""] * len(names))[: len(names)]
    if not rows:
        raise InputError("there are no rows under the header", path)
    index = pd.Index(list(rows), name="line")
    frame = pd.DataFrame(list(rows.values()), index=index, columns=names, dtype=str)
    return frame.loc[:, (frame.columns != "") & ~frame.columns.duplicated()]


def numbers(frame: pd.DataFrame, column: str, path: str | Path) -> pd.Series:
    """A column of `read_table` as finite floats. Decimal commas and per cent signs are read."""
    values = []
    shows_decimal_commas = None
    for line, cell in frame[column].items():
        text = _plain(cell)
        if _AMBIGUOUS.fullmatch(text):
            if shows_decimal_commas is None:
                shows_decimal_commas = any(map(_has_decimal_comma, frame.to_numpy().flat))
            if not shows_decimal_commas:
                readings = f"{text.replace(',', '.')} or {text.replace(',', '')}"
                raise InputError(f"{column} is {cell}; write either {readings}", path, line)
        value = _parse(text) / (100 if cell.endswith("%") else 1)
        if not math.isfinite(value):
            cause = f"is '{cell}', which is not a number" if cell else "is empty"
            raise InputError(f"{column} {cause}", path, line)
        values.append(value)
    return pd.Series(values, index=frame.index, name=column, dtype=float)


def _find_header(
    readings: Iterable[tuple[int, str, list[str]]], columns: Sequence[str], path: str | Path
) -> tuple[int, str, list[str]]:
    """The first (line, separator, cells) that holds `columns`."""
    missing, nearest = list(columns), None
    for number, separator, cells in readings:
        names = _names(cells, columns)
        absent = [column for column in columns if column not in names]
        if not absent:
            if twice := [column for column in columns if names.count(column) > 1]:
                raise InputError(f"two columns are named {twice[0]}", path, number)
            return number, separator, cells
        if len(absent) < len(missing):
            missing, nearest = absent, number
    cause = f"no column is named {' or '.join(missing)}" if nearest else "there is no header row"
    raise InputError(f"{cause}; the header must hold {', '.join(columns)}", path, nearest)


def _is_comment(cells: list[str], width: int) -> bool:
    return cells[0].startswith("#") and (len(cells) != width or not any(cells[1:]))


def _is_header(cells: list[str], names: list[str], columns: Sequence[str]) -> bool:
    """Joined files repeat it. The first cell settles most rows, which may hold whole articles."""
    return _names(cells[:1], columns) == names[:1] and _names(cells, columns) == names


def _names(cells: Sequence[str], columns: Sequence[str]) -> list[str]:
    spelling = {_key(column): column for column in columns}
    return [spelling.get(key, key) for key in map(_key, cells)]


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", Normalizer().spelling(heading).lstrip("# "))


def _plain(cell: str) -> str:
    return _GROUPING_SPACE.sub("", cell.removesuffix("%").strip().replace("−", "-"))


def _has_decimal_comma(cell: object) -> bool:
    text = _plain(str(cell))
    return bool(_DECIMAL_COMMA.fullmatch(text)) and not _AMBIGUOUS.fullmatch(text)


def _parse(text: str) -> float:
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(".", "").replace(",", ".")
    elif _GROUPED_BY_COMMAS.fullmatch(text):
        text = text.replace(",", "")
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan
