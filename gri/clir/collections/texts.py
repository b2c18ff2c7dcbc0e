"""Documents and topics, from TSV, CSV, JSON Lines, or TREC, CLEF and NTCIR files."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from pathlib import Path

from gri.clir.collections import sgml
from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.formats.cells import split_cells
from gri.formats.tables import read_table

_Lines = Iterable[tuple[int, str]]
_Record = tuple[int, dict[str, str]]  # a line number, and fields by their names in `_NAMES`

_NAMES = {
    **dict.fromkeys(["id", "_id", "docno", "docid", "doc_id", "pid", "doc"], "id"),
    **dict.fromkeys(["qid", "query_id", "topic", "topic_id", "num", "identifier"], "id"),
    **dict.fromkeys(["title", "headline", "query"], "title"),
    **dict.fromkeys(["desc", "description"], "desc"),
    **dict.fromkeys(["text", "contents", "content", "body", "abstract"], "text"),
}
_NOT_CONTENT = {"docno", "docid", "dochdr", "fileid", "lang", "date", "section", "ae", "words"}
_LABEL = re.compile(r"^(number|topic|title|description)\s*:\s*", re.IGNORECASE)
_LANGUAGE_PREFIX = re.compile(r"^[a-z]{1,2}-")  # CLEF's <EN-title>
_NOTES = re.compile(r"readme|license|licence|.*\.dtd$", re.IGNORECASE)
_ID_AND_TAB = re.compile(r"[^,;\t]+\t")
_OPENING_LINES = 10


def read_documents(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """Stream (id, text) from a file, or from every file under a folder."""
    seen: set[str] = set()
    for file in _files(path):
        before = len(seen)
        for line, record in _records(file, encoding, topics=False):
            name = _identifier(record, "document", file, line)
            if name in seen:
                raise InputError(f"the document id {name} is repeated", file, line)
            seen.add(name)
            yield name, "\n".join(text for field, text in record.items() if field != "id")
        if len(seen) == before:
            raise InputError("no documents: expected id TAB text, JSON Lines or <DOC>", file)


def read_topics(path: Path, field: str = "title", encoding: str | None = None) -> dict[str, str]:
    """The text of each topic's `title` or `desc`."""
    fields = read_topic_fields(path, encoding)
    if field not in fields:
        raise InputError(f"no topic has a {field}; try field={next(iter(fields))}", path)
    return fields[field]


def read_topic_fields(path: Path, encoding: str | None = None) -> dict[str, dict[str, str]]:
    """Every topic's text under `title` and under `desc`, for those that the file has."""
    topics: dict[str, dict[str, str]] = {}
    for line, record in _records(path, encoding, topics=True):
        name = _identifier(record, "topic", path, line)
        if name in topics:
            raise InputError(f"the topic id {name} is repeated", path, line)
        text = record.get("text", "")
        topics[name] = {"title": text, "desc": text if "title" in record else "", **record}
    fields = {
        field: {name: " ".join(topic[field].split()) for name, topic in topics.items()}
        for field in ("title", "desc")
        if any(topic[field].strip() for topic in topics.values())
    }
    if not fields:
        raise InputError("no topics: expected id TAB text, JSON Lines, <top> or <TOPIC>", path)
    return fields


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not _NOTES.match(file.name)
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        raise InputError("the folder holds no documents", path)
    return files


def _identifier(record: dict[str, str], kind: str, path: Path, line: int) -> str:
    name = unicodedata.normalize("NFC", record.get("id", "").strip())
    if not name:
        raise InputError(f"the {kind} has no id", path, line)
    if len(name.split()) > 1:
        raise InputError(f"the id '{name[:60]}' holds a space, which run files cannot", path, line)
    return name


