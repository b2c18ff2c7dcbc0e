"""A sweep's tables as CSV and LaTeX, and its figures as files."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from gri.core.files import write_text
from gri.core.overwriting import OwnFile
from gri.core.pages import save_figure
from gri.formats.latex import latex_table
from gri.formats.spreadsheets import write_sheet
from gri.reporting import sweep_figures
from gri.reporting.comparison import METHOD, SPLITS, Comparison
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
    contents: dict[str, Callable[[Path], None]] = {}

    def numbered(items: Sequence[object]) -> list[str]:
        return [f"-{n}" if len(items) > 1 else "" for n in range(1, len(items) + 1)]

    if sweep.runs:
        runs = sweep.table().astype({"path": str}).drop(columns="files", errors="ignore")
        contents["runs.csv"] = partial(write_sheet, table=runs)
    for number, ranking in zip(numbered(sweep.rankings), sweep.rankings, strict=True):
        contents[f"settings{number}.csv"] = partial(write_sheet, table=_means(ranking))
        latex = _latex(table(ranking), _caption(ranking))
        contents[f"settings{number}.tex"] = partial(write_text, text=latex)
        for name, figure in _figures(ranking).items() if formats else ():
            for suffix in formats:
                contents[f"{name}{number}.{suffix}"] = partial(save_figure, figure, kind=suffix)
    for number, comparison in zip(numbered(comparisons), comparisons, strict=True):
        figures = comparison.figures()
        leak = f" {LEAK_NOTE}" * bool(figures["saw_test_dictionary"].any())
        contents[f"comparisons{number}.csv"] = partial(write_sheet, table=figures)
        latex = _latex(comparison.table(), f"{comparison.title}. {METHOD}{leak}")
        contents[f"comparisons{number}.tex"] = partial(write_text, text=latex)
    return _replace_all(folder, contents)


def _replace_all(folder: Path, contents: dict[str, Callable[[Path], None]]) -> list[Path]:
    files = {name: OwnFile(folder / name, "report") for name in contents}
    for file in files.values():
        file.require_replaceable()
    for name, write in contents.items():
        with files[name].writing() as draft:
            write(draft)
    for earlier in folder.glob("*"):  # they would contradict the new ones
        if earlier.name not in contents and _OURS.fullmatch(earlier.name):
            OwnFile(earlier, "report").remove()
    return [folder / name for name in contents]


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
