"""One table for the terminal, and one page, over many runs."""

import os
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from gri.core.files import write_text
from gri.core.pages import number, render
from gri.reporting import sweep_figures
from gri.reporting.sweep import LEAK_MARK, Ranking, Sweep
from gri.runs.run import Run

LEAK_NOTE = f"{LEAK_MARK} saw the test dictionary, so it is not ranked and never recommended."


def table(ranking: Ranking) -> pd.DataFrame:
    """The ranking as text, a row for each setting. Scores are in per cent."""
    name = sweep_figures.SCORES[ranking.by]
    rows = [
        {"rank": ranking.place(setting)}
        | {f"{split} {name}": setting.percent(split, ranking.by) for split in ("dev", "test")}
        | {"seeds": str(len(setting.runs)), **setting.keys}
        | {"covered": number(setting.mean("dev", "covered"), 0)}
        | {"Pearson": number(setting.mean("isometry", "pearson"), 2)}
        | {"eigenvector": number(setting.mean("isometry", "eigenvector_similarity"), 1)}
        for setting in ranking.settings
    ]
    return pd.DataFrame(rows)


def summary(sweep: Sweep) -> str:
    parts = []
    for ranking in sweep.rankings:
        command = ranking.best and ranking.best.command
        parts += [table(ranking).to_string(index=False)]
        parts += [ranking.verdict + (f"\n{command}" if command else "")]
    if any(setting.leaked for setting in sweep.settings):
        parts.append(LEAK_NOTE)
    if sweep.repeats:
        lines = [f"  {repeat} repeats {first}" for repeat, first in sweep.repeats.items()]
        parts.append("\n".join(["Not counted, having another run's settings and seed:", *lines]))
    if sweep.troubles:
        lines = [f"  {folder}: {cause}" for folder, cause in sweep.troubles.items()]
        parts.append("\n".join(["Jobs with no result:", *lines]))
    return "\n\n".join(parts)


def write_page(sweep: Sweep, path: Path) -> None:
    def link(run: Run) -> str:
        relative = os.path.relpath((run.path / "report.html").resolve(), path.resolve().parent)
        return "./" + quote(Path(relative).as_posix())

    values = {"table": table, "link": link, "figures": sweep_figures, "leak_note": LEAK_NOTE}
    write_text(path, render("gri.reporting", "sweep.html", sweep=sweep, **values))
