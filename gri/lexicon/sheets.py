"""Reading what an editor has changed in a sheet of `gri export`."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gri.core.errors import InputError
from gri.core.printable import one_line
from gri.formats import stamps
from gri.formats.entries import listed
from gri.formats.stamps import Stamp
from gri.formats.workbooks import DateCell, ErrorCell
from gri.lexicon.lexicon import Cell, Lexicon, Origin, Pair
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

TRANSLATIONS = "translation", "senses", "alternatives"
DETAILS = "part_of_speech", "note", "forms", "example", "target_example"
OURS = "score", "count", "origin", stamps.COLUMN
KNOWN = "headword", "verdict", "correction", *TRANSLATIONS, *DETAILS, *OURS
_OF_AN_EDITOR = re.compile(r"(verdict|correction)s?_?\d*")  # each editor may have their own
# A spreadsheet may store a tick box as a truth value. An x is a tick to some and a cross to others.
_YES = "yes", "y", "true", "1", "ok", "accept", "accepted", "✓", "✔"
_NO = "no", "n", "false", "0", "reject", "rejected", "✗", "✘"
_ERROR_VALUE = re.compile(r"#[A-Z/0_]+[?!]|#N/A|Err:\d+|#{3,}")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?-[A-Z][a-z]{2}")  # in a sheet saved as text
_ROUNDING = 0.0051  # of a score that was saved as it is shown
_SHOWN_ROWS = 10

FirstGuesses = Callable[[Sequence[str]], Sequence[str]]


@dataclass(frozen=True)
class SheetRow:
    line: int
    cells: dict[str, list[str]]  # by the column's name; two columns may have one

    def __getitem__(self, name: str) -> str:
        return " | ".join(filter(None, map(as_typed, self.cells.get(name, ()))))


def read_edits(
    path: Path,
    held: Lexicon,
    encoding: str | None = None,
    first_guesses: FirstGuesses | None = None,
) -> Lexicon:
    """The pairs and cells that a person typed. A row that cannot be understood stops it.

    `held` is the run's lexicon. Its `first_guesses` serve the rows that have no stamp.
    """
    rows, faults = read_sheet(path, encoding), list[tuple[int, str]]()
    stamped = _stamps(rows, faults)
    usual = next(iter(stamped.values()), Stamp(held.next_round, False, {}))._replace(cells={})
    plain = [row for row in rows if row.line not in stamped]
    stamped |= _stand_ins(plain, usual, held, path, None if stamped else first_guesses)
    pairs: dict[tuple[str, str], tuple[Pair, int]] = {}
    cells: list[Cell] = []
    for row in rows:
        try:
            edits = list(_edits(row, stamped[row.line], held, path))
        except ValueError as error:
            faults.append((row.line, str(error)))
            continue
        for edit in edits:
            if isinstance(edit, Cell):
                cells.append(edit)
                continue
            key = held.source(edit.word), held.target(edit.translation)
            earlier, line = pairs.setdefault(key, (edit, row.line))
            if earlier.origin is not edit.origin:
                both = f"{edit.word} → {edit.translation} is both accepted and rejected"
                faults.append((row.line, f"{both}, here and on line {line}"))
    if faults:
        (line, cause), *others = sorted(dict(reversed(faults)).items())
        raise InputError(
            "\n".join([cause, *(f"{path}, line {n}: {c}" for n, c in others)]), path, line
        )
    said = tuple(pair for pair, _ in pairs.values())
    return Lexicon(said, held.source, held.target, cells=tuple(cells))


def read_sheet(path: Path, encoding: str | None = None) -> list[SheetRow]:
    """A sort may have moved the header down, so only a row with no word of ours is a title."""
    from gri.formats.tables import read_headed

    headings, names, above, below, _ = read_headed(path, ["headword"], encoding, within=None)
    editors = [_OF_AN_EDITOR.fullmatch(name) for name in names]
    columns = [
        match[1] if match else name if name in KNOWN else one_line(as_typed(heading))
        for heading, name, match in zip(headings, names, editors, strict=True)
    ]
    if set(columns).isdisjoint(["verdict", "correction", stamps.COLUMN]):
        raise InputError("no column is named verdict or correction", path)
    rows = []
    for line, cells in [*(row for row in above if sum(map(bool, row[1])) > 1), *below]:
        if any(cells) and cells != headings:
            rows.append(row := SheetRow(line, {}))
            for place, cell in enumerate([*cells, *[""] * (len(columns) - len(cells))]):
                name = columns[place] if place < len(columns) else ""
                row.cells.setdefault(name or f"column {place + 1}", []).append(cell)
    return rows


def as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from reading a formula."""
    lines = map(one_line, unicodedata.normalize("NFC", cell).split("\n"))
    text = "\n".join(filter(None, lines))
    return text[1:].lstrip() if text[:1] == "'" and text[1:].lstrip()[:1] in tuple("=+-@") else text


