"""Spreadsheets' own files: .xlsx, .xls and .ods."""

import datetime
import io
import logging
import pickle
import signal
import subprocess
import sys
import zipfile
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path

from gri.core.errors import InputError, TooLarge
from gri.core.files import WORKBOOK_OPENINGS, reading
from gri.core.limits import UNPACKED_BYTES

log = logging.getLogger(__name__)

Row = tuple[int, list[str]]  # its number, from 1, and its cells

_MEGABYTE = 2**20
_MOST_MEGABYTES = UNPACKED_BYTES // _MEGABYTE


class DateCell(str):
    """What a spreadsheet holds as a date or a time, as it does a word typed as `march 1`."""


class ErrorCell(str):
    """An error value, or a formula that was saved without its value. It reads as empty."""


def is_workbook(path: str | Path) -> bool:
    """By its first bytes. A pipe is never one, and is left unread."""
    if not Path(path).is_file():
        return False
    with reading(path, binary=True) as stream:
        return bool(stream.read(4).startswith(WORKBOOK_OPENINGS))


def workbook_rows(path: str | Path, quiet: bool = False) -> list[Row]:
    """The filled rows of the visible sheets, as one table. Row numbers run on through the sheets.

    Beside a table, a sheet with one cell in each row holds notes, and is no part of it.
    """
    if not (sheets := visible_sheets(path, quiet)):
        raise InputError("the workbook is empty", path)
    tables = {name: rows for name, rows in sheets.items() if any(map(_has_columns, rows))}
    (first, rows), *others = (tables or sheets).items()
    if tables and not quiet and (notes := [name for name in sheets if name not in tables]):
        log.warning("%s: taken for notes, as they hold no table: %s", path, ", ".join(notes))
    header = _from_header(rows)[0]
    for name, more in others:
        top, *below = _from_header(more)
        if _headings(top) != _headings(header):
            cause = f"the sheets {first} and {name} do not start with the same header"
            raise InputError(f"{cause}; give them one, or hide the sheet that is no data", path)
        last = rows[-1][0]
        rows += [(last + number, cells) for number, cells in below]
        if not quiet:
            log.info(
                "%s: the sheet %s is read too, with its row 1 as line %d", path, name, last + 1
            )
    return rows


def visible_sheets(path: str | Path, quiet: bool = True) -> dict[str, list[Row]]:
    """The filled rows of each that has any."""
    from gri.formats import unpack_workbook

    with reading(path, binary=True) as stream:
        content = b"".join(islice(iter(partial(stream.read, _MEGABYTE), b""), _MOST_MEGABYTES + 1))
    if _unpacked_size(content) > UNPACKED_BYTES:
        raise _too_large(path)
    program = [sys.executable, "-P", unpack_workbook.__file__, str(UNPACKED_BYTES)]
    done = subprocess.run(program, input=content, capture_output=True, check=False)
    if done.returncode in (unpack_workbook.OUT_OF_MEMORY, -signal.SIGABRT):
        raise _too_large(path)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].partition(": ")[2]
        cause = f"not a workbook that can be opened ({said}); if it is a zip file, unpack it"
        raise InputError(cause, path)
    unpacked, restored = pickle.loads(done.stdout)
    if restored and not quiet:
        message = "%s: %d cells, such as %s, were typed after an apostrophe that the sheet hides. "
        log.warning(f"{message}It is read as a letter", path, len(restored), restored[0])
    sheets = {
        name: [(number, cells) for number, row in rows if any(cells := list(map(_text, row)))]
        for name, rows in unpacked.items()
    }
    return {name: rows for name, rows in sheets.items() if rows}


def refuse_date(cell: str, path: str | Path, line: int) -> None:
    """For a cell that should hold words."""
    if isinstance(cell, DateCell):
        cause = f"the spreadsheet has made a date or a time of this cell ({cell})"
        raise InputError(f"{cause}; format it as text, and type it again", path, line)


def _unpacked_size(content: bytes) -> int:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return sum(member.file_size for member in archive.infolist())
    return len(content)


def _too_large(path: str | Path) -> TooLarge:
    cause = f"the limit on an unpacked workbook is {_MOST_MEGABYTES:,} MB"
    return TooLarge(f"{cause}; delete any stray cells far from its table, or save it as CSV", path)


def _has_columns(row: Row) -> bool:
    return sum(map(bool, row[1])) > 1


def _from_header(rows: list[Row]) -> list[Row]:
    """Without any titles above it."""
    return list(dropwhile(lambda row: not _has_columns(row), rows)) or rows


def _headings(row: Row) -> dict[int, str]:
    return {column: cell.casefold() for column, cell in enumerate(row[1]) if cell}


def _text(value: object) -> str:
    """A spreadsheet stores the id 24 as 24.0, and the word `true` as a truth value."""
    if value is None:
        return ErrorCell()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(value)
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else repr(value)
    return str(value).replace("\r\n", "\n").strip()
