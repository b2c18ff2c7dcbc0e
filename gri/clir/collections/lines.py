"""A collection's file, read once since it may be a pipe, and what was remarked on its rows."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.formats.rows import read_rows, split_rows
from gri.formats.workbooks import is_workbook

log = logging.getLogger(__name__)

Rows = Iterator[tuple[int, list[str]]]  # a line number, and that row's cells

OPENING_LINES = 20  # a title and comments may stand above the header
_RUN_COLUMNS = 6


class CollectionFile:
    """`opening` is the first lines but for comments, and `lines` is all of them."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.is_workbook = path, is_workbook(path)
        lines = iter(()) if self.is_workbook else read_lines(path, encoding)
        first: list[tuple[int, str]] = []
        self.opening: list[str] = []
        for number, line in lines:
            first.append((number, line))
            if not line.lstrip('" ').startswith("#"):
                self.opening.append(line)
            if len(self.opening) == OPENING_LINES:
                break
        self.first_lines = [line for _, line in first]
        self.lines: Iterator[tuple[int, str]] = chain(first, lines)
        self._counts: Counter[str] = Counter()
        self._first_remarked: dict[str, int] = {}

    def starts_with(self, mark: str) -> bool:
        return bool(self.opening) and self.opening[0].lstrip().startswith(mark)

    @property
    def is_json(self) -> bool:
        return self.starts_with("{") or (self.starts_with("[") and "\t" not in self.opening[0])

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """JSON Lines, with each key as a `heading` and each number as it was written."""
        for number, line in self.lines:
            if line.startswith("#"):
                continue
            try:
                members = json.loads(line, parse_int=str, parse_float=str).items()
            except (ValueError, AttributeError, RecursionError):
                raise InputError("each line must be one JSON object", self.path, number) from None
            yield number, {heading(key): value for key, value in members}

    def rows(self, separator: str) -> tuple[list[tuple[int, list[str]]], Rows]:
        """The opening rows and the rest, less the empty ones. A space is any white space."""
        if self.is_workbook:
            rows = read_rows(self.path, separator)
        elif separator == " ":
            rows = ((number, _spaced_cells(line)) for number, line in self.lines)
        else:
            rows = split_rows(self.lines, separator)
        filled = (row for row in rows if any(row[1]))
        return list(islice(filled, max(OPENING_LINES, len(self.first_lines)))), filled

    def remark(self, remark: str, line: int) -> None:
        self._counts[remark] += 1
        self._first_remarked.setdefault(remark, line)

    def warn(self) -> None:
        """Of every remark, once the file has been read."""
        for remark, count in self._counts.items():
            line = self._first_remarked[remark]
            where = (
                f"1 row, line {line}" if count == 1 else f"{count} rows, the first on line {line}"
            )
            log.warning("%s: %s (%s)", self.path, remark, where)


def _spaced_cells(line: str) -> list[str]:
    """Where tabs alone give all of a run's columns, a space is part of a cell, as in 1 234.5."""
    cells = line.split()
    if len(cells) > _RUN_COLUMNS and line.strip().count("\t") == _RUN_COLUMNS - 1:
        cells = [cell.strip() for cell in line.strip().split("\t")]
    return [cell.strip('"') for cell in cells] if '"' in line else cells


@lru_cache(1000)
def heading(cell: str) -> str:
    """A column's or key's name, however it was typed.

    >>> heading("# Query-ID")
    'query_id'
    """
    return re.sub(r"[\s-]+", "_", cell.lower().lstrip("# ").rstrip())
