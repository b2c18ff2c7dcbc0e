"""Figures of one run, for its report, the notebooks and wandb. None means it has no such data."""

from collections.abc import Sequence

import matplotlib
import numpy as np
import pandas as pd
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gri.core.errors import InputError
from gri.core.pages import COLORS, STYLE
from gri.evaluation.scores import Outcome
from gri.graph.similarity import Graph
from gri.isomorphism.measures import laplacian_spectrum, spectrum_cut
from gri.reporting.confidence import calibration, calibration_error, precision_curve
from gri.reporting.labels import place_labels, shorten
from gri.runs.run import Run

WIDTH = 9.5  # inches
SOURCE, TARGET, RIGHT, GUIDE = *COLORS[:3], "#8b95a3"
CURVES = {
    "loss/skipgram": "Skip-gram loss",
    "loss/isomorphism": "Isomorphism loss",
    "dev/p1": "Dev P@1",
    "isometry/pearson": "Pearson",
    "isometry/eigenvector_similarity": "Eigenvector similarity",
}
GRAPH_NAMES = {"training": "in training", "output": "at the output"}
_CURVE_POINTS = 200
_NEIGHBORS = 12
_POOL = 15  # words translated for each that the map shows

styled = matplotlib.rc_context(STYLE)


@styled
def curves(run: Run, names: Sequence[str] = tuple(CURVES)) -> Figure | None:
    """A panel for each of these columns of the history."""
    logged = {name: run.history[name].dropna() for name in names if name in run.history}
    if not logged:
        return None
    figure = Figure((min(WIDTH, 3.2 * len(logged)), 2.2))
    panels = figure.subplots(1, len(logged), squeeze=False)[0]
    for axes, (name, values) in zip(panels, logged.items(), strict=True):
        points = values.reset_index()
        points = points.groupby(points.index * _CURVE_POINTS // max(len(points), 1)).mean()
        axes.plot(points["step"], points[name], marker="o" if len(points) < 30 else "", ms=3)
        axes.set(title=CURVES.get(name, name), xlabel="step", xlim=(0, None))
        axes.locator_params(nbins=4)
        if name == "dev/p1":
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    return figure


@styled
def spectra(run: Run) -> Figure | None:
    """The two Laplacian spectra with the 90% cut, and where their squared gap builds up."""
    if not run.metrics["isometry"]:
        return None
    source, target = map(laplacian_spectrum, run.seed_vectors)
    cut = min(spectrum_cut(source), spectrum_cut(target))
    figure = Figure((WIDTH, 2.9))
    left, right = figure.subplots(1, 2, sharex=True)
    counts = np.arange(1, len(source) + 1)
    left.plot(counts, source, color=SOURCE, label="source")
    left.plot(counts, target, color=TARGET, label="target")
    left.set(title="Laplacian spectra", ylabel="eigenvalue")
    highest = float(max(source[cut], target[cut]))  # one hub beyond the cut would flatten the rest
    left.set_ylim(-0.05 * highest, 1.5 * highest)
    gaps = (source - target).square().cumsum(0)[:cut]
    right.plot(counts[:cut], gaps, color=COLORS[6])
    total = float(gaps[-1]) if cut else 0.0
    right.set(title=f"Eigenvector similarity: {total:.2f}", ylabel="summed squared gap")
    for axes in (left, right):
        axes.axvline(cut, color=GUIDE, ls="--", lw=1, label=f"90% cut, at {cut}")
        axes.set_xlabel("eigenvalues, ascending")
    left.legend(loc="upper left")
    return figure


@styled
def pair_map(run: Run, pairs: int = 28, height: float = 5.6) -> Figure | None:
    """Held-out words joined to a right translation, on the mapped space's two main axes.

    Half are words that the run gets right, if it can. With no dev or test words it shows seeds.
    """
    space = run.translator.space
    rows, right = _pairs_to_show(run, pairs)
    if len(rows) < 2:
        return None
    sides = space.source, space.target
    ends = torch.stack([side.matrix[rows[:, n]] for n, side in enumerate(sides)]).cpu()
    center = ends.mean(dim=(0, 1))
    main_axes = torch.linalg.svd(ends.mean(dim=0) - center, full_matrices=False).Vh[:2]
    points = ((ends - center) @ main_axes.T).numpy()

    # The axes are in typographic points, so that labels can be laid out without drawing them.
    size = 72 * np.array([WIDTH, height])
    low, margin = points.min(axis=(0, 1)), np.array([60, 30])
    points = margin + (points - low) / np.ptp(points, axis=(0, 1)).clip(1e-6) * (size - 2 * margin)
    figure = Figure((WIDTH, height))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, size[0]), ylim=(0, size[1]))
    axes.set_axis_off()
    for wanted, name, style, color in (
        (True, "ranked first", "-", RIGHT),
        (False, "not ranked first", ":", GUIDE),
    ):
        if lines := axes.plot(*points[:, right == wanted].transpose(2, 0, 1), style, color=color):
            lines[0].set_label(name)
    words = [shorten(side.vocabulary[row]) for n, side in enumerate(sides) for row in rows[:, n]]
    places = place_labels(points.reshape(-1, 2), words, size, points)
    for n, (name, color) in enumerate((("source", SOURCE), ("target", TARGET))):
        x, y = points[n].T
        axes.scatter(x, y, s=16, color=color, marker="os"[n], label=name, zorder=3)
        for index in range(n * len(rows), (n + 1) * len(rows)):
            x, y = places[index]
            axes.text(x, y, words[index], color=color, ha="center", va="center_baseline")
    axes.legend(loc="lower center", ncols=4, borderaxespad=0)
    return figure


