"""The editor's sheet, as .xlsx or .tsv."""

import csv
import io
from pathlib import Path

import xlsxwriter

from gri.core.files import writing
from gri.core.printable import printable
from gri.formats.spreadsheets import as_text
from gri.glossary.entries import Entry, Glossary

# With their widths in characters. What the editor fills in is on the first screen.
COLUMNS = {
    **{"headword": 20, "translation": 20, "score": 9, "alternatives": 30},
    **{"verdict": 10, "correction": 20, "count": 9, "forms": 36},
    **{"example": 60, "target_example": 60},
}
FILLED_IN = "verdict", "correction"
SHADE = "FFF8DC"  # of those columns
_ADDED_ROWS = 1000  # below the entries, which are ready for the editor's own headwords


def write_tsv(path: Path, glossary: Glossary) -> None:
    """With no byte-order mark, which Python's `csv` would take into the first heading."""
    with writing(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        sheet = csv.writer(stream, dialect="excel-tab", lineterminator="\n")
        sheet.writerow(COLUMNS)
        for entry in glossary.entries:
            cells = _cells(entry).values()
            sheet.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)


def write_xlsx(path: Path, glossary: Glossary) -> None:
    """Made in memory, since XlsxWriter hides a full disk behind errors of its own."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet, last = workbook.add_worksheet("Glossary"), len(glossary.entries)
        for place, (column, width) in enumerate(COLUMNS.items()):
            sheet.set_column(place, place, width, workbook.add_format(_style(column)))
        sheet.write_row(0, 0, COLUMNS, workbook.add_format({"bold": True, "bottom": 1}))
        for row, entry in enumerate(glossary.entries, 1):
            for place, cell in enumerate(_cells(entry).values()):
                if isinstance(cell, str) and cell:  # `write` would guess at formulas and links
                    sheet.write_string(row, place, printable(cell))
                elif isinstance(cell, int | float):
                    sheet.write_number(row, place, cell)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, last, len(COLUMNS) - 1)
        verdict = list(COLUMNS).index("verdict")
        choices = {
            "validate": "list",
            "source": ["yes", "no"],
            "error_message": "Choose yes or no. A better translation goes under correction.",
        }
        sheet.data_validation(1, verdict, last + _ADDED_ROWS, verdict, choices)
    with writing(path) as draft:
        draft.write_bytes(content.getvalue())


def _cells(entry: Entry) -> dict[str, str | float | None]:
    return {
        "headword": entry.headword,
        "translation": entry.translation,
        "score": None if entry.score is None else round(entry.score, 4),
        "alternatives": "; ".join(entry.alternatives),
        "verdict": "yes" if entry.accepted else "",
        "correction": "",
        "count": entry.count,
        "forms": "; ".join(entry.forms),
        "example": entry.example,
        "target_example": entry.target_example,
    }


def _style(column: str) -> dict[str, object]:
    """The format `@` keeps a typed correction such as `may 1` from becoming a date."""
    number_format = {"score": "0.00", "count": "#,##0"}.get(column, "@")
    shade = {"bg_color": f"#{SHADE}", "border": 1, "border_color": "#D9DEE5"}
    wraps = column.endswith("example") or column == "alternatives"
    style = {"num_format": number_format, "valign": "top", "text_wrap": wraps}
    return style | (shade if column in FILLED_IN else {})
