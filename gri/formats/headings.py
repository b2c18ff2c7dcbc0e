"""Which columns of a dictionary hold the words: the user's choice, its header, or its first two."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError
from gri.formats.word_lists import NUMBER
from gri.formats.workbooks import Row
from gri.text.languages import (
    base_language,
    find_language,
    is_known,
    name_of,
    same_language,
    tag_of_code,
    tag_of_name,
)
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

Columns = Sequence[int | str]  # numbers from 1, or headings
ColumnsOfEach = Sequence[int | str | Columns]  # for all files, or a list for each
Languages = tuple[str | None, str | None]

_MAX_TITLE_ROWS = 10
_LEAST_ROWS_TO_COMPARE = 3
_NOUN = "(word|term|lang|language|text)"
_SOURCE, _TARGET = rf"(source|src)( ?{_NOUN})?", rf"(target|tgt|trg)( ?{_NOUN})?"
# No heading of one role translates one of another, so a row with two roles is never a pair.
_ROLES = {
    "source": rf"{_SOURCE}|({_NOUN}|l) ?1|(head)?words?|terms?|lemma|original|foreign|expression"
    "|front",
    "target": rf"{_TARGET}|({_NOUN}|l) ?2|translations?|meanings?|gloss|back",
    "probability": r"prob(ability)?|p|score|weight|confidence",
}
_DETAILS = {
    "part_of_speech": r"pos|ps|part of speech|word class|(grammatical )?(category|info)",
    "definition": r"definitions?",
    "example": r"examples?( sentences?)?",
    "note": r"notes?|comments?|remarks?|",
    "forms": r"(inflected )?forms|plural",
}
_ENGLISH_WORDS = {"am", "an", "as", "be", "is", "my", "or", "so", "to"}  # and codes as well
_normalize = Normalizer()


class Layout(NamedTuple):
    source: int  # columns count from 0
    target: int
    probability: int | None
    header: int | None  # its place among the rows


def find_layout(
    rows: Sequence[Row], columns: Columns | None, langs: Languages, path: str | Path
) -> Layout:
    if columns:
        return _chosen(rows, columns, langs, path)
    if not (layout := _headed(rows, langs)):
        return _unheaded(rows, path)
    _require_languages(rows[layout.header or 0], layout, langs, path)
    return layout


@cache
def detail_of(heading: str) -> str:
    """The part of an entry that a further column holds, or else its own heading."""
    parts = (part for part, names in _DETAILS.items() if re.fullmatch(names, _key(heading)))
    return next(parts, heading)


def _require_languages(header: Row, layout: Layout, langs: Languages, path: str | Path) -> None:
    """A column of Spanish must not stand in for a missing one. `Nahuatl` may head any Nahuatl."""
    for column, lang in zip((layout.source, layout.target), langs, strict=True):
        wanted, named = lang and find_language(lang), tag_of_name(header[1][column])
        if not (wanted and named) or same_language(wanted, named) or name_of(wanted) == wanted:
            continue
        spellings = name_of(named), header[1][column].strip()
        if not any(name.casefold() in name_of(wanted).casefold() for name in spellings):
            cause = f"no column is headed {name_of(wanted)}, and {header[1][column]} is not it"
            advice = "dictionary_columns= chooses the columns, as in [1,2]"
            raise InputError(f"{cause}; {advice}", path, header[0])


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]+", " ", _normalize(heading)).strip()


def _role(cell: str) -> str | None:
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, _key(cell))), None)


def _chosen(rows: Sequence[Row], columns: Columns, langs: Languages, path: str | Path) -> Layout:
    given = f"dictionary_columns=[{','.join(map(str, columns))}]"
    if len(columns) not in (2, 3) or len(set(columns)) < len(columns):
        raise InputError(f"{given} must name the source, the target, and perhaps a probability")
    names = [_key(column) for column in columns if isinstance(column, str)]
    header, keys = None, []
    if names:
        tops = [list(map(_key, cells)) for _, cells in rows[:_MAX_TITLE_ROWS]]
        header = next((at for at, top in enumerate(tops) if set(names) <= set(top)), None)
        if header is None:
            top = " | ".join(rows[0][1])[:100] if rows else ""
            raise InputError(f"no header has the names in {given}; the file opens '{top}'", path)
        keys = tops[header]
    elif headed := _headed(rows, langs):
        header = headed.header
    places = [keys.index(_key(c)) if isinstance(c, str) else c - 1 for c in columns]
    width = max((len(cells) for _, cells in rows), default=0)
    if not all(0 <= place < width for place in places):
        raise InputError(f"{given}, but the columns are numbered from 1 to {width}", path)
    return Layout(places[0], places[1], places[2] if places[2:] else None, header)


def _headed(rows: Sequence[Row], langs: Languages) -> Layout | None:
    """By the first row that heads two columns differently: `español spanish` is a pair."""
    tags = (find_language(lang) if lang else None for lang in langs)
    wanted = [base_language(tag) if tag and is_known(tag) else None for tag in tags]
    is_top = True
    for place, (_, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        roles = [_role(cell) for cell in cells]
        languages = _named_languages(cells, wanted)
        # `in` was once the code of Indonesian.
        codes = [None if _key(c) == "in" else _major(tag_of_code(c), wanted) for c in cells]
        if is_top and _are_headings({*filter(None, codes)}, wanted):
            languages = [code or name for code, name in zip(codes, languages, strict=True)]
        if found := _two_headed(cells, roles, languages, wanted):
            is_notes = not is_top and sorted(found) != [0, 1] and not all(roles[n] for n in found)
            if not is_notes:  # as in `casa,house,Spanish,English`
                probability = roles.index("probability") if "probability" in roles else None
                return Layout(*found, probability, place)
        is_top = is_top and sum(map(bool, cells)) < 2
    return None


def _named_languages(cells: list[str], wanted: list[str | None]) -> list[str | None]:
    """Many small languages' names are words too, as Even is. They count only beside a major one."""
    tags = [tag_of_name(unicodedata.normalize("NFC", cell)) for cell in cells]
    major = [_major(tag, wanted) for tag in tags]
    if not any(major):
        return major
    return [
        code or (tag if cell[:1].isupper() else None)
        for code, tag, cell in zip(major, tags, cells, strict=True)
    ]


