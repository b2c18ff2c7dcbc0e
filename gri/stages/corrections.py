"""`gri map corrections=`: reading an editor's sheet, and saying what it changed."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import each_file, read_lines
from gri.core.release import VERSION
from gri.induction.listing import as_cell
from gri.lexicon.lexicon import Lexicon
from gri.lexicon.rounds import with_sheets
from gri.lexicon.sheets import read_edits
from gri.runs.folder import RunFolder
from gri.runs.identity import differences
from gri.runs.run import Run
from gri.runs.settings import MapSettings, Settings
from gri.runs.trained import Trained
from gri.stages.plan import RunPlan

log = logging.getLogger(__name__)

_OF_ONE_ROUND = {
    *("checksums.corrections", "checksums.earlier_corrections", "vectors_checksum"),
    *("lexicon_k", "lexicon_words", "write_vectors", "dictionary_encoding"),
}


def with_corrections(trained: Trained, settings: MapSettings) -> Trained:
    """The sheets' verdicts and cells, on top of those of earlier rounds."""
    if not settings.corrections:
        return trained
    earlier = trained.lexicon(()).verdicts
    encoding = settings.dictionary_encoding or settings.encoding
    held = trained.lexicon(trained.splits.train.pairs + trained.splits.set_aside)
    sheets = []
    for path in each_file(settings.corrections):
        sheets.append(sheet := read_edits(path, held, encoding, partial(_first_guesses, settings)))
        if not sheet:
            raise InputError("no row has a verdict or a correction; was the sheet saved?", path)
        counts = len(sheet.accepted), len(sheet.rejected)
        kept = f"; {len(sheet.cells)} other cells are kept" if sheet.cells else ""
        log.info("%s: %d pairs are accepted, and %d rejected%s", path, *counts, kept)
        _warn_of_unknown_words(sheet, trained, path)
    if not (later := with_sheets(earlier, sheets)).says_the_same_as(earlier):
        trained = replace(trained, verdicts=later)
    if count := len(trained.held_out_verdicts()):
        log.warning(
            "%d judged words are in dev or test. Their verdicts hold, but teach nothing, and "
            "the run's scores do not count them",
            count,
        )
    return trained


def run_that_knows_it_all(plan: RunPlan[Settings], trained: Trained) -> Run | None:
    """The corrected run, if the sheet and the keys add nothing to it. Its model will do."""
    if not (parent := _corrected(plan.settings)) or not RunFolder(parent).has_model:
        return None
    run = Run(parent)
    changes = {change.key for change in differences(run.config, plan.described)} - _OF_ONE_ROUND
    if changes or run.config["versions"]["gri"] != VERSION or run.verdicts != trained.verdicts:
        return None
    log.info("%s has learnt all of these verdicts already, so nothing changes", parent)
    return run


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


def _first_guesses(settings: MapSettings, words: Sequence[str]) -> list[str]:
    """The corrected run's. Vector files have made none yet."""
    if not (parent := _corrected(settings)) or not RunFolder(parent).has_model:
        return [""] * len(words)
    return [found[0][0] if found else "" for found in Run(parent).translator.rank(words, 1)]


def _corrected(settings: Settings) -> Path | None:
    if isinstance(settings, MapSettings) and settings.corrections and settings.run:
        return settings.run.expanduser()
    return None


def _firsts(lexicon: Path) -> Iterator[tuple[str, str, str]]:
    rows = (line.split("\t") for _, line in read_lines(lexicon))
    for _, (first, *_) in groupby(rows, key=lambda cells: cells[0]):
        if len(first) == 4 and first[1] == "1":
            yield first[0].strip(), first[2].strip(), first[3].strip()


def _warn_of_unknown_words(verdicts: Lexicon, trained: Trained, path: Path) -> None:
    """An editor may add any word, but a sheet of hardly any known ones is another run's."""
    find = trained.source.vocabulary.find
    unknown = [word for word in verdicts.words if " " not in word and find(word) is None]
    if 2 * len(unknown) > len(verdicts.words):
        message = "%s: %d of its %d headwords, such as %s, are not in this run's source corpus"
        log.warning(message, path, len(unknown), len(verdicts.words), unknown[0])