def _records(path: Path, encoding: str | None, topics: bool) -> Iterator[_Record]:
    lines = read_lines(path, encoding)
    opening = list(islice(lines, _OPENING_LINES))
    marks = (line.lstrip()[0] for _, line in opening if not line.startswith("#"))
    mark, lines = next(marks, ""), chain(opening, lines)
    if mark == "<":
        return _tagged_topics(lines, path) if topics else _tagged_documents(lines, path)
    if mark == "{" or (mark == "[" and "\t" not in opening[0][1]):
        return _json_lines(lines, path)
    if not any(_ID_AND_TAB.match(line) for _, line in opening):
        for (_, line), separator in product(opening, ",;"):
            if header := _header(split_cells(line, separator)):
                table = read_table(path, [name for name in header if name in _NAMES], encoding)
                return ((number, _named(row.items())) for number, row in table.iterrows())
    return _tab_separated(lines, opening, path)


def _tagged_documents(lines: _Lines, path: Path) -> Iterator[_Record]:
    for line, name, body in sgml.records(lines, "doc", path):
        fields = list(sgml.fields(body))
        ids = [text for wanted in ("docno", "docid") for tag, text in fields if tag == wanted]
        content = "\n".join(text for tag, text in fields if tag not in _NOT_CONTENT)
        yield line, {"id": ids[0] if ids else name or "", "text": content}


def _tagged_topics(lines: _Lines, path: Path) -> Iterator[_Record]:
    for line, name, body in sgml.records(lines, "top|topic", path):
        record = {"id": name} if name else {}
        for tag, text in sgml.fields(body):
            if field := _NAMES.get(_LANGUAGE_PREFIX.sub("", tag)):
                record.setdefault(field, _LABEL.sub("", text))
        yield line, record


def _json_lines(lines: _Lines, path: Path) -> Iterator[_Record]:
    for number, line in lines:
        if line.startswith("#"):
            continue
        try:
            members = json.loads(line, parse_int=str, parse_float=str).items()
        except (ValueError, AttributeError, RecursionError):
            raise InputError("each line must be one JSON object", path, number) from None
        record = _named((key.strip().lower(), value) for key, value in members)
        if not record.keys() - {"id"} and not any(value is None for _, value in members):
            raise InputError("the object has no text, contents, title or query", path, number)
        yield number, record


def _named(members: Iterable[tuple[str, object]]) -> dict[str, str]:
    """The members that have a known name. Of several ids the first counts; texts are joined."""
    record: dict[str, str] = {}
    for key, value in members:
        if isinstance(value, list):
            value = "\n".join(map(str, value))
        if (field := _NAMES.get(key)) and isinstance(value, str):
            if field not in record:
                record[field] = value
            elif field != "id":
                record[field] += "\n" + value
    return record


def _tab_separated(lines: _Lines, opening: _Lines, path: Path) -> Iterator[_Record]:
    """The columns are id, title and desc, unless a header names them."""
    headers = ((number, names) for number, line in opening if (names := _header(_cells(line))))
    start, header = next(headers, (0, None))
    for number, line in lines:
        cells = _cells(line)
        if number <= start or not any(cells) or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if len(cells) < 2:
            cause = "expected an id, a tab and the text; a CSV file needs a header, such as id,text"
            raise InputError(cause, path, number)
        if header:
            cells[len(header) - 1 :] = ["\t".join(cells[len(header) - 1 :])]
            yield number, _named(zip(header, cells, strict=False))
        else:
            yield number, {"id": cells[0], "title": cells[1], "desc": "\t".join(cells[2:])}


def _header(cells: list[str]) -> list[str] | None:
    """The cells as names, if they name an id and a text."""
    names = [cell.lower().lstrip("# ").replace(" ", "_") for cell in cells]
    fields = {_NAMES[name] for name in names if name in _NAMES}
    return names if {"id"} < fields and all(len(name) < 40 for name in names) else None


def _cells(line: str) -> list[str]:
    """Quotes are only punctuation in a text, so they need undoing only round a whole cell."""
    cells = [cell.strip() for cell in line.split("\t")]
    return [c[1:-1].replace('""', '"') if len(c) > 1 and c[0] == c[-1] == '"' else c for c in cells]
