"""The report's figures. Draw them under `matplotlib.rc_context(STYLE)`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gri.clir.forecast.logistic import calibration
from gri.clir.kishida.model import PAPER_MODELS, PaperModel
from gri.clir.kishida.regression import design
from gri.clir.measures import RECALL_LEVELS
from gri.core.pages import COLORS

_WIDTH = 9.5
_GUIDE = {"color": "#8b95a3", "linewidth": 0.8}
_LABELLED_TOPICS = 60


def colors(observations: pd.DataFrame) -> dict[str, str]:
    """One colour for a run, in every figure."""
    return {run: COLORS[n % len(COLORS)] for n, run in enumerate(observations["run"].unique())}


def recall_precision(curves: pd.DataFrame, observations: pd.DataFrame) -> Figure:
    figure = Figure((7, 3.6))
    axes, palette = figure.subplots(), colors(observations)
    dashes = iter(["-", *["--", ":", "-."] * len(curves)])
    for run, row in curves[list(RECALL_LEVELS)].iterrows():
        color, dash = (palette[run], "-") if run in palette else ("#1d2430", next(dashes))
        axes.plot(list(RECALL_LEVELS.values()), row, color=color, ls=dash, marker=".", label=run)
    axes.set(xlabel="recall", ylabel="interpolated precision", ylim=(0, 1))
    figure.legend(loc="outside right upper")
    return figure


def differences(observations: pd.DataFrame) -> Figure:
    """u − v by topic, a panel for each run."""
    palette, topics = colors(observations), pd.Index(observations["topic"].unique())
    figure = Figure((_WIDTH, 0.7 + 1.3 * len(palette)))
    panels = figure.subplots(len(palette), squeeze=False, sharex=True, sharey=True)[:, 0]
    thickness = min(8, 450 / len(topics))
    for axes, (run, rows) in zip(panels, observations.groupby("run", sort=False), strict=True):
        places = topics.get_indexer(rows["topic"])
        axes.vlines(places, 0, rows["u"] - rows["v"], palette[run], linewidth=thickness)
        axes.axhline(0, **_GUIDE)
        axes.set_ylabel("u − v")
        axes.set_title(run, loc="left")
    step = -(-len(topics) // _LABELLED_TOPICS)
    labels = [topic[:12] for topic in topics[::step]]
    panels[-1].set_xticks(range(0, len(topics), step), labels, rotation=90, fontsize=7)
    panels[-1].set(xlabel="topic", xlim=(-1, len(topics)))
    return figure


def regressions(observations: pd.DataFrame, models: dict[str, PaperModel]) -> Figure:
    """Above, u − v against x for I and u against its fitted value for II; below, residuals."""
    figure = Figure((_WIDTH, 5.2))
    panels = figure.subplots(2, len(models), squeeze=False).T
    for (top, bottom), (name, model) in zip(panels, models.items(), strict=True):
        inputs, outcome = design(observations, name)
        fitted = inputs @ list(model.coefficients.values())
        x, has_v = PAPER_MODELS[name]
        across = fitted if has_v else inputs[:, 1]
        _scatter(top, across, outcome, observations)
        ends = [across.argmin(), across.argmax()]
        top.plot(across[ends], fitted[ends], color="#1d2430", linewidth=1)
        top.set(title=name, xlabel="fitted u" if has_v else x, ylabel="u" if has_v else "u − v")
        _scatter(bottom, fitted, outcome - fitted, observations)
        bottom.axhline(0, **_GUIDE)
        bottom.set(xlabel="fitted value", ylabel="residual")
    _legend(figure, panels[0, 0])
    return figure


def forecasts(observations: pd.DataFrame) -> Figure:
    """True against expected average precision, inside its intervals; and the residuals."""
    figure = Figure((_WIDTH, 3.8))
    left, right = figure.subplots(1, 2)
    expected = observations["expected"].to_numpy()
    left.vlines(expected, observations["low"], observations["high"], "#dfe4ea", zorder=0)
    _scatter(left, expected, observations["u"].to_numpy(), observations)
    left.axline((0, 0), slope=1, **_GUIDE)
    left.set(xlabel="expected average precision", ylabel="true average precision")
    _scatter(right, expected, observations["u"].to_numpy() - expected, observations)
    right.axhline(0, **_GUIDE)
    right.set(xlabel="expected average precision", ylabel="residual")
    _legend(figure, left)
    return figure


def reliability(observations: pd.DataFrame) -> Figure:
    """The share of hits among queries that were given much the same chance."""
    rows = observations.dropna(subset="hit_chance")
    bins = calibration(rows["hit"].to_numpy(), rows["hit_chance"].to_numpy())
    figure = Figure((4.6, 3.8))
    axes = figure.subplots()
    axes.axline((0, 0), (1, 1), slope=None, **_GUIDE)
    areas = 400 * bins["rows"] / len(rows)
    axes.scatter(bins["chance"], bins["hit"], areas, COLORS[0], clip_on=False)
    axes.set(xlabel="predicted chance of a hit", ylabel="share of hits", xlim=(0, 1), ylim=(0, 1))
    return figure


def _scatter(axes: Axes, x: np.ndarray, y: np.ndarray, observations: pd.DataFrame) -> None:
    for run, color in colors(observations).items():
        rows = (observations["run"] == run).to_numpy()
        axes.plot(x[rows], y[rows], "o", color=color, markersize=3, mew=0, alpha=0.7, label=run)


def _legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6)
