"""What each part of `experiment=best` is worth, on dictionaries that its run has not seen."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd

import gri
from experiments.script import run_script
from gri.commands.command import Command
from gri.core.options import Options
from gri.data.dictionary import read_dictionary
from gri.evaluation.scores import RECALL_DEPTH, outcomes_of, with_recall
from gri.induction.fit import with_ranker
from gri.induction.reranking import Reranking
from gri.induction.translator import RerankingTranslator
from gri.runs.parts import build, build_mapping

JOINTLY = ["vectors+seeds+names", "vectors+frequency+seeds+names+endings+syntax"]


class Ablation(Options):
    """usage: python -m experiments.ablation run=FOLDER 'dictionaries=[FILE,FILE]'

    Print a CSV row for each part that is left out. One fold of withheld seeds is never learnt.
    """

    run: Path
    """a run of experiment=best"""
    dictionaries: list[Path]
    """dev sets"""
    jointly: list[str] = JOINTLY
    """groups of features to leave out together, beside each alone"""


def ablate(options: Ablation) -> None:
    run = gri.load(options.run)
    settings, trained = build(run.config, "retrieval", Reranking), run.trained
    seeds, withheld = trained.withhold(settings)
    rules = run.lexicon.source, run.lexicon.target
    golds = {path.stem: read_dictionary(path, rules=rules) for path in options.dictionaries}

    def show(name: str, translator: RerankingTranslator) -> None:
        row: dict[str, str | float] = {"without": name}
        for stem, gold in golds.items():
            scores, _ = with_recall(outcomes_of(translator, gold, RECALL_DEPTH), calibrated=False)
            row |= {f"{stem} {key}": scores[key] for key in ("p1_all", "mrr", "recall")}
        pd.DataFrame([row]).round(3).to_csv(sys.stdout, header=name == "nothing", index=False)

    evidence = trained.evidence(build_mapping(run.config), seeds, withheld, for_scoring=True)
    evidence = replace(evidence, languages=(run.language("source"), run.language("target")))
    trials: list[tuple[Any, ...]] = []

    def kept_trial(models: Any, folds: Any, settings: Any) -> RerankingTranslator:
        trials.append((models, folds))
        return with_ranker(models, folds, settings)

    with patch("gri.induction.fit.with_ranker", kept_trial):
        settings.fit(evidence)

    def show_without(name: str, trial: tuple[Any, ...], **changes: Any) -> None:
        show(name, with_ranker(trial[0], trial[1], replace(settings, **changes)))

    show_without("nothing", last := trials[-1])
    show_without("self-training", trials[0])
    for name, key, value in (
        ("the preference for lemmas", "lemma_preference", 0),
        ("the shipped ranker", "start", None),
    ):
        show_without(name, last, ranker=settings.ranker.model_copy(update={key: value}))
    for names in [*settings.features, *options.jointly]:
        if names != "encoder":
            show_without(names, last, features=settings.features | dict.fromkeys(names.split("+")))


if __name__ == "__main__":
    run_script(Command("ablation", Ablation, ablate))
