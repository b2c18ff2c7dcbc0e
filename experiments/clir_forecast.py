"""Fit the general chance of a hit, and score the forecasts with each collection left out."""

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from experiments.clir_topics import ONLY_SCORED, Collections, Half, Task
from experiments.script import run_script
from gri.clir.collections.topics import read_topics
from gri.clir.evaluation import evaluate
from gri.clir.forecast import chance, ridge
from gri.clir.forecast.back_translation import back_translator
from gri.clir.forecast.chance import ChanceModel, Way
from gri.clir.forecast.logistic import chance_validation, fit_chance
from gri.clir.forecast.predictors import DESCRIPTIONS, predictors
from gri.clir.search.options import RankingOptions
from gri.clir.search.searcher import Searcher
from gri.commands.command import Command
from gri.core.files import write_text

# Chosen one by one on the tuning half, with each collection left out.
PREDICTORS = "attested", "matched", "margin", "found", "autocorrelation", "presence"
MOST_TOPICS = 120  # of each half of a collection, so that the whole takes minutes
ODD_QUERIES = 20  # of nonsense, and as many in other languages
ASKED = ["answerable", "answer removed", "another collection's"]
_TRUST = 10  # in the rows, against a prior that is meant for a study's few
_OTHER_LANGUAGES = "de", "es", "ru", "bn", "ko"  # of NTREX's headlines


class Inputs(Collections):
    """usage: python -m experiments.clir_forecast data=FOLDER runs=FOLDER

    A third of the questions have no answer: it was removed, or they are another collection's.
    The tuning half of the topics fits the models, and every figure is of the other half.
    """

    out: Path = Path(chance.__file__).with_name("general.json")
    """the file for the models"""
    ridges: bool = False
    """also compare the predictors of a study's forecast of average precision"""


