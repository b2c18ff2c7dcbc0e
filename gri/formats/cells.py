"""Cutting lines into cells, as spreadsheets quote them.

The `csv` module will not do: a lone `"` is a word in real dictionaries, and it takes that for
the start of a cell that swallows the lines below.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache

SEPARATORS = ("\t", ";", ",", "|", " ")
_MAX_LINES_IN_CELL = 100_000  # bounds the memory that an unclosed quote can take
_IN_QUOTES = r'(?:[^"]++|"")*+'

NumberedLine = tuple[int, str]  # its number, from 1, and its text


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
    lines: Iterable[NumberedLine], separator: str, lone_quotes: bool = False
) -> Iterator[NumberedLine]:
    """Rejoin the rows where a quoted cell holds line breaks. It reads ahead only in such a cell.

    With `lone_quotes`, as in a dictionary, a `"` may be a whole cell.
    """
    rest, ahead = iter(lines), deque[NumberedLine]()
    while first := ahead.popleft() if ahead else next(rest, None):
        number, row = first
        last = number
        while '"' in row and (opened := _open_cell(row, separator)):
            tail = _cell_tail(rest, ahead, separator)
            if not tail or _is_stray(
                opened, row, [line for _, line in tail], separator, lone_quotes
            ):
                break
            for at, line in tail:
                row += "\n" * max(at - last, 1) + line  # blank lines are not among `lines`
                last = at
                ahead.popleft()
        yield number, row


def _open_cell(row: str, separator: str) -> str | None:
    """From its quote onwards, the cell that is still open at the end of a row."""
    for cell in _cell(separator).finditer(row):
        opening = row[cell.start(2) :].lstrip() if (cell[2] or "").lstrip()[:1] == '"' else ""
        if re.fullmatch(f'"{_IN_QUOTES}', opening):
            return opening
    return None


def _cell_tail(
    rest: Iterator[NumberedLine], ahead: deque[NumberedLine], separator: str
) -> list[NumberedLine]:
    """The lines up to the one that closes an open cell as CSV demands; none if no line does."""
    closing = re.compile(rf'{_IN_QUOTES}"\s*?(?:{re.escape(separator)}|$)')
    tail: list[NumberedLine] = []
    waiting = iter(list(ahead))
    while len(tail) < _MAX_LINES_IN_CELL:
        if not (line := next(waiting, None)):
            if not (line := next(rest, None)):
                break
            ahead.append(line)
        tail.append(line)
        if not re.fullmatch(_IN_QUOTES, line[1]):
            return tail if closing.match(line[1]) else []
    return []


def _is_stray(opened: str, row: str, tail: list[str], separator: str, lone_quotes: bool) -> bool:
    """Whether two quotes are ordinary characters, in rows of a file that quotes nothing."""
    before_closing = tail[-1].partition('"')[0]
    are_lone = opened.rstrip()[1:2] in ("", separator) and before_closing[-1:] in ("", separator)
    if separator not in "\t " and not (lone_quotes and are_lone):
        return False
    inside = "\n".join([opened[1:], *tail[:-1], before_closing])
    are_rows = [line.count(separator) == row.count(separator) for line in tail]
    is_escaped = '""' in inside or '""' in tail[-1]
    return separator in inside and (all(are_rows) or (are_rows[-1] and not is_escaped))


@cache
def _cell(separator: str) -> re.Pattern[str]:
    two_lone_quotes = {" ": '(?![ \t]+")', "\t": '(?! *\t[ \t]*"(?!"))'}.get(separator, "")
    quoted = f'"{two_lone_quotes}({_IN_QUOTES})"'
    if separator == " ":
        return re.compile(rf"{quoted}(?![^ \t])|([^ \t]+)")
    mark = re.escape(separator)
    padding = rf"[^\S{mark}]*"
    return re.compile(rf"(?:^|(?<={mark}))(?:{padding}{quoted}{padding}(?={mark}|$)|([^{mark}]*))")
