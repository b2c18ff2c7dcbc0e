"""The rows of a run or of judgments, whose columns a header or the keys of JSON Lines may name."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from gri.clir.collections.lines import CollectionFile, Rows, heading
from gri.clir.collections.records import text_of
from gri.core.errors import InputError
from gri.formats.cells import split_cells

# Each column's usual names. Where a file has two of them, the earlier one here counts.
Names = Mapping[str, Sequence[str]]
IDS: Names = {
    "topic": ("qid", "query_id", "q_id", "queryid", "topic_id", "topicid", "topic", "query"),
    "document": (
        *("docno", "doc_no", "doc_id", "docid", "document_id", "corpus_id", "passage_id"),
        *("pid", "did", "doc", "document"),
    ),
}

_LEAST_CELLS = 3  # a topic, a document and a number


def read_columns(file: CollectionFile, names: Names) -> tuple[list[str] | None, Rows]:
    """Which of `names` the file names, and their cells; or None and every cell, with no header."""
    if file.is_json:
        return _from_json(file, names)
    opening, rest = file.rows(_separator(file, names))
    for place, (line, cells) in enumerate(opening):
        if columns := _columns(cells, names):
            for above, title in opening[:place]:
                if not title[0].startswith("#"):
                    file.remark("skipped as a title above the header", above)
            _check(columns, cells, file, line)
            rows = _without_comments(chain(opening[place + 1 :], rest), file)
            return list(columns), _under_header(rows, cells, list(columns.values()), file)
        if _is_row(cells) and not cells[0].startswith("#"):
            break
    start = next((place for place, (_, cells) in enumerate(opening) if _is_row(cells)), 0)
    for line, cells in opening[:start]:
        if not cells[0].startswith("#"):
            file.remark("skipped as a title above the rows", line)
    return None, _without_comments(chain(opening[start:], rest), file)


def _separator(file: CollectionFile, names: Names) -> str:
    """That of the header. With none, any white space will do, unless the rows are CSV."""
    for line in file.first_lines:
        for separator in "\t,;| ":
            if _columns(split_cells(line, separator), names):
                is_whole = separator != "\t" or any("\t" in row for row in file.opening[-1:])
                return separator if is_whole else " "
    last = file.opening[-1] if file.opening else ""
    if len(last.split()) >= _LEAST_CELLS and last.split()[0][-1] not in ",;":
        return " "
    return next((mark for mark in ";," if last.count(mark) >= _LEAST_CELLS - 1), " ")


def _is_row(cells: list[str]) -> bool:
    """Every form has a rank or a grade in its third or fourth cell, where a title has words."""
    numbers = [cell for cell in cells[1:] if cell and (len(cell) == 1 or cell[-1].isdigit())]
    return len(cells) >= _LEAST_CELLS and bool(numbers) and len(cells[0].split()) == 1


def _columns(cells: Sequence[str], names: Names) -> dict[str, int] | None:
    """Each named column's place, if the cells are a header."""
    headings = list(map(heading, cells))
    if any(name[-1:].isdigit() and not name[0].isalpha() for name in headings):
        return None
    columns = {}
    for column, usual in names.items():
        if found := [name for name in usual if name in headings]:
            columns[column] = headings.index(found[0])
    return columns if len(columns) > 1 and ("topic" in columns or "document" in columns) else None


def _check(
    columns: Mapping[str, int], cells: Sequence[str], file: CollectionFile, line: int
) -> None:
    for column, usual in IDS.items():
        if column not in columns:
            cause = f"none of the columns ({', '.join(cells)}) is the {column}; name it {usual[0]}"
            raise InputError(cause, file.path, line)


def _from_json(file: CollectionFile, names: Names) -> tuple[list[str], Rows]:
    objects = file.objects()
    line, first = next(objects)
    keys = list(first)
    columns = _columns(keys, names) or {}
    _check(columns, keys, file, line)
    rows = (
        (line, [_composed(text_of(members.get(keys[place]))) for place in columns.values()])
        for line, members in chain([(line, first)], objects)
    )
    return list(columns), rows


def _under_header(rows: Rows, header: list[str], places: list[int], file: CollectionFile) -> Rows:
    for line, cells in rows:
        if cells == header:
            file.remark("skipped as a repeat of the header", line)
        elif len(cells) <= max(places):
            raise InputError(f"{len(cells)} cells under {len(header)} headings", file.path, line)
        else:
            yield line, [cells[place] for place in places]


def _without_comments(rows: Iterator[tuple[int, list[str]]], file: CollectionFile) -> Rows:
    for line, cells in rows:
        if not cells[0].startswith("#"):
            yield line, cells if "".join(cells).isascii() else list(map(_composed, cells))
        elif _is_row(cells):
            file.remark("skipped as a comment", line)


def _composed(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip())
