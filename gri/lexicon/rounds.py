"""Joining sheets: those of several editors, and those of one round after another."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from gri.core.errors import InputError
from gri.lexicon.lexicon import Cell, Lexicon, Pair

log = logging.getLogger(__name__)

_ONE_VALUE = "headword", "forms"  # in any other column, two editors' texts can stand side by side


def with_sheets(held: Lexicon, sheets: Sequence[Lexicon]) -> Lexicon:
    """Sheets of one round that are given together must agree."""
    conflicts = [
        conflict
        for at, sheet in enumerate(sheets)
        for other in sheets[:at]
        for conflict in _conflicts(other, sheet)
    ]
    if conflicts:
        raise InputError("\n".join(["the sheets disagree; settle these first:", *conflicts]))
    for sheet in sheets:
        for conflict in _conflicts(held, sheet):
            log.warning("%s; the second holds", conflict)
        held = with_sheet(held, sheet)
        if outdated := [pair for pair in sheet.pairs if held.origin(*pair[:2]) is not pair.origin]:
            shown = ", ".join(f"{word} → {translation}" for word, translation, *_ in outdated)
            log.warning(
                "%s: a newer sheet has overruled its verdicts on %s", outdated[0].file, shown
            )
    return held


def with_sheet(held: Lexicon, sheet: Lexicon) -> Lexicon:
    """What a later round has said stays."""

    def is_current(pair: Pair) -> bool:
        earlier = held.pair(pair.word, pair.translation)
        return not earlier or earlier.round <= pair.round

    cells = {_place(held, cell): cell for cell in held.cells}
    for cell in sheet.cells:
        earlier = cells.setdefault(place := _place(held, cell), cell)
        is_anothers = earlier.file != cell.file or earlier in sheet.cells
        is_joined = is_anothers and earlier.round == cell.round and cell.column not in _ONE_VALUE
        if is_joined and earlier.text != cell.text:
            texts = dict.fromkeys(
                text for each in (earlier, cell) for text in each.text.split(" | ")
            )
            cells[place] = cell._replace(text=" | ".join(filter(None, texts)), file="")
        elif earlier.round <= cell.round:
            cells[place] = cell
    return replace(held.overruled_by(filter(is_current, sheet.pairs)), cells=(*cells.values(),))


def _place(lexicon: Lexicon, cell: Cell) -> tuple[str, str, bool]:
    normalize = lexicon.target if cell.is_reverse else lexicon.source
    return normalize(cell.word), cell.column, cell.is_reverse


def _conflicts(held: Lexicon, sheet: Lexicon) -> list[str]:
    """With what another file of the same round has said."""
    found = []
    for pair in sheet.pairs:
        other = held.pair(pair.word, pair.translation)
        is_rival = other and other.round == pair.round and other.file != pair.file
        if other and is_rival and other.origin is not pair.origin:
            sides = (f"{each.origin} in {each.file}" for each in (other, pair))
            found.append(f"{pair.word} → {pair.translation} is {', and '.join(sides)}")
    cells = {_place(held, cell): cell for cell in held.cells if cell.column in _ONE_VALUE}
    for cell in sheet.cells:
        its = cells.get(_place(held, cell))
        if its and its.round == cell.round and its.file != cell.file and its.text != cell.text:
            sides = (f"'{each.text}' in {each.file}" for each in (its, cell))
            found.append(f"the {cell.column} of {cell.word}: {', and '.join(sides)}")
    return found