@styled
def neighborhood(run: Run, word: str | None = None) -> Figure | None:
    """A word's closest neighbours in each of the run's graphs; by default, a typical word's."""
    vocabulary = run.translator.space.source.vocabulary
    row = None if word is None else vocabulary.find(word)
    if word is not None and row is None:
        raise InputError(f"'{word}' is not in the source vocabulary", run.path)
    graphs = {name: graph for name, graph in run.graphs.items() if graph.edges.numel()}
    if not graphs:
        return None
    if len(graphs) == 2 and not any(map(run.config["graph"].get, ("stems", "source_weight"))):
        graphs.pop("output")  # it has the same edges
    figure = Figure((WIDTH / 2 * len(graphs), 3.4))
    panels = figure.subplots(1, len(graphs), squeeze=False)[0]
    for axes, (name, graph) in zip(panels, graphs.items(), strict=True):
        center = _typical_word(graph) if row is None else row
        _draw_neighborhood(axes, graph, center, vocabulary.words, GRAPH_NAMES.get(name, name))
    return figure


def neighbors(graph: Graph, rows: Sequence[int], most: int) -> dict[int, list[int]]:
    """For those source rows that have edges, the rows at the other end of the heaviest."""
    here, there = graph.words[graph.edges]
    wanted = torch.isin(here, torch.tensor(rows, dtype=torch.long))
    edges = pd.DataFrame({"here": here[wanted], "there": there[wanted]})
    edges = edges.iloc[graph.weights[wanted].argsort(descending=True, stable=True).numpy()]
    return edges.groupby("here").head(most).groupby("here")["there"].agg(list).to_dict()