def _major(tag: str | None, wanted: list[str | None]) -> str | None:
    """The language, if it is a wanted one or has a two-letter code."""
    if not tag:
        return None
    usual = base_language(tag) if len(base_language(tag)) == 2 else None
    return next((each for each in wanted if each and same_language(each, tag)), usual)


def _are_headings(codes: set[str], wanted: list[str | None]) -> bool:
    """Many codes are words too, as in `de la`. They head columns only beside a known language."""
    if all(wanted):
        return set(wanted) <= codes
    return len(codes) > 1 and bool(codes & {"en", *wanted}) and not codes & _ENGLISH_WORDS


def _two_headed(
    cells: list[str], roles: list[str | None], languages: list[str | None], wanted: list[str | None]
) -> tuple[int, int] | None:
    source, target = (
        next((n for n, cell in enumerate(cells) if re.fullmatch(name, _key(cell))), None)
        for name in (_SOURCE, _TARGET)
    )
    if source is not None and target is not None:
        return source, target
    kinds = [
        code or (role if role != "probability" else None)
        for code, role in zip(languages, roles, strict=True)
    ]
    if len(set(languages) - {None}) > 1:
        kinds = languages
    named = [kinds.index(code) if code and code in kinds else None for code in wanted]
    firsts = [kinds.index(kind) for kind in dict.fromkeys(kinds) if kind]
    if len(firsts) < 2:
        return None
    others = [column for column in firsts if column not in named]
    source, target = (others.pop(0) if column is None else column for column in named)
    return (source, target) if source != target else (firsts[0], firsts[1])


def _unheaded(rows: Sequence[Row], path: str | Path) -> Layout:
    """The first two columns that hold words, and the next one if it is all probabilities."""
    table = [(place, cells) for place, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1]
    if not table:
        return Layout(0, 1, None, None)
    top, first = table[0]
    body = [cells for _, cells in table[1:]] or [first]
    width = max(map(len, body))
    values = [[cells[n] for cells in body if n < len(cells) and cells[n]] for n in range(width)]
    filled = [n for n in range(width) if values[n]]
    numeric = [n for n in filled if all(NUMBER.fullmatch(v.rstrip(".")) for v in values[n])]
    words = [n for n in filled if n not in numeric]
    source, target = (words if len(words) > 1 else filled)[:2]
    probability = next((n for n in numeric if n > target), None)
    names = [cell for cell in first if cell]
    is_numbered = len(table) > 1 and names == [str(n) for n in range(len(names))]  # by pandas
    is_over_numbers = any(
        n < len(first) and first[n] and not NUMBER.fullmatch(first[n].rstrip(".")) for n in numeric
    )
    if is_numbered:
        return Layout(source, target, probability, top)
    if (is_over_numbers and len(words) > 1) or _is_in_other_script(first, body, source, target):
        message = "%s: line %d, '%s', is unlike the rest, and is taken for a header"
        log.warning(message, path, rows[top][0], " ".join(names))
        return Layout(source, target, probability, top)
    return Layout(source, target, probability, None)


def _is_in_other_script(first: list[str], body: list[list[str]], source: int, target: int) -> bool:
    """Whether the first row alone keeps to one script, as a header in the user's language does."""

    def is_in_one(cells: list[str]) -> bool:
        return _script(cells[source]) == _script(cells[target])

    def is_pair(cells: list[str]) -> bool:
        return len(cells) > target and cells[source].lower() != cells[target].lower()

    if len(body) < _LEAST_ROWS_TO_COMPARE or not is_pair(first) or not is_in_one(first):
        return False
    return any(map(is_pair, body)) and not any(is_pair(row) and is_in_one(row) for row in body)


def _script(word: str) -> str:
    letter = next(filter(str.isalpha, word), None)
    return unicodedata.name(letter, "").partition(" ")[0] if letter else ""
