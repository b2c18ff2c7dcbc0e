"""Cutting lines into cells, as spreadsheets quote them.

The `csv` module will not do: a lone `"` is a word in real dictionaries, and it takes that for
the start of a cell that swallows the lines below.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

SEPARATORS = ("\t", ";", ",", "|", " ")
_MAX_LINES_IN_CELL = 50


def split_cells(line: str, separator: str) -> list[str]:
    """The cells of a line, unquoted and unpadded. A space stands for any run of spaces and tabs.

    >>> split_cells('a, "b, c",', ",")
    ['a', 'b, c', '']
    """
    if '"' in line:
        found = _cell(separator).findall(line)
        cells = [(quoted.replace('""', '"') or plain).strip() for quoted, plain in found]
        if len(cells) > 1 or line.strip() != f'"{separator}"':
            return cells
    if separator == " ":
        return [word for cell in re.split("[ \t]", line) if (word := cell.strip())]
    return [cell.strip() for cell in line.split(separator)]


def join_wrapped(
    lines: Sequence[tuple[int, str]], separator: str, first_column: int = 0
) -> Iterator[tuple[int, str]]:
    """Rejoin the rows where a quoted cell holds line breaks.

    Before `first_column` a word may start with `"`, so there the cell must also end its line.
    """
    start = 0
    while start < len(lines):
        number, line = lines[start]
        end = start + 1
        if line.count('"') % 2 and _opens_cell(line, separator, first_column):
            for last in range(end, min(len(lines), start + _MAX_LINES_IN_CELL)):
                if lines[last][1].count('"') % 2:
                    joined = " ".join(text for _, text in lines[start : last + 1])
                    if not _opens_cell(joined, separator, 0) or '""' in joined:
                        line, end = joined, last + 1
                    break
        yield number, line
        start = end


def _opens_cell(line: str, separator: str, first_column: int) -> bool:
    cells = split_cells(line, separator)
    return any(len(cell) > 1 and cell[0] == '"' for cell in cells[first_column:] or cells[-1:])


@cache
def _cell(separator: str) -> re.Pattern[str]:
    quoted = r'"(?!\s+")((?:[^"]|"")*)"'
    if separator == " ":
        return re.compile(rf"{quoted}(?![^ \t])|([^ \t]+)")
    mark = re.escape(separator)
    padding = rf"[^\S{mark}]*"
    return re.compile(rf"(?:^|(?<={mark}))(?:{padding}{quoted}{padding}(?={mark}|$)|([^{mark}]*))")
