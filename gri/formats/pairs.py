"""Bilingual word lists, from MUSE's files to a glossary in a workbook or in TBX."""

import logging
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError, TooLarge
from gri.core.files import read_lines
from gri.core.limits import WORD_CHARACTERS
from gri.core.printable import one_line
from gri.formats.headings import Columns, Languages, Layout, find_layout
from gri.formats.tbx import is_tbx, tbx_rows
from gri.formats.word_lists import NUMBER, every_pair, is_comment, text_rows
from gri.formats.workbooks import Row, is_workbook, refuse_date, workbook_rows

log = logging.getLogger(__name__)

_SHOWN_PAIRS = 3
# Word aligners give every word a long tail of noise, far below its true translations.
_LEAST_SHARE_OF_BEST = 0.1
_ROWS_PER_LABEL = 10  # a column whose values repeat this often holds labels, such as `noun`
_MAX_LABELS = 30
_LIST_MARK = re.compile(r"[;|،؛、，；]|,(?!\d{3})|(?<=[^\s\d/]{2}) ?/ ?(?=[^\s\d/]{2})")
_BREAK = re.compile(r"[\s,;|。、，；]")
_REMARK = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
_MARKUP = re.compile(r"</\w+>|&#?\w+;")  # its slashes and semicolons list nothing
_FRACTION = re.compile(r"-?\d*+[.,]\d+|[01]")
_PRONUNCIATION = re.compile(r"/[^/]+/|\[[^][]+\]")

_Skipped = dict[str, list[int]]  # the lines that each cause took


class ListedPair(NamedTuple):
    source: str
    target: str
    probability: float | None = None


def read_entries(
    path: str | Path,
    encoding: str | None = None,
    columns: Columns | None = None,
    langs: Languages = (None, None),
) -> list[ListedPair]:
    """The distinct entries of a dictionary in order, phrases included.

    Words are composed (NFC) but not normalised, since cased vectors need their case. `columns`
    are the source's, the target's and perhaps the probability's, by number or by heading.
    `langs` choose among columns that are headed by language. A warning counts the rows left out.
    """
    entries, skipped = _read(path, encoding, columns, langs)
    return _reported(list(entries), skipped, path)


def read_pairs(
    path: str | Path,
    encoding: str | None = None,
    columns: Columns | None = None,
    langs: Languages = (None, None),
    phrases: bool = False,
) -> list[tuple[str, str]]:
    """As `read_entries`, for stages that cannot weigh pairs, and with `phrases` only if asked.

    With probabilities, each word's likeliest translation comes first, and its unlikely ones go.
    """
    entries, skipped = _read(path, encoding, columns, langs)
    best: dict[str, float] = defaultdict(float)
    for source, _, probability in entries:
        best[source] = max(best[source], probability or 0)
    kept = []
    for entry, line in entries.items():
        if not phrases and (" " in entry.source or " " in entry.target):
            skipped["with a phrase"].append(line)
        elif (entry.probability or 0) < _LEAST_SHARE_OF_BEST * best[entry.source]:
            skipped["with under a tenth of the word's highest probability"].append(line)
        else:
            kept.append(entry)
    if any(best.values()):
        places = {source: place for place, source in enumerate(best)}
        kept.sort(key=lambda entry: (places[entry.source], -(entry.probability or 0)))
    return [(source, target) for source, target, _ in _reported(kept, skipped, path)]


def check_words(cells: Sequence[str], path: str | Path, line: int) -> None:
    """Refuse cells that are to hold words, and hold a date or something far too long for one."""
    for cell in cells:
        refuse_date(cell, path, line)
        if len(cell) > WORD_CHARACTERS and max(map(len, _BREAK.split(cell))) > WORD_CHARACTERS:
            raise TooLarge(f"the limit on a word is {WORD_CHARACTERS:,} characters", path, line)


def _read(
    path: str | Path, encoding: str | None, columns: Columns | None, langs: Languages
) -> tuple[dict[ListedPair, int], _Skipped]:
    """Each entry with its line."""
    skipped: _Skipped = defaultdict(list)
    if is_termbase := is_tbx(path):
        rows, layout = tbx_rows(path, (columns or langs)[:2]), Layout(0, 1, None, None)
    else:
        if is_workbook(path):
            rows = [row for row in workbook_rows(path) if not is_comment("\t".join(row[1]))]
        else:
            rows = text_rows(list(read_lines(path, encoding)), path)
        layout = find_layout(rows, columns, langs, path)
        rows = _body(rows, layout, skipped)
    whole = []
    for line, cells in rows:
        if _cell(cells, layout.source) and _cell(cells, layout.target):
            whole.append((line, cells))
        else:
            is_run_on = len(cells) == 1 and len(cells[0].split()) > 2
            skipped["with a phrase" if is_run_on else "without two words"].append(line)
    if not columns:
        _check_columns(whole, layout, path)
    is_chosen = bool(columns and columns[2:])
    found: dict[tuple[str, str], tuple[float | None, int]] = {}
    probabilities = _probabilities(whole, layout, is_chosen, path)
    for (line, cells), probability in zip(whole, probabilities, strict=True):
        check_words(typed := [cells[layout.source], cells[layout.target]], path, line)
        source, target = map(_spaced, typed)
        sources, targets = ([source], [target]) if is_termbase else _alternatives(source, target)
        share = probability and probability / len(targets)
        for pair in filter(all, every_pair(sources, targets, path, line)):
            found.setdefault(pair, (share, line))
    return {ListedPair(*pair, share): line for pair, (share, line) in found.items()}, skipped


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _spaced(cell: str) -> str:
    return one_line(unicodedata.normalize("NFC", cell).replace("&nbsp;", " "))


