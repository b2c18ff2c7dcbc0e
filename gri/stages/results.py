"""Writing what a run delivers, and scoring it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gri.core.arrays import link_folder
from gri.core.files import each_file, reading, writing
from gri.core.threads import in_threads
from gri.data.dictionary import Splits
from gri.data.vector_files import write_vectors
from gri.evaluation.scores import RECALL_DEPTH, Outcome, compare_with_gold, score, with_recall
from gri.formats.kinds import Kind, kind_of
from gri.graph.similarity import Graph
from gri.induction.listing import write_lexicon
from gri.induction.retrieval import Evidence, Retrieval, Translator
from gri.isomorphism.measures import measure
from gri.language.language import Language
from gri.lexicon.lexicon import Lexicon
from gri.reporting.run_report import write_report
from gri.runs.description import input_files
from gri.runs.folder import DERIVED, RunFolder
from gri.runs.run import Run, save_outcomes, save_shape, save_told
from gri.runs.settings import Settings
from gri.runs.trained import Trained

FEWEST_SCORED = 100  # withheld words, if there are so many


def delivered_lexicon(trained: Trained, retrieval: Retrieval) -> Lexicon:
    """What comes before any guess. The seeds of an experiment with CSLS do not."""
    splits = trained.splits
    is_given = retrieval.answers_with_seeds or splits.whole
    lexicon = trained.lexicon(splits.train.pairs + splits.set_aside if is_given else ())
    return replace(lexicon, read_entries=lambda: splits.entries)


def deliver(
    folder: RunFolder,
    translator: Translator,
    settings: Settings,
    names: Collection[str] = DERIVED,
) -> None:
    """The lexicon and the mapped vectors."""
    if "lexicon.tsv" in names:
        with folder.own("lexicon.tsv").writing() as draft:
            write_lexicon(draft, translator, settings.lexicon_k, settings.lexicon_words)

    def write_side(side: str) -> None:
        with folder.own(f"{side}.vec").writing() as draft:
            write_vectors(draft, getattr(translator.space, side))

    if settings.write_vectors:
        in_threads(write_side, [side for side in ("source", "target") if f"{side}.vec" in names])


def save_model(
    folder: RunFolder, translator: Translator, trained: Trained, source: Language | None
) -> None:
    """What it has in common with the run's embeddings is on disk once."""
    taught = trained.taught.pairs if trained.taught else ()
    told = trained.splits.vouched(trained.splits.train.pairs + trained.splits.set_aside + taught)
    save_told(folder.path, tuple(dict.fromkeys(told)))
    if source and not translator.bilingual_model:  # the glossary reads the forms that the graph did
        source.save(folder.path / "model" / "source")
    translator.save(folder.path / "model")


def keep_lift_files(folder: RunFolder, config: Mapping[str, Any]) -> None:
    """Those that the run was given or else, for `gri map run=`, those of that run."""
    given = input_files(config)
    paths = [path for key in ("train", "dictionary") for path in each_file(given.get(key, ()))]
    if not paths and config.get("run"):
        paths = Run(config["run"]).lift_files
    for number, path in enumerate(path for path in paths if kind_of(path) is Kind.LIFT):
        copy = folder.path / "model" / "lift" / f"{number:03}.lift"
        with reading(path, binary=True) as stream, writing(copy) as draft:
            draft.write_bytes(stream.read())


def take_over(folder: RunFolder, earlier: Run) -> dict[str, Any]:
    """Give the folder an earlier run's model, and return that model's scores."""
    link_folder(earlier.path / "model", folder.path / "model")
    save_outcomes(folder.path, earlier.outcomes)
    scores = "dev", "test", "withheld", "isometry", "graph"
    return {name: earlier.metrics[name] for name in scores if name in earlier.metrics}


def write_missing(folder: RunFolder, settings: Settings) -> None:
    """Write again, from a run's model, the files that it has lost. No other file is touched."""
    if missing := folder.missing_results():
        run = Run(folder.path)
        deliver(folder, run.translator, settings, missing)
        if "report.html" in missing:
            write_report(run)


def evaluate(
    out: Path, translator: Translator, evidence: Evidence, splits: Splits, graphs: dict[str, Graph]
) -> dict[str, Any]:
    """Scores on dev, test and the withheld seeds, and how alike the unmapped spaces are.

    Each word's outcome is saved, but a withheld seed's only where there is no dev or test.
    """
    parts = {"dev": splits.dev, "test": splits.test}
    scored = {name: score(translator, part) for name, part in parts.items() if part}
    if withheld := _score_withheld(translator, evidence):
        scored["withheld"] = withheld
    shown = [name for name in parts if name in scored] or list(scored)
    save_outcomes(out, {name: scored[name][1] for name in shown})
    source, target = evidence.source, evidence.target
    seeds = splits.train.rows(source.vocabulary, target.vocabulary)
    save_shape(out, source, target, seeds, graphs)
    return {name: scores for name, (scores, _) in scored.items()} | {
        "isometry": measure(source, target, seeds),
        "graph": {name: graph.summary() for name, graph in graphs.items()},
    }


def _score_withheld(
    translator: Translator, evidence: Evidence
) -> tuple[dict[str, float], list[Outcome]] | None:
    """By the answers that they got before they joined the seeds.

    The words that are left to translate are rarer than seeds, so only the rarer half counts.
    """
    if not (guesses := translator.withheld_guesses):
        return None
    source, target = evidence.source.vocabulary, evidence.target.vocabulary
    given = evidence.withheld.translations().items()
    gold = {word: answers for word, answers in given if source.normalizer(word) in guesses}
    rows = np.array([len(source) if (row := source.find(word)) is None else row for word in gold])
    least = np.sort(rows)[::-1][: max(len(rows) // 2, FEWEST_SCORED)].min(initial=len(source))
    gold = {word: gold[word] for word, row in zip(gold, rows, strict=True) if row >= least}
    ranked = [guesses[source.normalizer(word)] for word in gold]
    outcomes = compare_with_gold(gold, ranked, source, target, RECALL_DEPTH)
    if not any(each.covered for each in outcomes):
        return None
    return with_recall(outcomes, calibrated=True)