def _stamps(rows: Sequence[SheetRow], faults: list[tuple[int, str]]) -> dict[int, Stamp]:
    """By line. A row that was copied for a new headword has nothing to do with the old one."""
    found: dict[int, Stamp] = {}
    for row in rows:
        try:
            found |= {row.line: Stamp.read(row[stamps.COLUMN])} if row[stamps.COLUMN] else {}
        except ValueError as error:
            faults.append((row.line, str(error)))
    by_line = {row.line: row for row in rows}
    originals = {
        by_line[line][stamps.COLUMN]
        for line, stamp in found.items()
        if not stamp.has_changed("headword", by_line[line]["headword"])
    }
    for line, stamp in found.items():
        row = by_line[line]
        if row[stamps.COLUMN] in originals and stamp.has_changed("headword", row["headword"]):
            kept = {n: cell for n, cell in stamp.cells.items() if not stamp.has_changed(n, row[n])}
            kept.pop("translation", None)
            found[line] = stamp._replace(cells=kept)
    return found


def _stand_ins(
    rows: Sequence[SheetRow],
    usual: Stamp,
    held: Lexicon,
    path: Path,
    first_guesses: FirstGuesses | None,
) -> dict[int, Stamp]:
    """For rows with no stamp. Among stamped rows they were added, and all in them was typed.

    In a sheet with none, a translation was typed if the run gives another and it has no score.
    """
    if not first_guesses:
        return dict.fromkeys((row.line for row in rows), usual)
    found, unsure = {}, []
    for row, guess in zip(rows, first_guesses([row["headword"] for row in rows]), strict=True):
        is_judged = row["verdict"] or row["correction"]
        is_ours = held.target(row["translation"]) in ("", held.target(guess))
        is_ours = is_ours or bool(held.origin(row["headword"], row["translation"]))
        if not is_judged and not is_ours and row["score"]:
            unsure.append(str(row.line))
        is_typed = not (is_judged or is_ours or row["score"])
        ours = "alternatives", "senses", "forms", "example", "target_example", *OURS
        names = [*ours, *["headword", "translation"] * (not is_typed)]
        found[row.line] = Stamp.of(usual.round, False, {name: row[name] for name in names})
    if unsure:
        log.warning(
            "%s: %d rows have a translation that this run does not give first, and no verdict. "
            "They are left out; write yes beside those that you typed. See lines %s",
            *(path, len(unsure), ", ".join(unsure[:_SHOWN_ROWS])),
        )
    return found


def _edits(row: SheetRow, stamp: Stamp, held: Lexicon, path: Path) -> Iterator[Pair | Cell]:
    changed = [name for name in row.cells if stamp.has_changed(name, row[name])]
    if "origin" in changed and not stamp.has_changed("origin", _plain(row["origin"])):
        changed.remove("origin")
    _check(row, stamp, changed, path)
    word, old_word = one_line(row["headword"]), stamp.cells.get("headword")
    typed = [name for name in changed if name not in (*OURS, "headword") and row[name]]
    if not word:
        if typed:
            raise ValueError("this row has no headword")
        return
    is_renamed = bool(old_word) and "headword" in changed
    judged = _judged(row, stamp, changed, held.source if stamp.is_reverse else held.target)
    if is_renamed:  # what a person had said of the old headword goes with it
        said = (held.reversed() if stamp.is_reverse else held).translations(old_word or "")
        judged += [(each, True) for each in said if each not in dict(judged)]
    for translation, is_right in judged:
        pair = (translation, word) if stamp.is_reverse else (word, translation)
        origin = Origin.ACCEPTED if is_right else Origin.REJECTED
        yield Pair(*pair, origin, path.name, stamp.round)
    details = [name for name in changed if name in DETAILS or name not in KNOWN]
    cells = [(word, name, row[name]) for name in details]
    if is_renamed or (not old_word and not judged):
        cells.insert(0, (old_word or word, "headword", word))
    yield from (Cell(*cell, stamp.is_reverse, path.name, stamp.round) for cell in cells)


