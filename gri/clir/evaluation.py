"""Scoring a run against judgments, as trec_eval does."""

import logging
from collections.abc import Collection, Iterable, Mapping
from itertools import chain

import numpy as np
import pandas as pd

from gri.clir.collections.ids import match_topics, respellings, some
from gri.clir.collections.judgments import Judgments
from gri.clir.collections.trec import TrecRun
from gri.clir.measures import measure
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_LEAST_PRECISION = 1e-5  # trec_eval's floor under the geometric mean


def evaluate(run: TrecRun, judgments: Judgments, extended: bool = False) -> pd.DataFrame:
    """A row for each judged topic, as with `trec_eval -c`: one that the run lacks scores 0."""
    run = match_topics(run, judgments.grades)
    if spelt := respell_documents(_documents(run), judgments):
        run = {t: {spelt.get(d, d): score for d, score in hits.items()} for t, hits in run.items()}
    topics = sorted(judgments.grades)
    rows = [
        measure(run.get(topic, {}), judgments.grades[topic], judgments.min_grade, extended)
        for topic in topics
    ]
    return pd.DataFrame(rows, topics).astype(
        dict.fromkeys(("num_ret", "num_rel", "num_rel_ret"), int)
    )


def check_topics(run: TrecRun, judgments: Judgments, name: str) -> None:
    """Say where a run and its judgments do not cover the same topics."""
    topics = match_topics(run, judgments.grades)
    if topics and not topics.keys() & judgments.grades.keys():
        cause = f"none of its topics ({some(run, 3)}) is judged ({some(judgments.grades, 3)})"
        raise InputError(cause, name)
    if missing := [topic for topic in judgments.grades if topic not in topics]:
        log.warning("%s: topics with no hits score 0 and stay in the mean: %s", name, some(missing))
    if unjudged := [topic for topic in topics if topic not in judgments.grades]:
        log.warning("%s: topics with no judgments are left out: %s", name, some(unjudged))
    found, judged = _documents(run), _documents(judgments.grades)
    if spelt := respell_documents(found, judgments):
        example = " is read as ".join(next(iter(spelt.items())))
        log.warning("%s: its documents are matched to the judged by number: %s", name, example)
    elif found and found.keys().isdisjoint(judged):
        cause = f"none of its documents ({some(found, 3)}) is among the judged ({some(judged, 3)})"
        raise InputError(cause, name)


def respell_documents(names: Collection[str], judgments: Judgments) -> dict[str, str]:
    """The judged ids that names stand for, as `46` for `CACM-0046`, if none is judged."""
    judged = _documents(judgments.grades)
    return respellings(names, judged) if judged.keys().isdisjoint(names) else {}


def _documents(by_topic: Mapping[str, Iterable[str]]) -> dict[str, None]:
    return dict.fromkeys(chain.from_iterable(by_topic.values()))


def format_evaluation(table: pd.DataFrame, tag: str, per_topic: bool = True) -> str:
    """trec_eval's three columns: measure, topic or `all`, value."""
    rows: list[tuple[object, object, object]] = []
    if per_topic:
        rows += [
            (m, t, value) for t, row in table.to_dict("index").items() for m, value in row.items()
        ]
    rows += [("runid", "all", tag), ("num_q", "all", len(table))]
    for name, values in table.items():
        rows.append((name, "all", values.sum() if str(name).startswith("num_") else values.mean()))
        if name == "map":
            rows.append(("gm_map", "all", np.exp(np.log(values.clip(_LEAST_PRECISION)).mean())))
    return "".join(
        f"{name:<22}\t{topic}\t{format(value, '.4f' if isinstance(value, float) else '')}\n"
        for name, topic, value in rows
    )
