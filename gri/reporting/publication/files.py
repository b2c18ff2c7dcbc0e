"""A sweep's tables as CSV and LaTeX, and its figures as files."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from gri.core.files import write_text, writing
from gri.core.pages import save_figure
from gri.formats.latex import latex_table
from gri.formats.spreadsheets import write_sheet
from gri.reporting import sweep_figures
from gri.reporting.publication.comparison import METHOD, SPLITS, Comparison
from gri.reporting.sweep import Ranking, Sweep
from gri.reporting.sweep_report import LEAK_NOTE, table
from gri.runs.identity import flatten

_OURS = re.compile(
    r"(runs|settings|comparisons|heat_maps|isometry|curves)(-\d+)?\.(csv|tex|pdf|png|svg)"
)


def write_files(
    sweep: Sweep,
    folder: Path,
    comparisons: Sequence[Comparison] = (),
    formats: Sequence[str] = ("pdf", "png"),
) -> list[Path]:
    """Returns the files. Where there are several rankings, each one's files have its number."""
    written = []

    def path(name: str) -> Path:
        written.append(folder / name)
        return written[-1]

    def numbered(items: Sequence[object]) -> list[str]:
        return [f"-{n}" if len(items) > 1 else "" for n in range(1, len(items) + 1)]

    if sweep.runs:
        runs = sweep.table().astype({"path": str}).drop(columns="files", errors="ignore")
        write_sheet(path("runs.csv"), runs)
    for number, ranking in zip(numbered(sweep.rankings), sweep.rankings, strict=True):
        write_sheet(path(f"settings{number}.csv"), _means(ranking))
        write_text(path(f"settings{number}.tex"), _latex(table(ranking), _caption(ranking)))
        for name, figure in _figures(ranking).items() if formats else ():
            for suffix in formats:
                with writing(path(f"{name}{number}.{suffix}")) as draft:
                    save_figure(figure, draft, suffix)
    for number, comparison in zip(numbered(comparisons), comparisons, strict=True):
        figures = comparison.figures()
        leak = f" {LEAK_NOTE}" * bool(figures["saw_test_dictionary"].any())
        write_sheet(path(f"comparisons{number}.csv"), figures)
        caption = f"{comparison.title}. {METHOD}{leak}"
        write_text(path(f"comparisons{number}.tex"), _latex(comparison.table(), caption))

    for earlier in set(folder.glob("*")) - set(written):  # they would contradict the new ones
        if _OURS.fullmatch(earlier.name):
            earlier.unlink()
    return written


def _means(ranking: Ranking) -> pd.DataFrame:
    """Unrounded: each figure's mean over a setting's seeds, and their standard deviation."""
    rows = []
    for setting in ranking.settings:
        runs = pd.DataFrame(
            flatten({group: run.metrics.get(group, {}) for group in (*SPLITS, "isometry")})
            for run in setting.runs
        )
        place = ranking.place(setting)
        row = {"rank": place if place.isdigit() else None, **setting.keys}
        row |= {"seeds": str(len(setting.runs)), "saw_test_dictionary": str(setting.leaked)}
        moments = {
            f"{name}{ending}": value
            for name, sample in runs.items()
            for ending, value in (("", sample.mean()), ("_sd", sample.std()))
        }
        rows.append(row | moments)
    return pd.DataFrame(rows)


def _caption(ranking: Ranking) -> str:
    leak = f" {LEAK_NOTE}" * any(setting.leaked for setting in ranking.settings)
    return (
        f"Settings ranked by dev {sweep_figures.SCORES[ranking.by]}. Scores are in per cent: "
        f"the mean and standard deviation over seeds.{leak}"
    )


def _latex(cells: pd.DataFrame, caption: str) -> str:
    return latex_table(list(cells.columns), cells.to_numpy().tolist(), caption)


def _figures(ranking: Ranking) -> dict[str, Figure]:
    drawn = {
        "heat_maps": sweep_figures.heat_maps(ranking),
        "isometry": sweep_figures.measures_against_score(ranking),
        "curves": sweep_figures.dev_curves(ranking.settings),
    }
    return {name: figure for name, figure in drawn.items() if figure}
