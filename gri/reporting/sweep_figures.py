"""Figures over many runs. None means that the runs have no such data."""

from collections.abc import Sequence
from math import ceil, isnan

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from scipy import stats

from gri.core.pages import COLORS, number
from gri.reporting.figures import GUIDE, SOURCE, WIDTH, styled
from gri.reporting.sweep import LEAK_MARK, Ranking, Setting

SCORES = {"p1": "P@1", "p1_all": "P@1 all", "p5": "P@5", "p10": "P@10", "mrr": "MRR"}
MEASURES = {
    "eigenvector_similarity": "Eigenvector similarity",
    "pearson": "Pearson",
    "neighbor_overlap": "Neighbour overlap",
}
_COLUMNS = 3
_MOST_TICKS = 9  # a search such as Optuna's has more values than a grid can show


def grids(ranking: Ranking) -> dict[str, pd.DataFrame]:
    """For each loss that was swept, dev scores in per cent by alpha and thr.

    Where other keys vary too, a cell has its best setting.
    """
    cells = pd.DataFrame(
        {
            "loss": _loss(setting) + f" {LEAK_MARK}" * setting.leaked,
            "alpha": setting.runs[0].config["alpha"],
            "thr": setting.runs[0].config["thr"],
            "score": 100 * setting.mean("dev", ranking.by),
        }
        for setting in ranking.settings
        if "dev" in setting.runs[0].metrics and "alpha" in setting.runs[0].config
    )
    if cells.empty:
        return {}
    found = {
        loss: group.pivot_table("score", "alpha", "thr", aggfunc="max")
        for loss, group in cells.groupby("loss")
    }
    return {loss: grid for loss, grid in found.items() if grid.size > 1}


@styled
def heat_maps(ranking: Ranking) -> Figure | None:
    """`grids`, on one scale of colour."""
    if not (tables := grids(ranking)):
        return None
    scores = np.concatenate([table.to_numpy().ravel() for table in tables.values()])
    scale = Normalize(np.nanmin(scores), max(np.nanmax(scores), np.nanmin(scores) + 1))
    columns, rows = min(len(tables), _COLUMNS), ceil(len(tables) / _COLUMNS)
    figure = Figure((0.8 + 2.9 * columns, 2.7 * rows))
    for place, (loss, table) in enumerate(tables.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=loss, xlabel="thr", ylabel="alpha")
        if max(table.shape) > _MOST_TICKS:
            points = table.stack().dropna().reset_index(name="score")
            axes.scatter(points["thr"], points["alpha"], c=points["score"], norm=scale)
        else:
            axes.pcolormesh(table.to_numpy(), norm=scale, edgecolors="white")
            _annotate(axes, table, scale)
    figure.colorbar(ScalarMappable(scale), ax=figure.axes, label=f"dev {SCORES[ranking.by]}, %")
    return figure


@styled
def measures_against_score(ranking: Ranking) -> Figure | None:
    """Each setting's isometry against its dev score. Spearman's ρ leaves out those that leak."""
    scored = [
        setting
        for setting in ranking.settings
        if setting.values("dev", ranking.by) and setting.runs[0].metrics["isometry"]
    ]
    if len(scored) < 2:
        return None
    figure = Figure((WIDTH, 2.8))
    panels = figure.subplots(1, len(MEASURES), sharey=True)
    y = np.array([100 * setting.mean("dev", ranking.by) for setting in scored])
    fair = np.array([not setting.leaked for setting in scored])
    for axes, (key, name) in zip(panels, MEASURES.items(), strict=True):
        x = np.array([setting.mean("isometry", key) for setting in scored])
        axes.scatter(x[fair], y[fair], 18, SOURCE)
        axes.scatter(x[~fair], y[~fair], 24, GUIDE, marker="x")
        varies = fair.sum() > 2 and np.ptp(x[fair]) > 0 and np.ptp(y[fair]) > 0
        rho = stats.spearmanr(x[fair], y[fair]).statistic if varies else None
        axes.set(xlabel=name, title=f"ρ = {number(rho, 2)}" if varies else "")
    panels[0].set_ylabel(f"dev {SCORES[ranking.by]}, %")
    return figure


@styled
def dev_curves(settings: Sequence[Setting]) -> Figure | None:
    """Dev P@1 over training for the first few settings, each by its first seed."""
    logged = [each for each in settings if "dev/p1" in each.runs[0].history][: len(COLORS)]
    if not logged:
        return None
    figure = Figure((WIDTH, 3))
    axes = figure.subplots()
    for setting in logged:
        history = setting.runs[0].history
        values = 100 * history["dev/p1"].dropna()
        done = 100 * (values.index + 1) / (history.index.max() + 1)
        label = setting.name if len(setting.name) < 70 else f"{setting.name[:60]}…"
        label += f" {LEAK_MARK}" * (setting.leaked and LEAK_MARK not in label)
        axes.plot(done, values, marker="o", ms=3, label=label)
    axes.set(xlabel="training done, %", ylabel="dev P@1, %", xlim=(0, 103))
    figure.legend(loc="outside right upper")
    return figure


def _loss(setting: Setting) -> str:
    config = setting.runs[0].config
    by_class = config["loss"].get("_target_", "none").rpartition(".")[2]
    return config.get("choices", {}).get("loss", by_class)


def _annotate(axes: Axes, table: pd.DataFrame, scale: Normalize) -> None:
    axes.set_xticks(np.arange(table.shape[1]) + 0.5, [f"{value:.3g}" for value in table.columns])
    axes.set_yticks(np.arange(table.shape[0]) + 0.5, [f"{value:.3g}" for value in table.index])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (row, column), score in np.ndenumerate(table.to_numpy()):
        if not isnan(score):
            color = "black" if scale(score) > 0.55 else "white"
            axes.text(column + 0.5, row + 0.5, f"{score:.1f}", ha="center", va="center", c=color)
