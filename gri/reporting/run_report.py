"""`report.html` for one run."""

from typing import Any

import pandas as pd
import yaml

from gri.core.pages import inline_script, render
from gri.evaluation import errors
from gri.evaluation.scores import Outcome
from gri.reporting import confidence, figures
from gri.reporting.rerun import rerun_command
from gri.reporting.verdict import verdict_of
from gri.runs.folder import RunFolder
from gri.runs.run import Run

LISTED_WORDS = 5_000  # of each split, so that a whole dictionary as dev still gives a quick page
_LISTED_NEIGHBORS = 3


def write_report(run: Run) -> None:
    space = run.translator.space
    analyses = {
        split: errors.analyze(_spaced(outcomes), space) for split, outcomes in run.outcomes.items()
    }
    main = next((split for split in ("test", "dev", "withheld") if split in analyses), None)
    page = render(
        "gri.reporting",
        "run.html",
        run=run,
        main=main,
        verdict=verdict_of(run),
        withheld_caution=confidence.WITHHELD_CAUTION,
        command=rerun_command(run.config),
        settings=yaml.safe_dump(run.config, allow_unicode=True, sort_keys=False),
        errors=errors,
        analyses=analyses,
        words=[row for split in reversed(analyses) for row in _listed(run, split, analyses[split])],
        sampled=any(len(outcomes) > LISTED_WORDS for outcomes in run.outcomes.values()),
        curves=figures.curves(run),
        spectra=figures.spectra(run),
        pair_map=figures.pair_map(run),
        neighborhood=figures.neighborhood(run),
        confidence=main and figures.confidence(run.outcomes[main], run.calibrated),
        cuts=confidence.cuts(run.outcomes, run.calibrated),
        **inline_script("gri.reporting", "search.js"),
    )
    RunFolder(run.path).own("report.html").write_text(page)


def _spaced(outcomes: list[Outcome]) -> list[Outcome]:
    return outcomes[:: -(-len(outcomes) // LISTED_WORDS)]


def _listed(run: Run, split: str, analysis: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows of the searchable table: every word, with its labels if it is covered."""
    vocabulary, outcomes = run.translator.space.source.vocabulary, _spaced(run.outcomes[split])
    labels = {row["word"]: row for row in analysis.to_dict("records")}
    rows = {each.word: row for each in outcomes if (row := vocabulary.find(each.word)) is not None}
    graph = run.graphs.get("output")
    joined = figures.neighbors(graph, list(rows.values()), _LISTED_NEIGHBORS) if graph else {}
    return [
        {"verdict": "not covered", "part_of_speech": "", "spelling": ""}
        | labels.get(each.word, {})
        | {
            "split": split,
            "outcome": each,
            "neighbors": [vocabulary[row] for row in joined.get(rows.get(each.word, -1), [])],
        }
        for each in outcomes
    ]