def _body(rows: list[Row], layout: Layout, skipped: _Skipped) -> list[Row]:
    """The rows less the header, its repeats in files that were joined, and the titles above it."""
    if layout.header is None:
        return rows
    header_line, header = rows[layout.header]
    below = [row for row in rows[layout.header + 1 :] if row[1] != header]
    above = [row for row in rows[: layout.header] if sum(map(bool, row[1])) > 1]  # else a title
    looks = {_look(cells, layout) for _, cells in below} if above else set()
    if any(_look(cells, layout) in looks for _, cells in above):
        skipped["that reads as a header"].append(header_line)
        return above + below
    for line, _ in above:
        skipped["above the header"].append(line)
    return below


def _look(cells: list[str], layout: Layout) -> tuple[object, ...]:
    """What tells a title of several cells from a pair: capitals, digits and spaces."""
    words = _cell(cells, layout.source), _cell(cells, layout.target)
    return tuple((bool(w), w[:1].isupper(), " " in w, any(map(str.isdigit, w))) for w in words)


def _check_columns(rows: list[Row], layout: Layout, path: str | Path) -> None:
    """Refuse a column that by its look holds no words, when the user has not chosen it."""
    advice = "choose the columns, as in dictionary_columns=[1,3]"
    has_others = 2 * sum(sum(map(bool, cells)) > 2 for _, cells in rows) > len(rows)
    for column in (layout.source, layout.target):
        values = [cells[column] for _, cells in rows]
        if 2 * sum(map(bool, map(_PRONUNCIATION.fullmatch, values))) > len(values):
            cause = f"column {column + 1} holds pronunciations, such as {values[0]}"
            raise InputError(f"{cause}; {advice}", path)
        if len(values) > 2 and all(map(_FRACTION.fullmatch, values[1:])):
            raise InputError(f"column {column + 1} holds numbers, not words; {advice}", path)
        if has_others and len(set(values)) <= min(len(values) // _ROWS_PER_LABEL, _MAX_LABELS):
            cause = f"column {column + 1} has only {len(set(values))} different values"
            raise InputError(f"{cause}, such as '{values[0]}'; {advice}", path)


def _probabilities(
    rows: list[Row], layout: Layout, is_chosen: bool, path: str | Path
) -> Sequence[float | None]:
    """A column that the user chose may hold counts or logarithms instead."""
    if layout.probability is None:
        return [None] * len(rows)
    texts = [_cell(cells, layout.probability) for _, cells in rows]
    values = list(map(_number, texts))
    if all(0 <= value <= 1 for value in values):
        return values
    column = layout.probability + 1
    if not is_chosen:
        message = "%s: column %d is ignored, as not every row has a number from 0 to 1 there; "
        message += "to weigh by it, give dictionary_columns=[%d,%d,%d]"
        log.warning(message, path, column, layout.source + 1, layout.target + 1, column)
        return [None] * len(rows)
    if all(-math.inf < value <= 0 for value in values):
        return list(map(math.exp, values))
    totals: dict[str, float] = defaultdict(float)
    for (line, cells), text, value in zip(rows, texts, values, strict=True):
        if not 0 <= value < math.inf:
            cause = f"column {column} has '{text}', which is not a probability or a count"
            raise InputError(cause, path, line)
        totals[cells[layout.source]] += value
    sums = [totals[cells[layout.source]] for _, cells in rows]
    return [value and value / total for value, total in zip(values, sums, strict=True)]


def _number(text: str) -> float:
    if not NUMBER.fullmatch(text):
        return math.nan
    value = float(text.rstrip("%").replace(",", ".").replace("−", "-"))
    return value / 100 if text.endswith("%") else value


def _alternatives(source: str, target: str) -> tuple[list[str], list[str]]:
    """The words that the two cells of a row list, without remarks in brackets.

    >>> _alternatives("casa (f)", "house, home")
    (['casa'], ['house', 'home'])
    """
    if source == target or (source.isalpha() and target.isalpha()):
        return [source], [target]
    source, target = _without_remarks(source), _without_remarks(target)
    sources, targets = _listed(source), _listed(target)
    if "," in source and "," in target and any(" " in each for each in sources):
        return [source], [target]  # a sentence, whose commas part no alternatives
    return sources, targets


def _without_remarks(cell: str) -> str:
    plain = cell if _MARKUP.search(cell) else " ".join(_REMARK.sub("", cell).split())
    return plain if any(map(str.isalpha, plain)) else cell


def _listed(cell: str) -> list[str]:
    if _MARKUP.search(cell):
        return [cell]
    items = [item.strip() for item in _LIST_MARK.split(cell) if item.strip()]
    is_list = len(items) > 1 and all(any(map(str.isalpha, item)) for item in items)
    return items if is_list else [cell]


def _reported(entries: list[ListedPair], skipped: _Skipped, path: str | Path) -> list[ListedPair]:
    notes = [f"{len(at):,} {cause} (first on line {min(at)})" for cause, at in skipped.items()]
    if not entries:
        found = f"; rows skipped: {', '.join(notes)}" if notes else ""
        raise InputError(f"no word pairs: each line needs a word and its translation{found}", path)
    shown = ", ".join(f"{s[:40]} → {t[:40]}" for s, t, _ in entries[:_SHOWN_PAIRS])
    count = f"{len(entries):,} pairs, starting" if entries[1:] else "one pair,"
    log.info("%s: %s %s", Path(path).name, count, shown)
    if notes:
        log.warning("%s: rows skipped: %s", path, ", ".join(notes))
    return entries
