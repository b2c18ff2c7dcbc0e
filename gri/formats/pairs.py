"""Bilingual word lists, from MUSE's files to a glossary saved by a spreadsheet."""

import logging
import re
import unicodedata
from collections import Counter
from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.formats.cells import SEPARATORS, join_wrapped, split_cells
from gri.text.tokens import normalize

log = logging.getLogger(__name__)

_Row = tuple[int, list[str]]  # a line number and the line's cells

_SAMPLE_LINES = 1000
_MAX_TITLE_LINES = 10
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(e[-+]?\d+)?%?", re.IGNORECASE)
_DECIMAL = re.compile(r"(?<=\s)-?\d+,\d+\s*$")
_DIVIDER = re.compile(r"[-–—=:>→|]+")
_SOURCE_HEADING = re.compile(r"(source|src)([ _-]?(word|term|lang|language))?")
_TARGET_HEADING = re.compile(r"(target|tgt|trg)([ _-]?(word|term|lang|language))?")
_HEADING = re.compile(
    rf"{_SOURCE_HEADING.pattern}|{_TARGET_HEADING.pattern}|(word|term|lang|language)[ _]?[12s]?"
    "|headword|lemma|original|foreign|translations?|meaning|gloss|l[12]"
    "|arabic|bengali|chinese|czech|danish|dutch|english|finnish|french|german|greek|hebrew|hindi"
    "|hungarian|indonesian|italian|japanese|korean|norwegian|persian|polish|portuguese|romanian"
    "|russian|spanish|swahili|swedish|tamil|turkish|ukrainian|vietnamese"
    "|deutsch|español|français|italiano|português"
)
# Codes that are common words too (it, is, no) count only beside `en`.
_LANGUAGE_CODE = re.compile("ar|bn|cs|de|en|es|fi|fr|hu|ja|ko|nl|pl|pt|ru|sv|ta|tr|uk|zh")


def read_pairs(
    path: str | Path, encoding: str | None = None, columns: object = None, langs: object = None
) -> list[tuple[str, str]]:
    """The distinct (source, target) word pairs of a file, in order.

    Words are composed (NFC) but keep their case, which cased vectors need: compare them through
    `normalize`. Phrases and rows that lack a side are skipped, with a warning.
    """
    lines = [(n, unicodedata.normalize("NFC", line)) for n, line in read_lines(path, encoding)]
    rows = _without_heading(_rows([line for line in lines if not _is_comment(line[1])]))
    pairs: dict[tuple[str, str], None] = {}
    skipped: dict[str, list[int]] = {}
    for number, cells in rows:
        if fault := _fault(cells):
            skipped.setdefault(fault, []).append(number)
        else:
            pairs[cells[0], cells[1]] = None
    notes = [f"{len(at)} {fault} (first on line {at[0]})" for fault, at in skipped.items()]
    if not pairs:
        found = f"; rows skipped: {', '.join(notes)}" if notes else ""
        raise InputError(f"no word pairs: each line needs a word and its translation{found}", path)
    if notes:
        log.warning("%s: rows skipped: %s", path, ", ".join(notes))
    return list(pairs)


def _is_comment(line: str) -> bool:
    """MUSE pairs `#fff` with `#fff`, so a `#` on both sides makes a pair and not a comment."""
    line = line.lstrip('" \t')
    return line.startswith("#") and not re.fullmatch(r'#\S*?[\s,;|"]+#\S*(\t.*|\s*)', line)


def _fault(cells: list[str]) -> str | None:
    if len(cells) < 2 or not (cells[0] and cells[1]):
        return "without two words"
    if len(cells[0].split()) > 1 or len(cells[1].split()) > 1:
        return "with a phrase"
    return None


def _rows(lines: list[tuple[int, str]]) -> list[_Row]:
    separator = _separator([line for _, line in lines[:_SAMPLE_LINES]])
    if separator == " ":
        return _spaced_rows(lines)
    titles = next(place for place, (_, line) in enumerate(lines) if separator in line)
    rows = []
    for number, line in join_wrapped(lines[titles:] if titles <= 3 else lines, separator, 2):
        cells = split_cells(line, separator)
        if separator == "\t" and len(cells) == 1 and len(words := split_cells(line, " ")) == 2:
            cells = words  # MUSE's files, joined, mix tabs and spaces
        if any(cells):
            rows.append((number, cells))
    return rows


def _separator(lines: list[str]) -> str:
    """Of the marks that half the lines hold, the one that yields most pairs; else a space."""
    lines = [_DECIMAL.sub("", line) for line in lines]
    common = [
        mark
        for mark in SEPARATORS[:-1]
        if 2 * sum(mark in line for line in lines) >= max(len(lines), 1)
    ]
    if not common or "\t" in common:
        return "\t" if common else " "
    return max(common, key=lambda mark: sum(not _fault(split_cells(x, mark)) for x in lines))