def observe(task: Task, way: Way, half: Half, tasks: Sequence[Task]) -> pd.DataFrame:
    """A row for each query: its kind, whether it has a hit, and its predictors."""
    lang, draw = task.documents_lang if way == "plain" else task.lang, random.Random(half)
    every = list(task.topics(half, lang).items())
    asked = dict(draw.sample(every, min(MOST_TOPICS, len(every))))
    # To remove the few passages that Nave's lists would leave others on the same subject.
    removed = list(asked)[: len(asked) // 5 * (task.folder.name != "nave")]
    gone = {name for topic in removed for name in task.judgments.relevant(topic)}
    index = task.index_of(each for each in task.documents() if each[0] not in gone)
    kinds = {t: ASKED[gone.issuperset(task.judgments.relevant(t))] for t in asked}

    files = (other.folder / f"topics.{lang}.tsv" for other in tasks if other.folder != task.folder)
    foreign = [text for file in files if file.exists() for text in read_topics(file).values()]
    answerable = [*kinds.values()].count(ASKED[0])
    lacking = max(answerable // 2 - (len(kinds) - answerable), 0)
    headlines = task.folder.parent / "ntrex"
    others = [
        t for x in _OTHER_LANGUAGES for t in read_topics(headlines / f"topics.{x}.tsv").values()
    ]
    added = {
        ASKED[2]: draw.sample(foreign, min(lacking, len(foreign))),
        "nonsense": [_nonsense(draw) for _ in range(ODD_QUERIES)],
        "another language": draw.sample(others, ODD_QUERIES * (task.folder != headlines)),
    }
    if not foreign:  # then fewer questions with an answer make up the third
        surplus = [topic for topic, kind in kinds.items() if kind == ASKED[0]][: 2 * lacking]
        asked = {topic: text for topic, text in asked.items() if topic not in surplus}
    for kind, texts in added.items():
        asked |= {f"{kind} {n}": text for n, text in enumerate(texts)}
        kinds |= {f"{kind} {n}": kind for n in range(len(texts))}

    ranking = RankingOptions(translation="context" if way == "context" else "weighted", depth=100)
    searcher, translator = Searcher(index, ranking), None if way == "plain" else task.translator
    rows = []
    for topic, search in searcher.search_all(asked, translator).items():
        top = list(searcher.named(search.hits))[:10]
        is_hit = kinds[topic] == ASKED[0] and bool({*task.judgments.relevant(topic)} & {*top})
        values = predictors(searcher, asked[topic], search, names=PREDICTORS)
        rows.append({"kind": kinds[topic], "hit": float(is_hit), "has_hits": bool(top), **values})
    return pd.DataFrame(rows).assign(collection=task.folder.name, half=half)


def _nonsense(draw: random.Random) -> str:
    letters = draw.choice(["bgjkqvwxz", "abcdefghijklmnopqrstuvwxyz", "aeioubdklmnrst"])
    sizes = (draw.randint(5, 9) for _ in range(draw.randint(1, 4)))
    return " ".join("".join(draw.choices(letters, k=size)) for size in sizes)


def fit_general(rows: pd.DataFrame, without: str = "") -> ChanceModel:
    """Each collection counts the same."""
    used = rows[(rows["half"] == "tuning") & rows["has_hits"]]
    used = used[~used["collection"].isin([ONLY_SCORED, without])]
    importance = 1 / used.groupby("collection")["hit"].transform("size").to_numpy()
    flat = ChanceModel(intercept=0, weights=dict.fromkeys(PREDICTORS, 0))
    return fit_chance(used, flat, _TRUST * importance / importance.mean())


def left_out(rows: pd.DataFrame, half: Half = "test") -> pd.DataFrame:
    scored = pd.concat(
        table.assign(chance=fit_general(rows, str(name)).predict(table) * table["has_hits"])
        for name, table in rows[rows["half"] == half].groupby("collection")
    )

    def figures(table: pd.DataFrame) -> dict[str, object]:
        asked = table[table["kind"].isin(ASKED)]
        found = chance_validation(asked["hit"].to_numpy(), asked["chance"].to_numpy())
        share = {"unanswerable": (asked["kind"] != ASKED[0]).mean()}
        return dict(found) | share | table.groupby("kind")["chance"].mean().to_dict()

    parts: Mapping[object, pd.DataFrame] = {"all": scored, **dict([*scored.groupby("collection")])}
    return pd.DataFrame({name: figures(table) for name, table in parts.items()}).T


def ridges(task: Task) -> dict[str, float | None]:
    """Cross-validated r with true average precision, by all the predictors and by a few."""
    searcher, topics = Searcher(task.index), dict([*task.topics("tuning").items()][:MOST_TOPICS])
    searches, back = searcher.search_all(topics, task.translator), back_translator(task.translator)
    rows = pd.DataFrame([predictors(searcher, topics[t], searches[t], back) for t in topics])
    precisions = evaluate(searcher.run(searches), task.judgments)["map"][list(topics)]
    rows = rows.assign(topic=list(topics), u=np.asarray(precisions))
    lists = {"all": list(DESCRIPTIONS), "short": ridge.SHORT_LIST}
    return {
        name: ridge.validation(ridge.cross_validate(rows[["topic", "u", *names]])).pearson
        for name, names in lists.items()
    }


def main(inputs: Inputs) -> None:
    tasks, models = inputs.tasks(), {}
    for way in get_args(Way):
        # Without translation, a collection is searched once, and in its documents' language.
        used = {t.folder: t for t in tasks if t.documents_lang == "en"}.values()
        used = used if way == "plain" else tasks  # type: ignore[assignment]
        rows = pd.concat(
            observe(task, way, half, tasks) for task in used for half in get_args(Half)
        )
        models[way] = fit_general(rows).model_dump()
        print(way, left_out(rows).to_string(float_format="{:.3f}".format), sep="\n", flush=True)
    write_text(inputs.out, json.dumps(models, indent=2) + "\n")
    if inputs.ridges:
        print(pd.DataFrame({str(t): ridges(t) for t in tasks if t.folder.name != ONLY_SCORED}))


if __name__ == "__main__":
    run_script(Command("clir_forecast", Inputs, main))