def _check(row: SheetRow, stamp: Stamp, changed: Sequence[str], path: Path) -> None:
    from gri.formats.pairs import check_words

    for name, cells in row.cells.items():
        if any(isinstance(each, ErrorCell) or _ERROR_VALUE.fullmatch(each) for each in cells):
            raise ValueError(
                f"{name} holds a spreadsheet's error; format it as text, and retype it"
            )
    for name in {"headword", "correction", "forms", *TRANSLATIONS}.intersection(changed):
        for cell in filter(None, row.cells[name]):
            if isinstance(cell, DateCell) or _DATE.fullmatch(cell):
                cause = f"the spreadsheet has made a date or a time of this cell ({cell})"
                raise ValueError(f"{cause}; format it as text, and type it again")
            if not any(map(str.isalnum, cell)):
                raise ValueError(f"{name} is '{cell}', which has no letter or digit")
            check_words([cell], path, row.line)
    for name in {"score", "count"}.intersection(changed):
        if row[name] and not _is_same_number(name, row[name], stamp.cells.get(name, "")):
            raise ValueError(f"gri works out the {name}; put it back or empty it, and add a note")
    if "origin" in changed and _plain(row["origin"]) not in ("", "accepted", "given"):
        raise ValueError(f"origin is '{row['origin']}'; write yes or no under verdict instead")


def _is_same_number(name: str, cell: str, exported: str) -> bool:
    if name == "count":
        return re.sub(r"[.,]0$|[\s.,'’]", "", cell) == exported
    try:
        return abs(float(cell.replace(",", ".")) - float(exported)) < _ROUNDING
    except ValueError:
        return False


def _judged(
    row: SheetRow, stamp: Stamp, changed: Sequence[str], normalize: Normalizer
) -> list[tuple[str, bool]]:
    """One row's translations, each with whether it is right, in the editor's order.

    What was typed is right, and what was deleted is wrong. A correction replaces the translation
    beside it, unless the verdict is yes.
    """

    def items(name: str, cell: str) -> list[str]:
        is_ours = name == "translation" and not stamp.has_changed(name, cell)
        return [one_line(cell)] * bool(cell) if is_ours else list(listed([cell]))

    verdict = _verdict(row)
    if "origin" in changed and row["origin"] and verdict is None:
        verdict = True
    corrections = list(listed(map(as_typed, row.cells.get("correction", ()))))
    now = {name: items(name, row[name]) for name in TRANSLATIONS}
    old = {name: items(name, stamp.cells.get(name, "")) for name in TRANSLATIONS}
    judged = dict.fromkeys(corrections, True)
    is_retyped = "translation" in changed and (old["translation"] or verdict is not False)
    for name in filter(changed.__contains__, TRANSLATIONS):
        typed = [each for each in now[name] if each not in old[name] or name == "translation"]
        if name == "alternatives":  # one that was moved there is a guess still
            typed = [each for each in typed if each not in old["translation"]]
        judged |= dict.fromkeys(typed, True) if name != "translation" or is_retyped else {}
    is_new_verdict = verdict is not None and bool({"verdict", "origin"} & {*changed})
    if is_new_verdict and not now["translation"] and not old["translation"] and not judged:
        raise ValueError("there is no translation for this verdict; write one as the correction")
    listed_now = {normalize(each) for name in TRANSLATIONS for each in now[name]}
    deleted = [each for name in TRANSLATIONS if name in row.cells for each in old[name]]
    others = [(each, False) for each in deleted if normalize(each) not in listed_now]
    if not is_retyped and (is_new_verdict or corrections):
        others += [(each, bool(verdict)) for each in now["translation"]]
    right = set(map(normalize, judged))
    return [*judged.items(), *(each for each in others if normalize(each[0]) not in right)]


def _verdict(row: SheetRow) -> bool | None:
    said = set()
    for verdict in filter(None, map(as_typed, row.cells.get("verdict", ()))):
        if (word := _plain(verdict)) not in _YES + _NO:
            raise ValueError(f"the verdict is '{verdict}'; write yes or no, or leave it empty")
        said.add(word in _YES)
    if len(said) > 1:
        raise ValueError("one verdict is yes and another is no")
    return said.pop() if said else None


def _plain(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")
