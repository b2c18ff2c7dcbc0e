"""One table as Markdown and LaTeX for reading, and as CSV with every figure unrounded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from gri.core.overwriting import OwnFile
from gri.formats.latex import latex_table
from gri.formats.spreadsheets import guarded

LEAK_MARK = "†"
LEAK_NOTE = f"{LEAK_MARK} Saw the test dictionary: the dev and test pairs are in its graph."


@dataclass
class Sheet:
    notes: list[str] = field(default_factory=list)
    part: str = ""  # ends the title and the file names, where a table has several sheets
    shown: list[Mapping[str, Any]] = field(default_factory=list)
    figures: list[Mapping[str, Any]] = field(default_factory=list)

    def add(self, shown: Mapping[str, Any], figures: Mapping[str, Any]) -> None:
        self.shown.append(shown)
        self.figures.append(figures)

    def markdown(self, title: str) -> str:
        header, *rows = ([_plain_markdown(cell) for cell in row] for row in self._cells())
        lines = ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows)]
        return "\n\n".join([f"### {self._title(title)}", "\n".join(lines), *self._notes()]) + "\n"

    def latex(self, title: str) -> str:
        header, *rows = self._cells()
        return latex_table(header, rows, " ".join([f"{self._title(title)}.", *self._notes()]))

    def write(self, folder: Path, name: str, title: str) -> None:
        name += f"-{self.part}" if self.part else ""
        table = guarded(pd.DataFrame(self.figures)).to_csv(index=False)
        texts = {"md": self.markdown(title), "tex": self.latex(title), "csv": table}
        for suffix, text in texts.items():
            OwnFile(folder / f"{name}.{suffix}", "paper").write_text(text)

    def _title(self, title: str) -> str:
        return f"{title}: {self.part}" if self.part else title

    def _cells(self) -> list[Sequence[str]]:
        """The header and the rows, without the columns in which no row has anything."""
        columns = [name for name in self.shown[0] if any(row[name] != "–" for row in self.shown)]
        return [columns, *([str(row[name]) for name in columns] for row in self.shown)]

    def _notes(self) -> list[str]:
        leaked = any(row.get("saw_test_dictionary") for row in self.figures)
        return self.notes + [LEAK_NOTE] * leaked


def _plain_markdown(text: str) -> str:
    return re.sub(r"[\\|*`<>&~$]|\](?=\()|\b_|_\b", r"\\\g<0>", text)