def _spaced_rows(lines: list[tuple[int, str]]) -> list[_Row]:
    """With spaces between the columns, a line longer than most can only hold a phrase."""
    words = {}
    for number, line in lines:
        if "\t" not in line.strip():
            cells = split_cells(line, " ")
            if len(cells) > 2 and _DIVIDER.fullmatch(cells[1]):
                del cells[1]
            while len(cells) > 2 and _NUMBER.fullmatch(cells[-1]):
                cells.pop()
            words[number] = cells
    widths = Counter(len(cells) for cells in words.values() if len(cells) > 1)
    usual = max(sorted(widths), key=widths.__getitem__, default=2)
    rows = []
    for number, line in lines:
        cells = words[number] if number in words else split_cells(line.strip(), "\t")
        is_phrase = number in words and len(cells) > usual and not _is_heading(cells)
        rows.append((number, [line, line] if is_phrase else cells))
    return rows


def _without_heading(rows: list[_Row]) -> list[_Row]:
    """Drop the titles, the header and a column of row numbers; put source and target first."""
    for place, (_, cells) in enumerate(rows[:_MAX_TITLE_LINES]):
        if columns := _named_columns(cells):
            return _only(columns, rows[place + 1 :])
    while rows and _is_margin(rows):
        rows = [(number, cells[1:]) for number, cells in rows]
    for place, (_, cells) in enumerate(rows[:_MAX_TITLE_LINES]):
        if columns := _headed_columns(cells, [row for _, row in rows[:place]]):
            return _only(columns, [row for row in rows[place + 1 :] if row[1] != cells])
    if filled := {column for _, cells in rows for column, cell in enumerate(cells) if cell} - {0}:
        rows = _only([0, *sorted(filled)], rows)  # less any spacer between the words
    first = next((place for place, (_, cells) in enumerate(rows) if not _fault(cells)), 0)
    if rows and not _fault(rows[first][1]) and _stands_apart(rows[first][1], rows[first + 1 :]):
        return rows[first + 1 :]
    titles = 0
    while titles < min(first, _MAX_TITLE_LINES) and not any(rows[titles][1][1:]):
        titles += 1
    return rows[titles:]


def _only(columns: list[int], rows: list[_Row]) -> list[_Row]:
    return [(n, [cells[column] for column in columns if column < len(cells)]) for n, cells in rows]


def _headed_columns(cells: list[str], above: list[list[str]]) -> list[int] | None:
    """The first two that are headed as words. Only a table's top row may have others between."""
    columns = [column for column, cell in enumerate(cells) if _HEADING.fullmatch(normalize(cell))]
    may_be_header = columns[:2] == [0, 1] or all(_fault(row) for row in above)
    return columns[:2] if may_be_header and _is_heading([cells[c] for c in columns]) else None


def _named_columns(cells: list[str]) -> list[int] | None:
    columns = [
        next((column for column, cell in enumerate(cells) if name.fullmatch(normalize(cell))), -1)
        for name in (_SOURCE_HEADING, _TARGET_HEADING)
    ]
    return None if -1 in columns else columns


def _is_margin(rows: list[_Row]) -> bool:
    """Whether the first column is empty or numbers the rows, with two more beside it."""
    body = [cells for _, cells in rows if any(cells[1:])]
    return any(any(cells[2:]) for cells in body) and all(
        not cells[0] or cells[0].rstrip(".").isdigit() for cells in body[len(body) > 1 :]
    )


def _is_heading(cells: list[str]) -> bool:
    names = {normalize(cell) for cell in cells[:2]}
    return len(names) == 2 and all(map(_HEADING.fullmatch, names))


def _stands_apart(first: list[str], rest: list[_Row]) -> bool:
    """Whether a first row is two language codes, or the only row that keeps to one script."""
    names = {normalize(cell) for cell in first[:2]}
    if len(names) < 2 or not rest:
        return False
    if all(map(_LANGUAGE_CODE.fullmatch, names)) or names == {"it", "en"}:
        return True
    others = [cells for _, cells in rest[:_SAMPLE_LINES] if not _fault(cells)]
    scripts = {(_script(s), _script(t)) for s, t, *_ in others if normalize(s) != normalize(t)}
    script = _script(first[0])
    is_one_script = bool(script) and script == _script(first[1])
    return is_one_script and len(others) > 2 and bool(scripts) and (script, script) not in scripts


def _script(word: str) -> str:
    letter = next(filter(str.isalpha, word), None)
    return unicodedata.name(letter, "").partition(" ")[0] if letter else ""
