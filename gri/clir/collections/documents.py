"""Documents, from TSV, CSV, workbooks, JSON Lines, or TREC, CLEF and NTCIR files."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gri.clir.collections import datasets, sgml
from gri.clir.collections.ids import identifier, some
from gri.clir.collections.lines import CollectionFile, heading
from gri.clir.collections.records import (
    BODIES,
    DESCRIPTIONS,
    REST,
    TITLES,
    Records,
    id_name,
    json_records,
    table_records,
)
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_CONTENT = {*TITLES, *DESCRIPTIONS, *BODIES, "abstract", REST}
_METADATA = re.compile(r"_?id|\w+_id|doc(id|no)|url|link|lang|language|date|time|year|metadata")
_METADATA_TAGS = {"docno", "docid", "dochdr", "fileid", "lang", "date", "section", "ae", "words"}
_NOTES = re.compile(r"readme|license|licence|.*\.dtd$", re.IGNORECASE)
_STAMP_OR_ADDRESS = re.compile(r"[\d-]+T[\d:.+-]+Z?|[!-.0-~]*+/[!-~]*")
_LETTER = re.compile(r"[^\W\d_]")


class _Fields(NamedTuple):
    """What becomes of a record's fields."""

    id: str | None
    indexed: list[str]
    if_words: list[str]  # indexed where they hold more than numbers, a date or an address


def read_documents(
    path: Path,
    encoding: str | None = None,
    id_field: str | None = None,
    text_fields: Sequence[str] | None = None,
) -> Iterator[tuple[str, str]]:
    """Stream (id, text) from a file, from every file under a folder, or from a data set."""
    key, chosen = id_field and heading(id_field), tuple(map(heading, text_fields or ()))
    seen: set[str] = set()
    for file in _files(path):
        before = len(seen)
        if datasets.is_dataset(file):
            documents = datasets.documents(file, chosen)
        else:
            documents = _documents(CollectionFile(file, encoding), key, chosen)
        for line, typed, text in documents:
            name = identifier(typed, "document", file, line)
            if name in seen:
                raise InputError(f"the document id {name} is repeated", file, line)
            seen.add(name)
            yield name, text
        if len(seen) == before:
            raise InputError("no documents: expected id TAB text, JSON Lines or <DOC>", file)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if notes := [file.name for file in files if _NOTES.match(file.name)]:
        log.warning("%s: skipped as notes on the collection: %s", path, some(notes))
    if len(notes) == len(files):
        raise InputError("the folder holds no documents", path)
    return [file for file in files if not _NOTES.match(file.name)]


def _documents(
    file: CollectionFile, id_field: str | None, text_fields: tuple[str, ...]
) -> Iterator[tuple[int, str, str]]:
    if file.starts_with("<"):
        records = _tagged(file)
    else:
        records = json_records(file) if file.is_json else table_records(file, id_field)
    names: dict[str, None] = {}
    others: dict[str, None] = {}
    for line, record in records:
        fields = _fields(tuple(record), id_field, text_fields)
        names |= dict.fromkeys(record)
        if not fields.id:
            cause = f"the document has no id; name one of {', '.join(record)} with id_field="
            raise InputError(cause, file.path, line)
        texts = [record[name] for name in fields.indexed]
        for name in fields.if_words:
            if _LETTER.search(record[name]) and not _STAMP_OR_ADDRESS.fullmatch(record[name]):
                texts.append(record[name])
                others[name] = None
        if not (text := "\n".join(filter(None, texts))).strip():
            file.remark("no text, so no search can find it", line)
        yield line, record[fields.id], text
    if names and (absent := [name for name in text_fields if name not in names]):
        cause = f"text_fields= names {absent[0]}, but the fields are {', '.join(names)}"
        raise InputError(cause, file.path)
    if others:
        log.info("%s: %s is indexed too; text_fields= chooses", file.path, ", ".join(others))
    file.warn()


@lru_cache(100)
def _fields(names: tuple[str, ...], id_field: str | None, chosen: tuple[str, ...]) -> _Fields:
    """A text that was left out could never be found, so all are indexed but for metadata."""
    key = (id_field if id_field in names else None) if id_field else id_name(names)
    if chosen:
        return _Fields(key, [name for name in chosen if name in names], [])
    known = [name for name in names if name in _CONTENT and name != key]
    others = [name for name in names if name not in (key, *known) and not _METADATA.fullmatch(name)]
    return _Fields(key, known, others)


def _tagged(file: CollectionFile) -> Records:
    for line, name, body in sgml.records(file, "doc"):
        fields = list(sgml.fields(body))
        ids = [text for wanted in ("docno", "docid") for tag, text in fields if tag == wanted]
        content = "\n".join(text for tag, text in fields if tag not in _METADATA_TAGS)
        yield line, {"id": ids[0] if ids else name or "", "text": content}
