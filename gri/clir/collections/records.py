"""Documents or topics as records: texts under the names of their columns or keys."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from gri.clir.collections.lines import CollectionFile, heading
from gri.core.errors import InputError
from gri.formats.cells import split_cells

Records = Iterator[tuple[int, dict[str, str]]]  # a line number, and each field's text

REST = "rest of the row"  # in a table with no header, whatever follows the id and the text
TITLES = ("title", "headline", "query", "question")
DESCRIPTIONS = ("desc", "description")
BODIES = ("text", "contents", "content", "body")

# Names of the id, the surest first. The last is for the index that pandas writes with no name.
_IDS = [
    re.compile(r"_?id|identifier|doc(ument)?_?(id|no)|[pq]_?(id|no)|(query|topic)_?(id|no)"),
    re.compile(r"num|number|no|\w+_id"),
    re.compile(r"doc|topic"),
    re.compile(r"column_1|unnamed:_0"),
]
_SEPARATORS = ("\t", ",", ";", "|")
_ID_AND_TAB = re.compile(r"\s*\S*\s*\t|[^,;|]*\t")
_LONGEST_HEADING = 40


def id_name(names: Collection[str]) -> str | None:
    return next((name for pattern in _IDS for name in names if pattern.fullmatch(name)), None)


def json_records(file: CollectionFile) -> Records:
    for line, members in file.objects():
        yield line, {name: text_of(value) for name, value in members.items()}


def text_of(value: object) -> str:
    """All the text in a value, which may be a list of paragraphs or hold further fields."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return "\n".join(map(text_of, value))
    return value if isinstance(value, str) else ""


def table_records(file: CollectionFile, id_field: str | None = None) -> Records:
    """The columns are an id and a text, unless a header names them."""
    separator = _separator(file, id_field)
    opening, rest = file.rows(separator)
    start, names = _find_start(file, opening, id_field)
    for line, cells in chain(opening[start + bool(names) :], rest):
        if _is_comment(cells):
            if any(cells[1:]):
                file.remark("skipped as a comment", line)
        elif len(cells) < 2:
            cause = "expected an id and a text, with a tab or a comma between them"
            raise InputError(cause, file.path, line)
        elif not names:
            yield line, {"id": cells[0], "text": cells[1], REST: " ".join(cells[2:]).strip()}
        elif cells == opening[start][1]:
            file.remark("skipped as a repeat of the header", line)
        else:
            if any(cells[len(names) :]):
                if separator != "\t":
                    cause = f"{len(cells)} cells under {len(names)} headings; quote any that holds"
                    raise InputError(f"{cause} {separator!r}", file.path, line)
                file.remark(
                    f"more cells than headings; the last ones are read as {names[-1]}", line
                )
                cells[len(names) - 1 :] = [" ".join(cells[len(names) - 1 :])]
            yield line, dict(zip(names, chain(cells, [""] * len(names)), strict=False))


def _separator(file: CollectionFile, id_field: str | None) -> str:
    """That of the header, or else the one that follows the first id."""
    for line in file.first_lines:
        if line in file.opening and _ID_AND_TAB.match(line):
            return "\t"
        for separator in _SEPARATORS:
            is_used = line in file.opening or separator in "".join(file.opening[:1]).split("\t")[0]
            if is_used and _header(split_cells(line, separator), id_field):
                return separator
    after_id = (re.match(r"\s*[^\s,;|]+\s*([,;|])", line) for line in file.opening)
    marks = [found[1] for found in after_id if found]
    return marks[-1] if 2 * len(marks) > len(file.opening) else "\t"


def _find_start(
    file: CollectionFile, opening: list[tuple[int, list[str]]], id_field: str | None
) -> tuple[int, list[str] | None]:
    """The place of the header and its names, or that of the first row. Only titles are passed."""
    titles = []
    for place, (line, cells) in enumerate(opening):
        names = _header(cells, id_field)
        if not names and (_is_comment(cells) or _is_title(cells)):
            titles += [line] if any(cells[1:]) or not _is_comment(cells) else []
            continue
        later = [(n, row) for n, row in enumerate(opening) if _header(row[1], id_field)]
        if not names and later and not any(cells[1:]):  # a title of one word, padded
            titles.append(line)
            continue
        if not names and later:
            file.remark(
                "read as a row, and not as a header, since rows stand above", later[0][1][0]
            )
        for title in titles:
            file.remark("skipped as a title above the rows", title)
        return place, names
    return 0, None


def _header(cells: list[str], id_field: str | None) -> list[str] | None:
    """The cells as names, if one names the id and another a text."""
    if any(len(cell) >= _LONGEST_HEADING for cell in cells):
        return None
    names = [heading(cell) or f"column_{place}" for place, cell in enumerate(cells, 1)]
    names = [f"{name}_{n}" if name in names[:n] else name for n, name in enumerate(names)]
    key = id_field if id_field in names else id_name(names)
    others = [cell for cell, name in zip(cells, names, strict=True) if cell and name != key]
    if not key or not others:
        return None
    if not {*TITLES, *DESCRIPTIONS, *BODIES}.isdisjoint(names):
        return names
    # `passage_id` or `doc` may as well be the first row's id, so then the rest must be plain names.
    is_sure = key == id_field or _IDS[0].fullmatch(key)
    return names if is_sure or all(re.fullmatch(r"[^\W\d]\w*", c) for c in others) else None


def _is_comment(cells: list[str]) -> bool:
    """`#1`, with a text beside it, is an id."""
    return cells[0].startswith("#") and (" " in cells[0] or not any(cells[1:]))


def _is_title(cells: list[str]) -> bool:
    return len(cells) == 1 or len(cells[0].split()) != 1
