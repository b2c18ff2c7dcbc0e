"""`gri clir COMMAND`. Each command imports what it needs, so that help is instant."""

import logging
import sys
from typing import TYPE_CHECKING

from gri.clir.options import (
    EvalOptions,
    FitOptions,
    PredictOptions,
    StudyOptions,
)
from gri.clir.search.options import IndexOptions, SearchOptions
from gri.commands.clir.predicting import predict
from gri.commands.clir.searching import index, search
from gri.commands.command import Command, CommandGroup
from gri.commands.system.outputs import Outputs

if TYPE_CHECKING:
    from gri.clir.study import Study

log = logging.getLogger(__name__)


def evaluate(options: EvalOptions) -> None:
    """score a run from any engine, as trec_eval does"""
    from gri.clir import evaluation
    from gri.clir.collections.judgments import read_qrels
    from gri.clir.collections.trec import read_run

    judgments = read_qrels(options.qrels, options.relevance, options.min_grade, options.encoding)
    run, tag = read_run(options.run, options.encoding)
    evaluation.check_topics(run, judgments, str(options.run))
    table = evaluation.evaluate(run, judgments, extended=options.measures == "all")
    sys.stdout.write(evaluation.format_evaluation(table, tag, options.per_topic))


def fit(options: FitOptions) -> None:
    """fit the paper's four models to a table of observations"""
    from gri.clir.kishida.regression import fit_models
    from gri.clir.kishida.sheets import read_observations
    from gri.clir.models import Models
    from gri.clir.results import MODELS, ResultsFolder
    from gri.clir.study import Study

    observations = read_observations(options.table, options.encoding)
    models = Models(paper=fit_models(observations, options.table))
    folder = ResultsFolder.of(options.out, "clir fit", options)
    folder.claim()
    with folder.file(MODELS).writing() as draft:
        models.save(draft)
    _report(Study(observations, models, folder, settings={"table": options.table.name}))


def study(options: StudyOptions) -> None:
    """search, score, evaluate, fit and report in one go; with no keys, a demo"""
    from gri.clir import demo
    from gri.clir.study import run_study

    is_demo = not options.names_collection()
    found = run_study(demo.prepare(options) if is_demo else options)
    if is_demo:
        found.notes.insert(0, demo.NOTE)
    for note in found.notes:
        log.warning(note)
    _report(found)


_GROUPS = ("ranking",)

main = CommandGroup(
    "clir",
    [
        Command("clir study", StudyOptions, study, outputs=Outputs(), groups=_GROUPS),
        Command("clir index", IndexOptions, index, outputs=Outputs(".npz")),
        Command("clir search", SearchOptions, search, outputs=Outputs(".run"), groups=_GROUPS),
        Command("clir eval", EvalOptions, evaluate),
        Command("clir fit", FitOptions, fit, outputs=Outputs()),
        Command("clir predict", PredictOptions, predict, groups=_GROUPS),
    ],
    example="gri clir study",
)


def _report(found: "Study") -> None:
    from gri.clir.report import summary, write_report

    write_report(found)
    print(summary(found))
