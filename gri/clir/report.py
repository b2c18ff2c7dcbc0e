"""A study's results as one HTML page, and as a few lines for the terminal."""

import logging

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from gri.clir import plots
from gri.clir.forecast.model import Validation
from gri.clir.forecast.predictors import DESCRIPTIONS, USUAL
from gri.clir.forecast.ridge import FOLDS
from gri.clir.intervals import LEVEL
from gri.clir.kishida.sheets import MEASURES
from gri.clir.results import REPORT
from gri.clir.study import Study
from gri.core.pages import STYLE, render

log = logging.getLogger(__name__)

# Each is also taken after feedback; the model is compared with whichever did better.
_LISTED_TOPICS = 10
_ROUNDING = 1e-9  # a gain below this is none


def write_report(study: Study) -> None:
    observations = study.observations.reindex(
        columns=study.observations.columns.union(["reference", "query"], sort=False), fill_value=""
    )
    by_gain = observations.assign(gain=observations["u"] - observations["v"]).sort_values("gain")
    free = study.models.reference_free
    page = render(
        "gri.clir",
        "report.html",
        study=study,
        paper=study.models.paper,
        free=free,
        maps=_maps(study),
        correlations=observations[list(MEASURES)].corr(),
        better=by_gain[by_gain["gain"] > _ROUNDING][::-1].to_dict("records"),
        worse=by_gain[by_gain["gain"] < 0].head(_LISTED_TOPICS).to_dict("records"),
        doubts=observations[["doubtful_is_wrong", "wrong_words"]].mean() if free else None,
        figures=figures(study),
        best_single=best_single,
        descriptions=DESCRIPTIONS,
        folds=FOLDS,
        level=LEVEL,
    )
    file = study.folder.file(REPORT)
    file.write_text(page)
    log.info("Wrote %s", file.path)


def figures(study: Study) -> dict[str, Figure]:
    observations = study.observations
    with matplotlib.rc_context(STYLE):
        drawn = {"differences": plots.differences(observations)}
        if study.curves is not None:
            drawn["curves"] = plots.recall_precision(study.curves, observations)
        if study.models.paper:
            drawn["regressions"] = plots.regressions(observations, study.models.paper)
        if study.models.reference_free:
            drawn["forecasts"] = plots.forecasts(observations)
        if "hit_chance" in observations:
            drawn["reliability"] = plots.reliability(observations)
    return drawn


def summary(study: Study) -> str:
    tables = [_maps(study).rename_axis(columns="MAP")]
    if paper := study.models.paper:
        shown = {"r2", "standard_error", "cv_r2"}
        rows = [model.coefficients | model.model_dump(include=shown) for model in paper.values()]
        table = pd.DataFrame(rows, list(paper))[["a", "b", "c", "r2", "standard_error", "cv_r2"]]
        tables.append(table.rename_axis(columns="model"))
    if free := study.models.reference_free:
        runs = free.validation_by_run if len(free.validation_by_run) > 1 else {}
        validations = {**runs, "all runs": free.validation}
        table = pd.DataFrame(
            [(v.pearson, best_single(v)[1], v.coverage) for v in validations.values()],
            list(validations),
            ["cv_pearson", "best_usual_predictor", "coverage"],
        )
        tables.append(table.rename_axis(columns="reference-free"))
        if chance := free.chance_validation:
            table = pd.DataFrame([chance.model_dump(exclude={"rows"})], ["all runs"], dtype=float)
            tables.append(table.rename_axis(columns="hit in the top 10"))
    return "\n\n".join(t.to_string(float_format="{:.4f}".format, na_rep="-") for t in tables)


def best_single(validation: Validation) -> tuple[str, float]:
    """The usual predictor that follows average precision most closely, and its |r|."""
    r = pd.Series(validation.single_predictors, dtype=float).abs().fillna(0)
    r = r[[name.removesuffix("_feedback") in USUAL for name in r.index]]
    return str(r.idxmax()), r.max()


def _maps(study: Study) -> pd.DataFrame:
    """A table of observations gives each run's MAP too: the mean of its u, or of v."""
    if study.maps is not None:
        return study.maps
    rows = study.observations
    monolingual = pd.Series({"monolingual (v)": rows.groupby("topic")["v"].mean().mean()})
    by_run = rows.groupby("run", sort=False)["u"].mean()
    return pd.concat([monolingual, by_run]).rename_axis(None).to_frame("all topics")
