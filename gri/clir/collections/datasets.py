"""Published collections, through `ir_datasets`. As in PyTerrier, `irds:NAME` stands for one."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from gri.clir.collections import DATASET_PREFIX
from gri.clir.collections.ids import some
from gri.clir.collections.lines import heading
from gri.clir.collections.records import BODIES, TITLES, Records, text_of
from gri.core.errors import InputError
from gri.core.extras import missing_extra
from gri.text.languages import base_language, find_language


def is_dataset(path: Path) -> bool:
    return str(path).startswith(DATASET_PREFIX)


def language(path: Path, part: str) -> str | None:
    """The language that a data set gives for its `docs` or `queries`, if any."""
    code = getattr(_load(path, part), f"{part}_lang")() if is_dataset(path) else None
    return base_language(tag) if code and (tag := find_language(code)) else None


def documents(path: Path, text_fields: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Each document's chosen fields, or else the text that the data set gives by default."""
    for document in _items(path, "docs"):
        fields = {heading(name): value for name, value in document._asdict().items()}
        name = fields.pop("doc_id")
        if absent := [field for field in text_fields if field not in fields]:
            cause = f"text_fields= names {absent[0]}, but the fields are {', '.join(fields)}"
            raise InputError(cause, path)
        if text_fields or not hasattr(document, "default_text"):
            yield 0, name, text_of([fields[field] for field in text_fields or fields])
        else:
            yield 0, name, document.default_text()


def topics(path: Path, lang: str | None) -> Records:
    """NeuCLIR and HC4 have people's translations too, which are read if `lang` is theirs."""
    for query in _items(path, "queries"):
        record = {name: text_of(value) for name, value in query._asdict().items()}
        if lang and record.get("translation_lang") == lang and "ht_title" in record:
            record |= {"title": record["ht_title"], "description": record["ht_description"]}
        if record.keys().isdisjoint((*TITLES, *BODIES)) and hasattr(query, "default_text"):
            record["text"] = query.default_text()
        yield 0, record


def judgments(path: Path) -> Iterator[tuple[int, str, str, str, str]]:
    for qrel in _items(path, "qrels"):
        yield 0, qrel.query_id, "", qrel.doc_id, str(qrel.relevance)


def _items(path: Path, part: str) -> Iterator[Any]:
    dataset = _load(path, part)
    try:
        yield from getattr(dataset, f"{part}_iter")()
    except (OSError, RuntimeError, EOFError) as error:  # a failed download, or a licensed file
        raise InputError(f"ir_datasets cannot get its {part} ({error})", path) from None


def _load(path: Path, part: str) -> Any:
    try:
        import ir_datasets
    except ImportError:
        raise missing_extra("dataset=", "datasets") from None
    name = path.as_posix().removeprefix(DATASET_PREFIX)
    try:
        dataset = ir_datasets.load(name)
    except KeyError:
        close = get_close_matches(name, list(ir_datasets.registry), n=1)
        hint = f"did you mean {close[0]}?" if close else "`ir_datasets list` names them"
        raise InputError(f"ir_datasets has no data set '{name}'; {hint}") from None
    if not dataset.has(part):
        subsets = [each for each in ir_datasets.registry if each.startswith(f"{name}/")]
        hint = f"; its subsets are {some(subsets)}" if subsets else ""
        raise InputError(f"the data set {name} has no {part}{hint}")
    return dataset
