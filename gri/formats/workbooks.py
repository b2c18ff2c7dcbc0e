"""Spreadsheets' own files: .xlsx, .xls and .ods."""

import logging
from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import WORKBOOK_OPENINGS, reading

log = logging.getLogger(__name__)

Row = tuple[int, list[str]]  # its number, from 1, and its cells


def is_workbook(path: str | Path) -> bool:
    """By its first bytes. A pipe is never one, and is left unread."""
    if not Path(path).is_file():
        return False
    with reading(path, binary=True) as stream:
        return bool(stream.read(4).startswith(WORKBOOK_OPENINGS))


def workbook_rows(path: str | Path, quiet: bool = False) -> list[Row]:
    """The filled rows of the first visible sheet that has any. A warning names the others."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with reading(path, binary=True) as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        visible = (s for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
        sheets = [sheet for s in visible if (sheet := workbook.get_sheet_by_name(s.name)).height]
    except CalamineError as error:
        cause = f"not a workbook that can be opened ({error}); if it is a zip file, unpack it"
        raise InputError(cause, path) from None
    if not sheets:
        raise InputError("the workbook is empty", path)
    if (others := ", ".join(sheet.name for sheet in sheets[1:])) and not quiet:
        message = "%s: only the sheet %s is read, and not %s; to use another, move it to the front"
        log.warning(message, path, sheets[0].name, others)
    rows = ([_text(value) for value in row] for row in sheets[0].to_python(skip_empty_area=False))
    return [(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]


def _text(value: object) -> str:
    """A spreadsheet stores the id 24 as 24.0, and the word `true` as a truth value."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else repr(value)
    return str(value).replace("\r\n", "\n").strip()
