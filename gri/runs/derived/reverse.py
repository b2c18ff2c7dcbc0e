"""A run's other direction, from the target language to the source.

Few runs are ever asked for it, so it is fitted at the first request, and the cache keeps it.
"""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gri.core.cache import cached
from gri.core.errors import InputError
from gri.core.files import checksum
from gri.core.sources import source_checksum
from gri.induction.citation.translator import CitingTranslator, with_stored_citations
from gri.induction.editing.translator import edited
from gri.induction.retrieval import CslsTranslator, Translator
from gri.induction.space import SharedSpace
from gri.runs.folder import RunFolder

if TYPE_CHECKING:
    from gri.runs.run import Run

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_Callable: Any = Callable


def reverse_translator(run: "Run") -> Translator:
    def build(folder: Path) -> None:
        log.info("Fitting the reverse direction of %s, which is done only once", run.path)
        _fit(run).save(folder)

    # With its seconds, metrics.json tells apart even two runs of one command.
    identity = [checksum(run.path / name) for name in ("config.yaml", "metrics.json")]
    stored = cached("reverse", [FORMAT_VERSION, source_checksum("induction"), *identity], build)
    unedited = with_stored_citations(Translator.load(stored), stored)
    return edited(unedited, run.verdicts.reversed(), [(to, word) for word, to in run.given_pairs])


def _fit(run: "Run") -> Translator:
    from gri.induction.editing.evidence import with_verdicts
    from gri.induction.editing.reversal import reversed_evidence
    from gri.induction.retrieval import Evidence, Retrieval
    from gri.runs.derived.trained import Trained
    from gri.runs.identity import is_shipped
    from gri.runs.parts import build

    kind, space = Translator.class_of(run.path / "model"), run.translator.space
    if issubclass(kind, CslsTranslator):
        return kind(SharedSpace.of_mapped(space.target, space.source))
    if not is_shipped({group: run.config[group] for group in ("mapping", "retrieval")}):
        cause = "its mapping or retrieval is code of your own, which a stored run never calls"
        raise InputError(f"{cause}; train with the two languages swapped", run.path)
    if not (embeddings := RunFolder(run.path).embeddings).exists():
        advice = "map it again first, with `gri map run=`, and reverse that run"
        raise InputError(f"this run has no embeddings/; {advice}", run.path)
    trained, retrieval = Trained.open(embeddings), build(run.config, "retrieval", Retrieval)
    sides = trained.source, trained.target
    forward = Evidence(
        trained.source.vectors,
        trained.target.vectors,
        build(run.config, "mapping", _Callable),
        *trained.withhold(retrieval),
        trained=sides,
    )
    evidence = reversed_evidence(with_verdicts(forward, trained.all_that_is_taught()))
    translator = retrieval.fit(evidence)
    if not translator.calibrated:
        return translator
    pairs = evidence.seeds.pairs + evidence.withheld.pairs
    return CitingTranslator.of(translator, trained.target, trained.source, pairs)
