"""The rows of a CSV or TSV file, or of a workbook."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from gri.core.files import read_lines
from gri.formats.cells import NumberedLine, join_wrapped, split_cells
from gri.formats.workbooks import Row, is_workbook, workbook_rows


def read_rows(path: str | Path, separator: str, encoding: str | None = None) -> Iterator[Row]:
    """Each row's first line and its cells. A workbook needs no `separator` or `encoding`."""
    if is_workbook(path):
        return iter(workbook_rows(path))
    return split_rows(read_lines(path, encoding), separator)


def split_rows(lines: Iterable[NumberedLine], separator: str) -> Iterator[Row]:
    """Numbered lines to rows, streamed. A quoted cell keeps its line breaks."""
    return ((n, split_cells(row, separator)) for n, row in join_wrapped(lines, separator))
