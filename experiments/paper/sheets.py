"""One table as Markdown and LaTeX for reading, and as CSV with every figure unrounded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from gri.core.files import write_text

LEAK_MARK = "†"
LEAK_NOTE = f"{LEAK_MARK} Saw the test dictionary: the dev and test pairs are in its graph."
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "±": r"$\pm$", "−": "$-$", "–": "--", "×": r"$\times$"},
    **{"†": r"$\dagger$", "→": r"$\to$", "ρ": r"$\rho$"},
}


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
        """It needs the booktabs package, and a font for any words in it."""
        header, *rows = (" & ".join(map(_plain_latex, row)) + r" \\" for row in self._cells())
        caption = _plain_latex(" ".join([f"{self._title(title)}.", *self._notes()]))
        columns = "l" * len(self._cells()[0])
        lines = [r"\begin{table*}", r"\centering", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
        lines += [header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        return "\n".join([*lines, rf"\caption{{{caption}}}", r"\end{table*}", ""])

    def write(self, folder: Path, name: str, title: str) -> None:
        name += f"-{self.part}" if self.part else ""
        write_text(folder / f"{name}.md", self.markdown(title))
        write_text(folder / f"{name}.tex", self.latex(title))
        figures = pd.DataFrame(self.figures).map(_never_a_formula)
        write_text(folder / f"{name}.csv", figures.to_csv(index=False))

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


def _plain_latex(text: str) -> str:
    guard = "{}" * text.startswith(("[", "*"))  # or the \\ before it would take it as an option
    return guard + "".join(_LATEX.get(character, character) for character in text)


def _never_a_formula(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell
