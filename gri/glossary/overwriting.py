"""An export replaces an earlier one, but never an editor's work or another file."""

from contextlib import suppress
from pathlib import Path

from gri.core.errors import InputError
from gri.formats.tables import read_table
from gri.formats.verdicts import read_verdicts
from gri.glossary.entries import GENERATOR
from gri.glossary.writers.sheets import COLUMNS
from gri.runs.run import Run

_OPENING = 1 << 14  # bytes, within which a page or a termbase names what made it


def require_nothing_lost(out: Path, run: Run) -> None:
    if not out.exists() or (out.is_file() and not out.stat().st_size):
        return
    if out.suffix.lower() in (".xlsx", ".tsv"):
        _require_no_new_verdicts(out, run)
        return
    with suppress(OSError), out.open("rb") as stream:
        if GENERATOR.encode() in stream.read(_OPENING):
            return
    raise _not_ours(out)


def _require_no_new_verdicts(sheet: Path, run: Run) -> None:
    try:
        table = read_table(sheet, list(COLUMNS))
    except InputError:
        raise _not_ours(sheet) from None
    if len(table.columns) > len(COLUMNS):  # the editor's own notes
        raise _not_ours(sheet)
    if not (table["verdict"] + table["correction"]).any():
        return
    space = run.translator.space
    spellings = space.source.vocabulary.normalizer, space.target.vocabulary.normalizer
    judged, held = read_verdicts(sheet, *spellings), run.verdicts

    def spelt(pairs: tuple[tuple[str, str], ...]) -> set[tuple[str, str]]:
        return {(spellings[0](word), spellings[1](to)) for word, to in pairs}

    if spelt(judged.accepted) - spelt(held.accepted) or spelt(judged.rejected) - spelt(
        held.rejected
    ):
        cause = "this sheet has verdicts that the run has not learnt; choose another out="
        raise InputError(f"{cause}, or give it to `gri map run= corrections=`", sheet)


def _not_ours(path: Path) -> InputError:
    return InputError(
        "this is not a glossary as gri wrote it; move it, or choose another out=", path
    )
