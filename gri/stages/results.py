"""Writing what a run delivers, and scoring it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from gri.core.threads import in_threads
from gri.data.dictionary import Splits
from gri.data.embeddings import Embeddings
from gri.data.vector_files import write_vectors
from gri.evaluation.scores import score
from gri.graph.similarity import Graph
from gri.induction.lexicon import write_lexicon
from gri.induction.retrieval import Evidence, Translator
from gri.induction.space import share_source
from gri.isomorphism.measures import measure
from gri.reporting.run_report import write_report
from gri.runs.folder import DERIVED, RunFolder
from gri.runs.run import Run, save_outcomes, save_shape
from gri.runs.settings import Settings


def deliver(
    out: Path, translator: Translator, settings: Settings, names: Collection[str] = DERIVED
) -> None:
    """The lexicon and the mapped vectors."""
    if "lexicon.tsv" in names:
        write_lexicon(out / "lexicon.tsv", translator, settings.lexicon_k, settings.lexicon_words)
    in_threads(
        lambda side: write_vectors(out / f"{side}.vec", getattr(translator.space, side)),
        [side for side in ("source", "target") if f"{side}.vec" in names],
    )


def save_model(folder: RunFolder, translator: Translator) -> None:
    """What it has in common with the run's embeddings is on disk once."""
    translator.save(model := folder.path / "model")
    if (model / "space").is_dir():  # a user's own translator may store itself otherwise
        share_source(model / "space", Embeddings.open(folder.embeddings / "source").vectors.array)


def write_missing(folder: RunFolder, settings: Settings) -> None:
    """Write again, from a run's model, the files that it has lost. No other file is touched."""
    if missing := folder.missing_results():
        run = Run(folder.path)
        _ = run.translator.space.source.matrix  # mapped all at once, it rounds as it first did
        deliver(folder.path, run.translator, settings, missing)
        if "report.html" in missing:
            write_report(run)


def evaluate(
    out: Path, translator: Translator, evidence: Evidence, splits: Splits, graphs: dict[str, Graph]
) -> dict[str, Any]:
    """Scores on dev and test, and how alike the unmapped spaces are. Their details are saved."""
    parts = {"dev": splits.dev, "test": splits.test}
    scored = {name: score(translator, part) for name, part in parts.items() if part}
    save_outcomes(out, {name: outcomes for name, (_, outcomes) in scored.items()})
    source, target = evidence.source, evidence.target
    seeds = splits.train.rows(source.vocabulary, target.vocabulary)
    save_shape(out, source, target, seeds, graphs)
    return {name: scores for name, (scores, _) in scored.items()} | {
        "isometry": measure(source, target, seeds),
        "graph": {name: graph.summary() for name, graph in graphs.items()},
    }
