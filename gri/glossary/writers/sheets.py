"""The editor's sheet, as .xlsx or .tsv."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

import xlsxwriter

from gri.core.files import writing
from gri.core.printable import printable
from gri.formats import stamps
from gri.formats.spreadsheets import as_text
from gri.formats.stamps import Stamp
from gri.glossary.entries import Entry, Glossary
from gri.lexicon.sheets import as_typed

# With their widths in characters. What the editor fills in is on the first screen.
COLUMNS = {
    **{"headword": 20, "translation": 20, "score": 9, "alternatives": 30},
    **{"verdict": 10, "correction": 20, "origin": 10, "senses": 24},
    **{"part_of_speech": 16, "note": 24, "count": 9, "forms": 36},
    **{"example": 60, "target_example": 60},
}
FILLED_IN = "verdict", "correction"
SHADE = "FFF8DC"  # of those columns
_OWN_WIDTH = 24
_ADDED_ROWS = 1000  # below the entries, which are ready for the editor's own headwords
_LONGEST_CELL = 32_767  # characters, in Excel

Cells = dict[str, str | float | None]


def write_tsv(path: Path, glossary: Glossary) -> None:
    """With no byte-order mark, which Python's `csv` would take into the first heading."""
    columns = _columns(glossary)
    with writing(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        sheet = csv.writer(stream, dialect="excel-tab", lineterminator="\n")
        for cells in (columns, *(map(row.get, columns) for row in _rows(glossary))):
            sheet.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)


def write_xlsx(path: Path, glossary: Glossary) -> None:
    """Made in memory, since XlsxWriter hides a full disk behind errors of its own."""
    content, columns = io.BytesIO(), _columns(glossary)
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet, last = workbook.add_worksheet("Glossary"), len(glossary.entries)
        bold = workbook.add_format({"bold": True, "bottom": 1})
        for place, column in enumerate(columns):
            style, options = (
                workbook.add_format(_style(column)),
                {"hidden": column == stamps.COLUMN},
            )
            sheet.set_column(place, place, COLUMNS.get(column, _OWN_WIDTH), style, options)
            sheet.write_string(0, place, printable(column), bold)
        for row, cells in enumerate(_rows(glossary), 1):
            for place, cell in enumerate(map(cells.get, columns)):
                if isinstance(cell, str) and cell:  # `write` would guess at formulas and links
                    sheet.write_string(row, place, cell)
                elif isinstance(cell, int | float):
                    sheet.write_number(row, place, cell)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, last, len(columns) - 1)
        verdict = columns.index("verdict")
        choices = {
            "validate": "list",
            "source": ["yes", "no"],
            "error_message": "Choose yes or no. A better translation goes under correction.",
        }
        sheet.data_validation(1, verdict, last + _ADDED_ROWS, verdict, choices)
    with writing(path) as draft:
        draft.write_bytes(content.getvalue())


def _columns(glossary: Glossary) -> list[str]:
    own = dict.fromkeys(name for entry in glossary.entries for name in entry.columns)
    return [*COLUMNS, *own, stamps.COLUMN]


def _rows(glossary: Glossary) -> Iterator[Cells]:
    for entry in glossary.entries:
        cells: Cells = {
            name: printable(cell)[:_LONGEST_CELL] if isinstance(cell, str) else cell
            for name, cell in _cells(entry).items()
        }
        texts = {name: as_typed(str(cell)) for name, cell in cells.items() if cell is not None}
        yield cells | {stamps.COLUMN: str(Stamp.of(glossary.round, glossary.is_reverse, texts))}


def _cells(entry: Entry) -> Cells:
    return {
        "headword": entry.headword,
        "translation": entry.translation,
        "score": None if entry.score is None else round(entry.score, 4),
        "alternatives": "; ".join(entry.alternatives),
        "verdict": "yes" if entry.origin == "accepted" else "",
        "origin": entry.origin,
        "senses": "; ".join(entry.senses),
        "part_of_speech": entry.part_of_speech,
        "note": entry.note,
        "count": entry.count,
        "forms": "; ".join(entry.forms),
        "example": entry.example,
        "target_example": entry.target_example,
        **entry.columns,
    }


def _style(column: str) -> dict[str, object]:
    """The format `@` keeps a typed correction such as `may 1` from becoming a date."""
    number_format = {"score": "0.00", "count": "#,##0"}.get(column, "@")
    shade = {"bg_color": f"#{SHADE}", "border": 1, "border_color": "#D9DEE5"}
    wraps = column.endswith("example") or column in ("alternatives", "senses", "note")
    style = {"num_format": number_format, "valign": "top", "text_wrap": wraps}
    return style | (shade if column in FILLED_IN else {})
