"""One table for the terminal, and one page, over many runs."""

import logging
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from textwrap import fill
from urllib.parse import quote

import pandas as pd

from gri.core.console import progress_bar
from gri.core.errors import InputError
from gri.core.overwriting import OwnFile
from gri.core.pages import number, render
from gri.reporting import sweep_figures
from gri.reporting.comparison import METHOD, Comparison
from gri.reporting.run_report import write_report
from gri.reporting.sweep import LEAK_MARK, Ranking, Sweep
from gri.runs.run import Run

log = logging.getLogger(__name__)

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


def summary(sweep: Sweep, comparisons: Sequence[Comparison] = ()) -> str:
    parts = []
    for ranking in sweep.rankings:
        command = ranking.best and ranking.best.command
        parts += [table(ranking).to_string(index=False)]
        parts += [ranking.verdict + (f"\n{command}" if command else "")]
    for comparison in comparisons:
        parts.append(f"{comparison.title}:\n{comparison.table().to_string(index=False)}")
    if comparisons:
        parts.append(fill(METHOD, width=100))
    if any(setting.leaked for setting in sweep.settings):
        parts.append(LEAK_NOTE)
    if sweep.repeats:
        lines = [f"  {repeat} repeats {first}" for repeat, first in sweep.repeats.items()]
        parts.append("\n".join(["Not counted, having another run's settings and seed:", *lines]))
    if sweep.troubles:
        lines = [f"  {folder}: {cause}" for folder, cause in sweep.troubles.items()]
        parts.append("\n".join(["Jobs with no result:", *lines]))
    return "\n\n".join(parts)


def write_page(
    sweep: Sweep, path: Path, comparisons: Sequence[Comparison] = (), coming: Collection[Run] = ()
) -> None:
    """It links to the runs that have a page of their own, and to those whose page is `coming`."""

    def link(run: Run) -> str | None:
        if run not in coming and not _has_page(run):
            return None
        relative = os.path.relpath((run.path / "report.html").resolve(), path.resolve().parent)
        return "./" + quote(Path(relative).as_posix())

    values = {"table": table, "link": link, "figures": sweep_figures, "leak_note": LEAK_NOTE}
    values |= {"comparisons": comparisons, "method": METHOD}
    OwnFile(path, "report").write_text(render("gri.reporting", "sweep.html", sweep=sweep, **values))


def without_pages(sweep: Sweep, only_best: bool = False) -> list[Run]:
    """The runs that have no `report.html` yet, as a sweep's jobs do not; the best come first."""
    settings = (each.settings[: 1 if only_best else None] for each in sweep.rankings)
    return [run for some in settings for each in some for run in each.runs if not _has_page(run)]


def write_run_pages(runs: Sequence[Run]) -> None:
    if not runs:
        return
    with progress_bar() as bar:
        task = bar.add_task("Draw runs' pages", total=len(runs), note=f"{len(runs)} of them")
        for run in runs:
            try:
                write_report(Run(run.path))  # opened anew, so that only one model is in memory
            except InputError as error:
                log.warning("%s gets no page: %s", run.path, error)
            bar.advance(task)


def _has_page(run: Run) -> bool:
    return (run.path / "report.html").exists()
