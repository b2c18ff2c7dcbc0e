"""A saved view of a wandb project, laid out for a sweep."""

from typing import Any

import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces

from gri.reporting.wandb_tracking import STEP

_SCORE, _SIMILARITY = "dev/p1", "isometry/eigenvector_similarity"
_AXES = "alpha", "thr", "loss"
_CURVES = {
    "Training": ("loss/skipgram", "loss/isomorphism", "words_per_second"),
    "Quality": (_SCORE, _SIMILARITY, "isometry/pearson"),
}
_RUNS_SHOWN = 100


def dashboard(entity: str, project: str, group: str | None = None) -> workspaces.Workspace:
    """Settings are chosen on dev, so no panel shows a test score."""
    axes: list[Any] = [*map(panels.Config, _AXES), panels.SummaryMetric(_SCORE)]
    overview = [
        panels.ParallelCoordinatesPlot(
            title="Dev P@1 by alpha, thr and loss",
            columns=[panels.ParallelCoordinatesPlotColumn(axis) for axis in axes],
        ),
        panels.ScatterPlot(
            title="Dev P@1 against eigenvector similarity (lower is closer)",
            x=panels.SummaryMetric(_SIMILARITY),
            y=panels.SummaryMetric(_SCORE),
            regression=True,
        ),
    ]
    sections: dict[str, list[Any]] = {"Sweep": overview} | {
        section: [panels.LinePlot(title=name, x=STEP, y=[name]) for name in names]
        for section, names in _CURVES.items()
    }
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name=f"gri: {group or 'all runs'}",
        sections=[
            workspaces.Section(name=name, panels=shown, is_open=True)
            for name, shown in sections.items()
        ],
        settings=workspaces.WorkspaceSettings(x_axis=STEP, max_runs=_RUNS_SHOWN),
        runset_settings=workspaces.RunsetSettings(
            filters=[workspaces.Metric("Group") == group] if group else [],
            order=[workspaces.Ordering(workspaces.Summary(_SCORE), ascending=False)],
        ),
    )
