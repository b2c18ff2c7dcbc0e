"""A program: from a workbook on standard input to its visible sheets, pickled, on standard output.

A small file can unpack to any size, and the parser aborts when memory runs out. So it has a process
of its own, whose memory is the argument.
"""

import io
import pickle
import re
import resource
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

OUT_OF_MEMORY = 3

Cell = tuple[int, int]  # its row and its column, from 0
Rows = dict[int, list[Any]]  # by their numbers, from 1
# A word that is typed after an apostrophe for no reason that a spreadsheet gives.
_WORD = re.compile(r"(?!(true|false)$)[^\W\d]\D*", re.IGNORECASE)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def filled_sheets(content: bytes) -> tuple[dict[str, list[tuple[int, list[Any]]]], list[str]]:
    """And the words that got back the apostrophe with which they were typed."""
    workbook, sheets, restored = CalamineWorkbook.from_filelike(io.BytesIO(content)), {}, []
    for each in workbook.sheets_metadata:
        if each.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(each.name)
        if not sheet.start:
            continue
        margin = [""] * sheet.start[1]
        numbered = enumerate(sheet.iter_rows(), 1)
        rows: Rows = {n: [*margin, *row] for n, row in numbered if row.count("") < len(row)}
        for row, column in _after_apostrophes(content, each.name):
            word = (rows.get(row + 1) or [])[column : column + 1]
            if word and isinstance(word[0], str) and _WORD.fullmatch(word[0]):
                rows[row + 1][column] = f"'{word[0]}"
                restored.append(f"'{word[0]}")
        for row, column in _errors(content, each.name):
            if cells := rows.get(row + 1):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = cells[column] or None
        for first, last in sheet.merged_cell_ranges or _merged_in_ods(content, each.name):
            _fill_down(rows, first, last[0])
        sheets[each.name] = list(rows.items())
    return sheets, restored


def _fill_down(rows: Rows, first: Cell, last_row: int) -> None:
    """A cell that is merged over several rows belongs to each. A title's empty rows stay empty."""
    if value := rows.get(first[0] + 1, [])[first[1] : first[1] + 1]:
        for number in range(first[0] + 2, min(last_row + 1, max(rows)) + 1):
            if number in rows:
                rows[number][first[1]] = value[0]


def _after_apostrophes(content: bytes, sheet: str) -> Iterator[Cell]:
    """Excel takes a leading apostrophe out of the cell, and marks the cell's style instead."""
    if (styles := _part(content, "xl/styles.xml", b"quotePrefix")) is None:
        return
    formats = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    marked = {str(n) for n, style in formats if style.get("quotePrefix") in ("1", "true")}
    if marked:
        yield from (at for at, cell in _cells(content, sheet) if cell.get("s") in marked)


def _errors(content: bytes, sheet: str) -> Iterator[Cell]:
    """Calamine reads an error value as an empty cell, and so a formula with no stored value."""
    for at, cell in _cells(content, sheet, rb'<f[ >]|t="e"'):
        has_no_value = cell.find("{*}f") is not None and not cell.findtext("{*}v")
        if cell.get("t") == "e" or (has_no_value and cell.get("t") != "str"):
            yield at


def _cells(content: bytes, sheet: str, having: bytes = b"") -> Iterator[tuple[Cell, Any]]:
    """Those of an .xlsx sheet, if it is one, and has that pattern."""
    if (book := _part(content, "xl/workbook.xml")) is None:
        return
    sheets = book.iterfind("{*}sheets/{*}sheet")
    ids = {v for s in sheets if s.get("name") == sheet for k, v in s.items() if k.endswith("}id")}
    links = _part(content, "xl/_rels/workbook.xml.rels")
    for target in (link.get("Target") for link in links if link.get("Id") in ids):
        root = _part(content, target[1:] if target[0] == "/" else f"xl/{target}", having)
        for cell in () if root is None else root.iter("{*}c"):
            if place := re.fullmatch(r"([A-Z]{1,3})(\d+)", cell.get("r", "")):
                letters = enumerate(reversed(place[1]))
                yield (int(place[2]) - 1, sum((ord(c) - 64) * 26**n for n, c in letters) - 1), cell


def _merged_in_ods(content: bytes, sheet: str) -> Iterator[tuple[Cell, Cell]]:
    """Calamine finds these only in Excel's formats."""
    root = _part(content, "content.xml", b"number-rows-spanned")
    for table in () if root is None else root.iter(f"{_TABLE}table"):
        row = 0
        for line in table.iter(f"{_TABLE}table-row") if table.get(f"{_TABLE}name") == sheet else ():
            column = 0
            for cell in line.iterchildren(f"{_TABLE}*"):
                if (span := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    yield (row, column), (row + span - 1, column)
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            row += int(line.get(f"{_TABLE}number-rows-repeated", 1))


def _part(content: bytes, name: str, having: bytes = b"") -> Any:
    """The root of a zipped workbook's part, or None."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if re.search(having, part := archive.read(name)):
            from lxml import etree

            return etree.fromstring(part, etree.XMLParser(resolve_entities=False, no_network=True))
    return None


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit holds already, or this is macOS
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
    try:
        pickle.dump(filled_sheets(sys.stdin.buffer.read()), sys.stdout.buffer)
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