@styled
def confidence(outcomes: Sequence[Outcome], calibrated: bool) -> Figure | None:
    """Precision as less sure answers are let in; if `calibrated`, also each score's hit rate."""
    curve = precision_curve(outcomes)
    if curve.empty:
        return None
    figure = Figure((4.4 + 2.8 * calibrated, 2.9))
    ratios = [1.5, 1][: 1 + calibrated]
    panels = figure.subplots(1, len(ratios), squeeze=False, width_ratios=ratios)[0]
    panels[0].plot(curve["coverage"], curve["precision"])
    panels[0].set(title="Precision against coverage", ylabel="right")
    panels[0].set_xlabel("words answered, the surest first")
    panels[0].grid(axis="y", alpha=0.3)
    if calibrated:
        bins, error = calibration(outcomes), calibration_error(outcomes)
        areas = 15 + 200 * bins["words"] / bins["words"].max()
        panels[1].plot([0, 1], [0, 1], color=GUIDE, lw=0.8)
        panels[1].scatter(bins["score"], bins["right"], areas, zorder=3, clip_on=False)
        panels[1].set(title=f"Calibration error: {error:.3f}", xlabel="stated probability")
    for axes in panels:
        axes.set(xlim=(0, 1.03), ylim=(0, 1.03))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _pairs_to_show(run: Run, count: int) -> tuple[torch.Tensor, np.ndarray]:
    """Source and target rows (n, 2), and whether that target was the word's first candidate."""
    source, target = run.translator.space.source.vocabulary, run.translator.space.target.vocabulary
    held_out = run.outcomes.get("dev") or run.outcomes.get("test") or []
    answers = [(each.word, each.gold) for each in held_out if each.covered]
    answers = answers or [(source[word], [target[answer]]) for word, answer in run.seeds.tolist()]
    answers = _spaced(answers, _POOL * count)
    rows, right = [], []
    ranked = run.translator.rank([word for word, _ in answers], 1) if answers else []
    for (word, gold), candidates in zip(answers, ranked, strict=True):
        known = [row for row in map(target.find, gold) if row is not None]
        first = target.find(candidates[0][0]) if candidates else None
        right.append(first in known)
        rows.append((source.find(word), first if first in known else known[0]))
    hits, misses = ([n for n, hit in enumerate(right) if hit == wanted] for wanted in (True, False))
    shown = _spaced(hits, max(count // 2, count - len(misses)))
    shown += _spaced(misses, count - len(shown))
    return torch.tensor(rows, dtype=torch.long).view(-1, 2)[shown], np.array(right)[shown]


def _spaced(items: list, most: int) -> list:
    count = min(most, len(items))
    return [items[n * len(items) // count] for n in range(count)]


def _typical_word(graph: Graph) -> int:
    """The middle word, by frequency, of those with as many edges as the mean edge's word has."""
    degrees = torch.bincount(graph.edges[0], minlength=len(graph.words))
    typical = graph.words[degrees == degrees[graph.edges[0]].median()]
    return int(typical[len(typical) // 2])


def _draw_neighborhood(
    axes: Axes, graph: Graph, center: int, words: Sequence[str], when: str
) -> None:
    around = neighbors(graph, [center], len(graph.words)).get(center, [])
    shown = around[:_NEIGHBORS]
    angles = np.pi / 2 - np.linspace(0, 2 * np.pi, len(shown), endpoint=False) - 0.2
    place = {center: (0.0, 0.0)} | {
        row: (np.cos(angle), np.sin(angle)) for row, angle in zip(shown, angles, strict=True)
    }
    ends = graph.words[graph.edges]
    inside = torch.isin(ends, torch.tensor(list(place))).all(dim=0) & (ends[0] < ends[1])
    for pair, weight in zip(ends.T[inside].tolist(), graph.weights[inside].tolist(), strict=True):
        color, alpha = (SOURCE, 0.8) if center in pair else (GUIDE, 0.3)
        axes.plot(*np.array([place[row] for row in pair]).T, color, alpha=alpha, lw=2.5 * weight)
    for row, (x, y) in place.items():
        box = {"facecolor": "white", "edgecolor": "none", "pad": 2}
        weight = "bold" if row == center else "normal"
        axes.text(x, y, shorten(words[row]), ha="center", va="center", bbox=box, weight=weight)
    some = f"{len(shown)} of " if len(shown) < len(around) else ""
    axes.set(title=f"Neighbours {when}: {some}{len(around)}", xlim=(-1.5, 1.5), ylim=(-1.2, 1.2))
    axes.set_axis_off()
