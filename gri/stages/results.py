"""Writing what a run delivers, and scoring it."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from gri.core.threads import in_threads
from gri.data.dictionary import Splits
from gri.data.embeddings import Embeddings
from gri.data.vector_files import write_vectors
from gri.evaluation.scores import Outcome, compare_with_gold, honesty, score, summarize
from gri.formats.verdicts import Pair
from gri.graph.similarity import Graph
from gri.induction.lexicon import EarlierLexicon, write_lexicon
from gri.induction.retrieval import Evidence, Retrieval, Translator
from gri.induction.space import share_source
from gri.isomorphism.measures import measure
from gri.reporting.run_report import write_report
from gri.runs.derived.trained import Trained
from gri.runs.folder import DERIVED, RunFolder
from gri.runs.run import Run, save_dictionary, save_outcomes, save_shape
from gri.runs.settings import Settings


def given_pairs(splits: Splits, retrieval: Retrieval) -> tuple[Pair, ...]:
    """Those that come before any guess. The seeds of an experiment with CSLS do not."""
    if retrieval.answers_with_seeds:
        return splits.train.pairs + splits.set_aside
    return splits.whole.pairs if splits.whole else ()


def deliver(
    folder: RunFolder,
    translator: Translator,
    settings: Settings,
    names: Collection[str] = DERIVED,
    earlier: EarlierLexicon | None = None,
) -> None:
    """The lexicon and the mapped vectors."""
    if "lexicon.tsv" in names:
        with folder.own("lexicon.tsv").writing() as draft:
            write_lexicon(draft, translator, settings.lexicon_k, settings.lexicon_words, earlier)

    def write_side(side: str) -> None:
        with folder.own(f"{side}.vec").writing() as draft:
            write_vectors(draft, getattr(translator.space, side))

    in_threads(write_side, [side for side in ("source", "target") if f"{side}.vec" in names])


def save_model(
    folder: RunFolder, translator: Translator, trained: Trained, given: Sequence[Pair]
) -> None:
    """What it has in common with the run's embeddings is on disk once."""
    taught = trained.taught.pairs if trained.taught else ()
    known = dict.fromkeys(trained.splits.train.pairs + trained.splits.set_aside + taught)
    save_dictionary(folder.path, list(known), given)
    translator.save(model := folder.path / "model")
    if (model / "space").is_dir():  # a user's own translator may store itself otherwise
        share_source(model / "space", Embeddings.open(folder.embeddings / "source").vectors.array)


def write_missing(folder: RunFolder, settings: Settings) -> None:
    """Write again, from a run's model, the files that it has lost. No other file is touched."""
    if missing := folder.missing_results():
        run = Run(folder.path)
        _ = run.translator.space.source.matrix  # mapped all at once, it rounds as it first did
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
    """By the answers that they got before they joined the seeds."""
    if not (guesses := translator.withheld_guesses):
        return None
    source, target = evidence.source.vocabulary, evidence.target.vocabulary
    given = evidence.withheld.translations().items()
    gold = {word: answers for word, answers in given if source.normalizer(word) in guesses}
    ranked = [guesses[source.normalizer(word)] for word in gold]
    outcomes = compare_with_gold(gold, ranked, source, target)
    if not any(each.covered for each in outcomes):
        return None
    return summarize(outcomes) | honesty(outcomes), outcomes
