"""trec_eval's measures under its names, computed by `ir_measures`."""

import logging
from collections.abc import Collection, Iterable, Mapping
from itertools import chain

import ir_measures as ir
import numpy as np
import pandas as pd

from gri.clir.collections.ids import match_topics, respellings, some
from gri.clir.collections.judgments import Judgments
from gri.clir.collections.trec import Run
from gri.core.errors import InputError

log = logging.getLogger(__name__)

RECALL_LEVELS = {f"iprec_at_recall_{tenths / 10:.2f}": tenths / 10 for tenths in range(11)}
_CUTOFFS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
_LEAST_PRECISION = 1e-5  # trec_eval's floor under the geometric mean


def evaluate(run: Run, judgments: Judgments, extended: bool = False) -> pd.DataFrame:
    """A row for each judged topic, as with `trec_eval -c`: one that the run lacks scores 0."""
    run = match_topics(run, judgments.grades)
    if spelt := respell_documents(_documents(run), judgments):
        run = {t: {spelt.get(d, d): score for d, score in hits.items()} for t, hits in run.items()}
    topics = sorted(judgments.grades)
    measures = _measures(judgments.min_grade, extended)
    answered = {topic: run[topic] for topic in topics if run.get(topic)}
    values: dict[str, dict[str, float]] = {name: {} for name in measures.values()}
    for metric in ir.pytrec_eval.iter_calc(list(measures), judgments.grades, answered):
        values[measures[metric.measure]][metric.query_id] = metric.value
    table = pd.DataFrame(values, index=topics, dtype=float).fillna(0.0)
    table.insert(0, "num_ret", [len(run.get(topic, ())) for topic in topics])
    table.insert(1, "num_rel", [len(judgments.relevant(topic)) for topic in topics])
    return table.astype({"num_rel_ret": int})


def check_topics(run: Run, judgments: Judgments, name: str) -> None:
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
        examples = some(found, 3), some(judged, 3)
        log.warning("%s: none of its documents (%s) is among the judged (%s)", name, *examples)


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


def _measures(rel: int, extended: bool) -> dict[ir.Measure, str]:
    measures = {
        ir.NumRet(rel=rel): "num_rel_ret",
        ir.AP(rel=rel): "map",
        ir.Rprec(rel=rel): "Rprec",
        ir.Bpref(rel=rel): "bpref",
        ir.RR(rel=rel): "recip_rank",
        **{ir.IPrec(rel=rel) @ level: name for name, level in RECALL_LEVELS.items()},
        **{ir.P(rel=rel) @ k: f"P_{k}" for k in _CUTOFFS},
    }
    if extended:
        measures |= {
            **{ir.R(rel=rel) @ k: f"recall_{k}" for k in _CUTOFFS},
            ir.infAP(rel=rel): "infAP",
            ir.nDCG: "ndcg",
            **{ir.nDCG @ k: f"ndcg_cut_{k}" for k in _CUTOFFS},
            **{ir.AP(rel=rel) @ k: f"map_cut_{k}" for k in _CUTOFFS},
            **{ir.Success(rel=rel) @ k: f"success_{k}" for k in (1, 5, 10)},
            ir.SetP(rel=rel): "set_P",
            ir.SetP(rel=rel, relative=True): "set_relative_P",
            ir.SetR(rel=rel): "set_recall",
            ir.SetAP(rel=rel): "set_map",
            ir.SetF(rel=rel): "set_F",
        }
    return measures
