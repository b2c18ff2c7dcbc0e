"""CSV for people to open in a spreadsheet, in which users' text stays text."""

import re
from pathlib import Path

import pandas as pd

from gri.core.files import write_text
from gri.core.printable import printable

_FORMULA = re.compile(r"^(?=\s*[=+\-@])")


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub("'", printable(cell))


def guarded(table: pd.DataFrame) -> pd.DataFrame:
    def guard(cell: object) -> object:
        return as_text(cell) if isinstance(cell, str) else cell

    return table.map(guard).rename(columns=guard)


def write_sheet(path: Path, table: pd.DataFrame) -> None:
    """CSV that Excel reads as UTF-8, and in which no text can be taken for a formula."""
    write_text(path, "\ufeff" + guarded(table).to_csv(index=False, lineterminator="\n"))
