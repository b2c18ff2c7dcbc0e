"""An editor's sheet may be replaced once the run has learnt all that they added to it."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gri.core.cache import fingerprint
from gri.core.errors import InputError
from gri.core.overwriting import OwnFile
from gri.formats.rows import read_rows
from gri.formats.workbooks import is_workbook, visible_sheets
from gri.glossary.writers.sheets import COLUMNS, FILLED_IN, SHADE
from gri.lexicon.sheets import read_verdicts
from gri.runs.run import Run

SHEETS = ".xlsx", ".tsv"
# Any other part of a workbook is a comment, a picture, another tab or the like.
_PLAIN_PART = re.compile(
    r"\[Content_Types\]\.xml|.*\.rels|.*/|docProps/.*|xl/theme/.*"
    r"|xl/(workbook|styles|sharedStrings|worksheets/sheet1)\.xml"
)
_MARK = re.compile(rf'<fgColor (?!rgb="FF{SHADE}"|indexed="6[45]")|<strike(?! val="(0|false)")')
_FORMULA = re.compile(r"<f[ >]")
_NUMBERS = "score", "count"


@dataclass(frozen=True, kw_only=True)
class GlossaryFile(OwnFile):
    run: Run

    def notes(self, written: Path) -> dict[str, Any]:
        return {"entries": entries_checksum(written)}

    def is_spent(self, receipt: dict[str, Any]) -> bool:
        if not receipt.get("entries") or receipt["entries"] != entries_checksum(self.path):
            return False
        rows = read_rows(self.path, "\t")
        places = [list(COLUMNS).index(name) for name in FILLED_IN]
        if not any(any(cells[n : n + 1]) for _, cells in list(rows)[1:] for n in places):
            return True
        held = self.run.lexicon
        judged = read_verdicts(self.path, held.source, held.target).pairs
        if any(held.origin(word, to) is not origin for word, to, origin, _ in judged):
            cause = "this sheet has verdicts that the run has not learnt; choose another out="
            raise InputError(f"{cause}, or give it to `gri map run= corrections=`", self.path)
        return True


def entries_checksum(sheet: Path) -> str | None:
    """Of all but the verdicts, however a spreadsheet has sorted and saved the rows.

    None if the file is no sheet, or holds anything that is not in its cells.
    """
    try:
        if sheet.suffix.lower() not in SHEETS or (is_workbook(sheet) and not _is_plain(sheet)):
            return None
        header, *rows = (cells for _, cells in read_rows(sheet, "\t") if any(cells))
    except (InputError, ValueError, zipfile.BadZipFile):
        return None
    return fingerprint([_filled(header), sorted(filter(None, map(_entry, rows)))])


def _is_plain(workbook: Path) -> bool:
    visible_sheets(workbook)  # which refuses one that is too large to be unpacked here
    with zipfile.ZipFile(workbook) as parts:
        if not all(map(_PLAIN_PART.fullmatch, parts.namelist())):
            return False
        styles, cells = (
            parts.read(name).decode() if name in parts.namelist() else ""
            for name in ("xl/styles.xml", "xl/worksheets/sheet1.xml")
        )
    return not (_MARK.search(styles) or _FORMULA.search(cells))


def _entry(cells: list[str]) -> list[tuple[int, str]]:
    """Empty for a row that an editor has added, with only a headword and a correction."""
    names, kept = [*COLUMNS, *[""] * len(cells)], []
    for place, cell in _filled(cells):
        if names[place] in _NUMBERS and re.fullmatch(r"-?\d+([.,]\d+)?(e-?\d+)?", cell, re.I):
            cell = repr(float(cell.replace(",", ".")))
        if names[place] not in FILLED_IN:
            kept.append((place, cell))
    is_added = [place for place, _ in kept] == [0] and any(
        names[place] == "correction" for place, _ in _filled(cells)
    )
    return [] if is_added else kept


def _filled(cells: list[str]) -> list[tuple[int, str]]:
    return [(place, cell) for place, cell in enumerate(cells) if cell]
