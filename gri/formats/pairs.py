"""Bilingual dictionaries, from MUSE's word lists to a workbook or a lexicon from FieldWorks."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError, TooLarge
from gri.core.files import Files, each_file, read_lines
from gri.core.limits import WORD_CHARACTERS
from gri.core.printable import one_line
from gri.formats import typed
from gri.formats.apertium import apertium_entries
from gri.formats.entries import Entry, Example, Sense, distinct, is_named_backwards, listed
from gri.formats.headings import Columns, ColumnsOfEach, Languages, Layout, detail_of, find_layout
from gri.formats.kinds import Kind, kind_of, refusal
from gri.formats.lift import lift_entries
from gri.formats.stamps import Stamp
from gri.formats.tbx import tbx_rows
from gri.formats.tei import tei_entries
from gri.formats.toolbox import toolbox_entries
from gri.formats.word_lists import NUMBER, every_pair, is_comment, text_rows
from gri.formats.workbooks import Row, is_workbook, refuse_date, workbook_rows

log = logging.getLogger(__name__)

_SHOWN_PAIRS = 3
# Word aligners give every word a long tail of noise, far below its true translations.
_LEAST_SHARE_OF_BEST = 0.1
_ROWS_PER_LABEL = 10  # a column whose values repeat this often holds labels, such as `noun`
_MAX_LABELS = 30
_BREAK = re.compile(r"[\s,;|。、，；]")
_FRACTION = re.compile(r"-?\d*+[.,]\d+|[01]")
_PRONUNCIATION = re.compile(r"/[^/]+/|\[[^][]+\]")

_Skipped = dict[str, list[int]]  # the lines that each cause took


class ListedPair(NamedTuple):
    source: str
    target: str
    probability: float | None = None


@dataclass
class Contents:
    """What some dictionaries hold. Words are composed (NFC), and keep their case and marks."""

    listed: list[ListedPair] = field(default_factory=list)  # distinct, and in order
    entries: list[Entry] = field(
        default_factory=list
    )  # of a table, those that say more than a pair

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(source, target) for source, target, _ in self.listed]


def read_contents(
    paths: Files,
    encoding: str | None = None,
    columns: ColumnsOfEach | None = None,
    langs: Languages = (None, None),
    phrases: bool = True,
    weighed: bool = True,
) -> Contents:
    """The pairs and entries of one dictionary or several. A warning counts the rows left out.

    `columns` are the source's, the target's and perhaps the probability's, by number, heading,
    marker or language. Without them, `langs` choose. For a stage that takes no `weighed` pairs,
    each word's likeliest translation comes first, and its unlikely ones go.
    """
    files, pairs, entries = each_file(paths), dict[tuple[str, str], ListedPair](), list[Entry]()
    for path, its_columns in zip(files, _columns_of_each(columns, len(files)), strict=True):
        skipped: _Skipped = defaultdict(list)
        found, its_entries = _read(path, encoding, its_columns, langs, skipped)
        for pair in _reported(_usable(found, phrases, weighed, skipped), skipped, path):
            pairs.setdefault(pair[:2], pair)
        entries += its_entries
    return Contents(list(pairs.values()), entries)


def read_pairs(
    paths: Files,
    encoding: str | None = None,
    columns: ColumnsOfEach | None = None,
    langs: Languages = (None, None),
    phrases: bool = False,
) -> list[tuple[str, str]]:
    return read_contents(paths, encoding, columns, langs, phrases, weighed=False).pairs


def check_words(cells: Sequence[str], path: str | Path, line: int) -> None:
    """Refuse cells that are to hold words, and hold a date or something far too long for one."""
    for cell in cells:
        refuse_date(cell, path, line)
        if len(cell) > WORD_CHARACTERS and max(map(len, _BREAK.split(cell))) > WORD_CHARACTERS:
            raise TooLarge(f"the limit on a word is {WORD_CHARACTERS:,} characters", path, line)


def _columns_of_each(columns: ColumnsOfEach | None, files: int) -> list[Columns | None]:
    lists = [each for each in columns or () if not isinstance(each, int | str)]
    if not lists:
        return [[each for each in columns or () if isinstance(each, int | str)] or None] * files
    if len(lists) != files:
        cause = f"dictionary_columns= has {len(lists)} lists for {files} files"
        raise InputError(f"{cause}; give one for each, as in [[lx,gn],[]], or one for all")
    return [each or None for each in lists]


def _usable(
    found: dict[ListedPair, int], phrases: bool, weighed: bool, skipped: _Skipped
) -> list[ListedPair]:
    best: dict[str, float] = defaultdict(float)
    for source, _, probability in found if not weighed else ():
        best[source] = max(best[source], probability or 0)
    kept = []
    for pair, line in found.items():
        if not phrases and (" " in pair.source or " " in pair.target):
            skipped["with a phrase"].append(line)
        elif (pair.probability or 0) < _LEAST_SHARE_OF_BEST * best[pair.source]:
            skipped["with under a tenth of the word's highest probability"].append(line)
        else:
            kept.append(pair)
    if any(best.values()):
        places = {source: place for place, source in enumerate(best)}
        kept.sort(key=lambda pair: (places[pair.source], -(pair.probability or 0)))
    return kept


def _read(
    path: Path, encoding: str | None, columns: Columns | None, langs: Languages, skipped: _Skipped
) -> tuple[dict[ListedPair, int], list[Entry]]:
    """Each pair with its line, and the entries."""
    if (kind := kind_of(path)) not in (None, Kind.TBX):
        entries = _unnumbered(_entries(kind, path, encoding, columns, langs))
        return dict(_pairs_of(entries, path, skipped)), [each for each in entries if each.headword]
    header: list[str] = []
    if kind:
        rows, layout = tbx_rows(path, (columns or langs)[:2]), Layout(0, 1, None, None)
    else:
        if is_workbook(path):
            rows = [row for row in workbook_rows(path) if not is_comment("\t".join(row[1]))]
        else:
            rows = text_rows(list(read_lines(path, encoding)), path)
        layout = find_layout(rows, columns, langs, path)
        header = [] if layout.header is None else rows[layout.header][1]
        rows = _body(rows, layout, skipped)
        _refuse_verdicts(header, rows, path)
    whole = []
    for line, cells in rows:
        if _cell(cells, layout.source) and _cell(cells, layout.target):
            check_words([cells[layout.source], cells[layout.target]], path, line)
            whole.append((line, cells))
        else:
            is_run_on = len(cells) == 1 and len(cells[0].split()) > 2
            skipped["with a phrase" if is_run_on else "without two words"].append(line)
    if not columns:
        _check_columns(whole, layout, path)
    probabilities = _probabilities(whole, layout, bool(columns and columns[2:]), path)
    words = _words_of_rows(whole, layout, are_terms=bool(kind))
    found: dict[tuple[str, str], tuple[float | None, int]] = {}
    entries = []
    for (line, cells), (sources, targets), probability in zip(
        whole, words, probabilities, strict=True
    ):
        share = probability and probability / len(targets)
        for pair in filter(all, every_pair(sources, targets, path, line)):
            found.setdefault(pair, (share, line))
        entries += _details(sources, targets, (line, cells), layout, header)
    return {ListedPair(*pair, share): line for pair, (share, line) in found.items()}, entries


def _entries(
    kind: object, path: Path, encoding: str | None, columns: Columns | None, langs: Languages
) -> list[Entry]:
    if kind is Kind.LIFT:
        return lift_entries(path, (columns or langs)[:2])
    if kind is Kind.TOOLBOX:
        return toolbox_entries(path, encoding, columns, langs)
    if kind not in (Kind.TEI, Kind.APERTIUM):
        advice = "give LIFT, Toolbox, TEI, TBX, Apertium's .dix, or a table of words"
        raise refusal(str(kind), path, "a dictionary", advice)
    if columns and list(columns) not in ([1, 2], [2, 1]):
        raise InputError("for this format, dictionary_columns= is [1,2] or [2,1]", path)
    is_reversed = columns[0] == 2 if columns else is_named_backwards(path, langs)
    if kind is Kind.APERTIUM:
        return apertium_entries(path, is_reversed)
    entries = tei_entries(path, None if columns else langs[not is_reversed])
    return [back for entry in entries for back in entry.reversed()] if is_reversed else entries


def _unnumbered(entries: list[Entry]) -> list[Entry]:
    headwords = [one_line(typed.plain(entry.headword)) for entry in entries]
    bare = typed.homographs(headwords)
    return [
        entry._replace(headword=bare.get(word, word), variants=listed(entry.variants))
        for entry, word in zip(entries, headwords, strict=True)
    ]


def _pairs_of(
    entries: list[Entry], path: Path, skipped: _Skipped
) -> Iterator[tuple[ListedPair, int]]:
    """A variant translates as its headword does."""
    for entry in entries:
        words, translations = [entry.headword, *entry.variants], list(entry.translations)
        check_words([*words, *translations], path, entry.line)
        if not entry.headword or not translations:
            skipped["with no headword or no gloss in these languages"].append(entry.line)
            continue
        for pair in every_pair(words, translations, path, entry.line):
            yield ListedPair(*pair), entry.line


def _words_of_rows(
    rows: list[Row], layout: Layout, are_terms: bool
) -> list[tuple[list[str], list[str]]]:
    """What each row lists in its two cells. A term of a termbase is no list."""
    cells = [(row[layout.source], row[layout.target]) for _, row in rows]
    if are_terms:
        return [([one_line(typed.plain(a))], [one_line(typed.plain(b))]) for a, b in cells]
    words = [_alternatives(*each) for each in cells]
    different = [each for each in words if each[0] != each[1]]
    for side in (0, 1):
        if bare := typed.homographs([word for each in different for word in each[side]]):
            for each in different:
                each[side][:] = [bare.get(word, word) for word in each[side]]
    return words


def _details(
    sources: list[str], targets: list[str], row: Row, layout: Layout, header: list[str]
) -> list[Entry]:
    """If the row has other cells, or a remark beside its translation."""
    (line, cells), said = row, defaultdict[str, list[str]](list)
    for column, cell in enumerate(cells if cells[2:] else ()):
        if (
            cell
            and column not in layout[:3]
            and not Stamp.is_one(cell)
            and (header or not NUMBER.fullmatch(cell))
        ):
            said[detail_of(_cell(header, column))].append(one_line(typed.plain(cell)))
    cell = cells[layout.target]
    has_remark = not cell.isalpha() and typed.without_remarks(cell) != cell
    if not said and not has_remark:
        return []
    definitions = said.pop("definition", [one_line(typed.plain(cell))] * has_remark)
    sense = Sense(
        distinct(targets),
        ", ".join(said.pop("part_of_speech", ())),
        "; ".join(definitions),
        tuple(map(Example, said.pop("example", ()))),
        tuple(said.pop("note", ())),
    )
    forms = listed(said.pop("forms", ()))
    fields = tuple((name, value) for name, values in said.items() for value in values)
    return [Entry(word, (sense,), (), forms, (), fields, line) for word in sources if word]


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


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


def _refuse_verdicts(header: list[str], rows: list[Row], path: Path) -> None:
    """Read as pairs, an edited sheet would give just the translations that its editor rejected."""
    names = [heading.strip().casefold() for heading in header]
    for line, cells in rows if {"headword", "verdict", "correction"} <= {*names} else ():
        verdict, correction = (_cell(cells, names.index(n)) for n in ("verdict", "correction"))
        if correction or verdict.casefold() not in ("", "yes"):
            cause = "this is a sheet with an editor's verdicts, and no dictionary"
            raise InputError(f"{cause}; give it to `gri map run= corrections=`", path, line)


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
    source, target = typed.plain(source), typed.plain(target)
    if source == target:
        return [one_line(source)], [one_line(target)]
    sources, targets = typed.items(source), typed.items(target)
    if sources[1:] and "," in source and "," in target and any(" " in each for each in sources):
        sentences = (one_line(typed.without_remarks(cell)) for cell in (source, target))
        return [next(sentences)], [next(sentences)]  # their commas part no alternatives
    return sources, targets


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
