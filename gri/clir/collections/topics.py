"""Topics, from TSV, CSV, workbooks, JSON Lines, or TREC, CLEF, NTCIR and NeuCLIR files."""

import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

from gri.clir.collections import datasets, sgml
from gri.clir.collections.ids import identifier, some
from gri.clir.collections.lines import CollectionFile
from gri.clir.collections.records import (
    BODIES,
    DESCRIPTIONS,
    REST,
    TITLES,
    Records,
    id_name,
    table_records,
    text_of,
)
from gri.core.errors import InputError
from gri.text.languages import base_language, find_language

log = logging.getLogger(__name__)

_RECORD_TAG = re.compile(r"<(top|topic|query|doc)[\s>]", re.IGNORECASE)
_LABEL = re.compile(r"^(number|topic|title|description)\s*:\s*", re.IGNORECASE)
_LANGUAGE_PREFIX = re.compile(r"^[a-z]{1,2}-")  # CLEF's <EN-title>
_MILLION_QUERY = re.compile(r"(\d+):([^\t]*)")
_PRIORITY = re.compile(r"[1-4]:")  # follows every id in the Million Query track of 2009
_NEUCLIR_SOURCES = ("original", "human translation")  # then any machine's


class Wanted(NamedTuple):
    """Which version to read, where a file has each topic in several languages."""

    lang: str | None = None  # None is the original
    is_required: bool = True  # if not, the original will do where this language is lacking


def read_topics(
    path: Path, field: str = "title", encoding: str | None = None, wanted: Wanted | None = None
) -> dict[str, str]:
    """The text of each topic's `title` or `desc`."""
    fields = read_topic_fields(path, encoding, wanted)
    if field not in fields:
        raise InputError(f"no topic has a {field}; try field={next(iter(fields))}", path)
    return fields[field]


def read_topic_fields(
    path: Path, encoding: str | None = None, wanted: Wanted | None = None
) -> dict[str, dict[str, str]]:
    """Every topic's text under `title` and under `desc`, for those that the file has."""
    wanted = wanted or Wanted()
    if datasets.is_dataset(path):
        records = list(datasets.topics(path, wanted.lang))
    else:
        file = CollectionFile(path, encoding)
        records = list(_records(file, wanted))
        file.warn()
    topics: dict[str, dict[str, str]] = {}
    for line, record in records:
        key = id_name(record)
        name = identifier(record.pop(key) if key else "", "topic", path, line)
        if name in topics:
            raise InputError(f"the topic id {name} is repeated", path, line)
        topics[name] = _title_and_desc(record, path, line)
    fields = {
        field: {name: " ".join(topic[field].split()) for name, topic in topics.items()}
        for field in ("title", "desc")
        if any(topic[field].strip() for topic in topics.values())
    }
    if not fields:
        raise InputError("no topics: expected id TAB text, JSON Lines, <top> or <TOPIC>", path)
    return fields


def _title_and_desc(record: dict[str, str], path: Path, line: int) -> dict[str, str]:
    """A plain text is the title or, beside one, the description. A lone field has any name."""
    known = TITLES, DESCRIPTIONS, (*BODIES, "abstract")
    title, desc, text = (
        " ".join(value for name, value in record.items() if name in names).strip()
        for names in known
    )
    if not any(name in names for names in known for name in record):
        filled = [name for name, value in record.items() if any(map(str.isalpha, value))]
        if len(filled) > 1:
            cause = f"which of {some(filled)} is the query? Name it title, query or text"
            raise InputError(cause, path, line)
        title = record[filled[0]] if filled else ""
    return {"title": title or text, "desc": desc or (text if title else "")}


def _records(file: CollectionFile, wanted: Wanted) -> Records:
    if file.starts_with("<"):
        return _tagged(file)
    if file.is_json:
        return _json(file, wanted)
    if file.opening and all(map(_MILLION_QUERY.fullmatch, file.opening)):
        return _million_query(file)
    return _table(file)


def _table(file: CollectionFile) -> Records:
    """With no header, a third column is the description if most rows have one."""
    records = list(table_records(file))
    longer = sum(bool(record.get(REST)) for _, record in records)
    for line, record in records:
        rest = record.pop(REST, None)
        if rest and 2 * longer > len(records):
            record |= {"title": record.pop("text"), "desc": rest}
            if longer < len(records):
                file.remark("a third column, read as the description; other rows have none", line)
        elif rest:
            record["text"] += f" {rest}"
            remark = "a third column, which most rows lack, is read as part of the query"
            file.remark(f"{remark}; a header can name it desc", line)
        yield line, record


def _tagged(file: CollectionFile) -> Records:
    """The outermost of the tags that collections use for a topic is the one that marks them."""
    first = _RECORD_TAG.search("\n".join(file.opening) + "\n")
    for line, name, body in sgml.records(file, first[1] if first else "top|topic"):
        record = {"id": name} if name else {}
        for tag, text in sgml.fields(body):
            record.setdefault(_LANGUAGE_PREFIX.sub("", tag), _LABEL.sub("", text))
        yield line, record


def _million_query(file: CollectionFile) -> Records:
    rows = [(n, *line.partition(":")[::2]) for n, line in file.lines if not line.startswith("#")]
    has_priorities = all(_PRIORITY.match(text) for *_, text in rows)
    for line, name, text in rows:
        yield line, {"id": name, "text": text.partition(":")[2] if has_priorities else text}


def _json(file: CollectionFile, wanted: Wanted) -> Records:
    for line, members in file.objects():
        versions = members.get("topics")
        if isinstance(versions, list) and versions and all(isinstance(v, dict) for v in versions):
            version = _neuclir_version(versions, wanted, file, line)
            members |= {name.removeprefix("topic_"): text for name, text in version.items()}
        yield line, {name: text_of(value) for name, value in members.items()}


def _neuclir_version(
    versions: list[dict[str, Any]], wanted: Wanted, file: CollectionFile, line: int
) -> dict[str, Any]:
    """NeuCLIR and HC4 give each topic in English and, for some languages, translated."""

    def language(version: dict[str, Any]) -> str:
        code = text_of(version.get("lang"))
        return base_language(find_language(code) or code)

    ranked = sorted(versions, key=lambda v: [v.get("source") != s for s in _NEUCLIR_SOURCES])
    if matching := [version for version in ranked if wanted.lang in (None, language(version))]:
        return matching[0]
    if wanted.is_required:
        file.remark(f"no version in {wanted.lang}, so the topic is empty", line)
        return {"title": ""}
    file.remark(f"no version in {wanted.lang}, so the original is read", line)
    return ranked[0]
