"""Runs: TREC's six columns, MS MARCO's three, or columns with names."""

import math
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from gri.clir.collections.columns import IDS, read_columns
from gri.clir.collections.lines import CollectionFile, Rows
from gri.core.errors import InputError

TrecRun = dict[str, dict[str, float]]  # topic -> document -> score
_Hit = tuple[int, str, str, str, str]  # the line, the topic, the document, its number, the tag

_NAMES = {
    **IDS,
    "score": ("score", "sim", "similarity"),
    "rank": ("rank",),
    "tag": ("tag", "run", "run_id", "runid", "run_name", "system", "name"),
}
_FORMS = "a topic, Q0, a document, a rank, a score and a tag; or a topic, a document and a rank"
_NO_RANKS = "for other columns, put a header above them, such as qid docno score"


def read_run(path: Path, encoding: str | None = None) -> tuple[TrecRun, str]:
    """A run from any engine, and its tag. As in trec_eval, ranks count only if it has no scores."""
    file = CollectionFile(path, encoding)
    names, rows = read_columns(file, _NAMES)
    if names is None:
        first = list(islice(rows, 1))
        is_ranked = any(len(list(filter(None, cells))) == 3 for _, cells in first)
        hits = _by_position(chain(first, rows), is_ranked, path)
    elif "score" in names or "rank" in names:
        is_ranked, has_tag = "score" not in names, "tag" in names
        hits = ((line, c[0], c[1], c[2], c[-1] if has_tag else "") for line, c in rows)
    else:
        raise InputError("the header has no column named score or rank", path)
    run: TrecRun = {}
    tag = path.stem
    for line, topic, document, mark, named in hits:
        number = _number(mark)
        if math.isnan(number) or not (topic and document):
            raise InputError(f"expected {_FORMS}", path, line)
        if is_ranked and not (number >= 0 and number.is_integer()):
            raise InputError(f"{mark} is not a rank; {_NO_RANKS}", path, line)
        if document in run.setdefault(topic, {}):
            raise InputError(f"the document id {document} is repeated in topic {topic}", path, line)
        run[topic][document] = -number if is_ranked else number
        tag = named or tag
    if is_ranked and names is None:
        _check_ranks(run, path)
    file.warn()
    return run, tag


def format_run(run: TrecRun, tag: str) -> str:
    """Nine digits keep float32 scores apart, so that evaluation sees the order that we made."""
    if not any(run.values()):
        return "# no hits\n"  # an empty file would be taken for a failed download
    return "".join(
        f"{topic} Q0 {document} {rank} {score:.9g} {tag}\n"
        for topic, hits in run.items()
        for rank, (document, score) in enumerate(hits.items(), 1)
    )


def _by_position(rows: Rows, is_ranked: bool, path: Path) -> Iterator[_Hit]:
    for line, cells in rows:
        if is_ranked and len(cells) >= 3 and not any(cells[3:]):
            yield line, cells[0], cells[1], cells[2], ""
        elif not is_ranked and len(cells) >= 5:
            yield line, cells[0], cells[2], cells[4], "".join(cells[5:6])
        else:
            raise InputError(f"expected {_FORMS}", path, line)


def _number(cell: str) -> float:
    """A spreadsheet may group the thousands. The last point or comma is the decimal one."""
    try:
        return float(cell)
    except ValueError:
        whole, mark, decimals = cell.replace(",", ".").replace("−", "-").rpartition(".")
    try:
        return float("".join((whole.replace(".", "") + mark + decimals).split()))
    except ValueError:
        return math.nan


def _check_ranks(run: TrecRun, path: Path) -> None:
    """Whole-number scores, or grades, would be read upside down."""
    for topic, hits in run.items():
        if len(set(hits.values())) < len(hits):
            raise InputError(f"topic {topic} has one rank twice; {_NO_RANKS}", path)
    if all(max(hits.values()) < -1 for hits in run.values()):
        raise InputError(f"the third column never has a rank of 1; {_NO_RANKS}", path)
