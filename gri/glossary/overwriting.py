"""An editor's sheet may be replaced once the run has learnt all that they added to it."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gri.core.cache import fingerprint
from gri.core.errors import InputError
from gri.core.overwriting import OwnFile
from gri.formats import stamps
from gri.formats.workbooks import is_workbook, visible_sheets
from gri.glossary.writers.sheets import SHADE
from gri.lexicon.rounds import with_sheet
from gri.lexicon.sheets import read_edits, read_sheet
from gri.runs.run import Run

SHEETS = ".xlsx", ".tsv"
# Any other part of a workbook is a comment, a picture, another tab or the like.
_PLAIN_PART = re.compile(
    r"\[Content_Types\]\.xml|.*\.rels|.*/|docProps/.*|xl/theme/.*"
    r"|xl/(workbook|styles|sharedStrings|worksheets/sheet1)\.xml"
)
_MARK = re.compile(rf'<fgColor (?!rgb="FF{SHADE}"|indexed="6[45]")|<strike(?! val="(0|false)")')
_FORMULA = re.compile(r"<f[ >]")


@dataclass(frozen=True, kw_only=True)
class GlossaryFile(OwnFile):
    run: Run

    def notes(self, written: Path) -> dict[str, Any]:
        return {"rows": _exported_rows(written)} if self.path.suffix.lower() in SHEETS else {}

    def is_spent(self, receipt: dict[str, Any]) -> bool:
        """A deleted row is an editor's work too, and teaches the run nothing."""
        if not receipt.get("rows") or receipt["rows"] != _exported_rows(self.path):
            return False
        try:
            edits, held = read_edits(self.path, self.run.lexicon), self.run.verdicts
        except InputError:
            return False
        merged = with_sheet(held, edits)
        is_learnt = all(held.origin(*pair[:2]) is merged.origin(*pair[:2]) for pair in edits.pairs)
        if not is_learnt or {c[:4] for c in merged.cells} != {c[:4] for c in held.cells}:
            cause = "this sheet has edits that the run has not learnt; choose another out="
            raise InputError(f"{cause}, or give it to `gri map run= corrections=`", self.path)
        return True


def _exported_rows(sheet: Path) -> str | None:
    """A checksum of their stamps, however a spreadsheet has sorted and saved them.

    None if the file is no sheet, or holds anything that is not in its cells.
    """
    try:
        if is_workbook(sheet) and not _is_plain(sheet):
            return None
        return fingerprint(sorted({row[stamps.COLUMN] for row in read_sheet(sheet)} - {""}))
    except (InputError, ValueError, zipfile.BadZipFile):
        return None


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
