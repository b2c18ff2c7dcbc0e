"""`gri map corrections=`: reading an editor's sheet, and saying what it changed."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from gri.core.files import read_lines
from gri.formats.verdicts import Verdicts, read_verdicts
from gri.induction.editing.evidence import induced_by
from gri.induction.knowledge.precedents import Pair
from gri.induction.lexicon import EarlierLexicon, as_cell
from gri.runs.derived.trained import Trained
from gri.runs.folder import RunFolder
from gri.runs.identity import differences
from gri.runs.run import Run
from gri.runs.settings import MapSettings, Settings
from gri.stages.plan import RunPlan

log = logging.getLogger(__name__)

_OF_ONE_ROUND = {
    *("checksums.corrections", "checksums.earlier_corrections", "vectors_checksum"),
    *("lexicon_relisted", "lexicon_words", "dictionary_encoding"),
}


class EarlierWork(NamedTuple):
    induced: list[Pair] | None = None
    lexicon: EarlierLexicon | None = None


def with_corrections(trained: Trained, settings: MapSettings) -> Trained:
    """The sheet's verdicts, on top of those of earlier rounds."""
    if not settings.corrections:
        return trained
    rules = trained.source.vocabulary.normalizer, trained.target.vocabulary.normalizer
    encoding = settings.dictionary_encoding or settings.encoding
    verdicts = read_verdicts(settings.corrections.expanduser(), *rules, encoding)
    counts = len(verdicts.accepted), len(verdicts.rejected)
    log.info("%s: %d pairs are accepted, and %d rejected", settings.corrections, *counts)
    _warn_of_unknown_words(verdicts, trained, settings.corrections)
    trained = replace(trained, verdicts=verdicts.after(trained.verdicts, *rules))
    if held := len(set(trained.verdicts.words) - set(trained.all_that_is_taught().words)):
        log.warning(
            "%d judged words are in dev or test. Their verdicts hold, but teach nothing, and "
            "the run's scores do not count them",
            held,
        )
    return trained


def earlier_work(plan: RunPlan[Settings], trained: Trained) -> EarlierWork:
    """What still holds of a reranked run, if this one changes nothing but its verdicts."""
    if not (parent := _corrected(plan.settings)) or not RunFolder(parent).finished:
        return EarlierWork()
    run = Run(parent)
    if trained.splits.set_aside and not run.metrics.get("learnt_after_scoring"):
        return EarlierWork()  # its lexicon has guesses in their place
    if {change.key for change in differences(run.config, plan.described)} - _OF_ONE_ROUND:
        return EarlierWork()
    if (induced := induced_by(run.translator)) is None:
        return EarlierWork()  # any other translator ranks all words in seconds
    relisted = plan.config["lexicon_relisted"]
    judged = set(trained.source.vocabulary.normalizer.each(trained.verdicts.words))
    lexicon = EarlierLexicon(parent / "lexicon.tsv", relisted, judged) if relisted else None
    return EarlierWork(induced, lexicon)


def record_changes(plan: RunPlan[Settings], trained: Trained) -> dict[str, int]:
    """Count the verdicts, and write the words whose first translation this round has changed."""
    verdicts, normalize = trained.verdicts, trained.source.vocabulary.normalizer
    counts = {"accepted": len(verdicts.accepted), "rejected": len(verdicts.rejected)}
    out, parent = plan.folder.path, _corrected(plan.settings)
    if not parent or not (parent / "lexicon.tsv").exists():
        return counts
    judged = set(normalize.each(verdicts.words))
    before = {word: translation for word, translation, _ in _firsts(parent / "lexicon.tsv")}
    changed = [
        (word, before[word], now, score, "verdict" if normalize(word) in judged else "learnt")
        for word, now, score in _firsts(out / "lexicon.tsv")
        if before.get(word, now) != now
    ]
    rows = [("word", "before", "after", "score", "cause"), *changed]
    lines = ("\t".join(map(as_cell, row)) + "\n" for row in rows)
    plan.folder.own("changes.tsv").write_text("".join(lines))
    by_verdict = sum(cause == "verdict" for *_, cause in changed)
    return counts | {"changed_by_verdict": by_verdict, "learnt": len(changed) - by_verdict}


def _corrected(settings: Settings) -> Path | None:
    if isinstance(settings, MapSettings) and settings.corrections and settings.run:
        return settings.run.expanduser()
    return None


def _firsts(lexicon: Path) -> Iterator[tuple[str, str, str]]:
    rows = (line.split("\t") for _, line in read_lines(lexicon))
    for _, (first, *_) in groupby(rows, key=lambda cells: cells[0]):
        if len(first) == 4 and first[1] == "1":
            yield first[0].strip(), first[2].strip(), first[3].strip()


def _warn_of_unknown_words(verdicts: Verdicts, trained: Trained, path: Path) -> None:
    """An editor may add any word, but a sheet of hardly any known ones is another run's."""
    find = trained.source.vocabulary.find
    unknown = [word for word in verdicts.words if " " not in word and find(word) is None]
    if 2 * len(unknown) > len(verdicts.words):
        message = "%s: %d of its %d headwords, such as %s, are not in this run's source corpus"
        log.warning(message, path, len(unknown), len(verdicts.words), unknown[0])
