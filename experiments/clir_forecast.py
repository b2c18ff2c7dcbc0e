"""Fit the general chance of a hit, and score every forecast: python -m experiments.clir_forecast

Whatever is shipped is fitted to the odd lines of the topic files. Every figure is of the even ones.
NTREX-128 is by Federmann, Kocmi and Xin (2022), XQuAD by Artetxe, Ruder and Yogatama (2019), both
CC BY-SA 4.0; AfriQA by Ogundepo et al. (2023), CC BY 4.0. XorQA's Tamil questions are from
IndicGenBench (Singh et al., 2024), which asks not to be trained on, so they are only scored.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.script import run_script
from gri.clir.collections.judgments import read_qrels
from gri.clir.collections.topics import read_topics
from gri.clir.evaluation import evaluate
from gri.clir.forecast.back_translation import back_translator
from gri.clir.forecast.chance import ChanceModel
from gri.clir.forecast.logistic import chance_validation, fit_chance, held_out_chances
from gri.clir.forecast.predictors import DESCRIPTIONS, predictors
from gri.clir.forecast.ridge import cross_validate, validation
from gri.clir.kishida.effects import EffectScorer
from gri.clir.kishida.quality import Scorer, quality
from gri.clir.models import Source
from gri.clir.observer import Observer
from gri.clir.report import best_single
from gri.clir.search.index import Index
from gri.clir.search.opening import open_index
from gri.clir.search.options import Indexing, RankingOptions
from gri.clir.search.searcher import Searcher
from gri.commands.command import Command
from gri.core.files import write_text
from gri.core.options import Options
from gri.text.normalizer import Normalizer

# They mean the same in any collection. Chosen on the odd lines, by leaving a collection out.
PREDICTORS = ("lead", "reciprocal_rank", "agreement", "stability", "autocorrelation")
MOST_TOPICS = 300  # of a collection, so that the whole takes minutes
WITHOUT_GUESSES = list(DESCRIPTIONS)[: list(DESCRIPTIONS).index("matched_topicality")]


class Inputs(Options):
    """Questions and headlines in nine languages, against English documents."""

    collections: Path
    """ntrex/, xquad/, afriqa/ and xorqa/, each with docs.en.tsv, topics.LANG.tsv and qrels.txt"""
    runs: Path
    """runs into English, named ar, sw, ta and uk"""
    muse: Path
    """the folder with MUSE's dictionaries, LANG-en.txt"""
    out: Path = Path("runs/forecast")
    """for general.json, which belongs in gri/clir/forecast, and each setting's rows"""


class Setting(NamedTuple):
    collection: str
    lang: str
    lexicon: str  # run, context (a run, with translation=context), muse or none
    feedback: bool = False

    @property
    def may_train(self) -> bool:
        return self.collection != "xorqa"


def study(name: str, langs: str, lexicons: str, feedback: bool) -> list[Setting]:
    return [Setting(name, a, b, feedback) for a in langs.split() for b in lexicons.split()]


STUDIES = {
    "ntrex, feedback": study("ntrex", "uk ta", "run muse", True),
    "ntrex": study("ntrex", "uk ta", "run muse", False),
    "ntrex, context": study("ntrex", "uk ta", "context", False),
    "afriqa, feedback": study("afriqa", "sw", "run", True),
    "afriqa": study("afriqa", "sw", "run", False),
    "afriqa, context": study("afriqa", "sw", "context", False),
}
PAPER_STUDIES = "ntrex, feedback", "ntrex", "afriqa"  # those in which x is scored too
SETTINGS = [
    *(setting for settings in STUDIES.values() for setting in settings),
    *(Setting(name, "en", "none") for name in ("ntrex", "xquad", "afriqa")),
    Setting("ntrex", "bn", "muse"),
    Setting("ntrex", "ja", "muse"),
    Setting("ntrex", "de", "none"),
    Setting("afriqa", "sw", "none"),
    Setting("xquad", "ar", "context"),
    Setting("xquad", "ar", "muse"),
    Setting("xquad", "es", "none"),
    Setting("xorqa", "ta", "context"),
    Setting("xorqa", "ta", "muse"),
]


@cache
def index_of(folder: Path) -> Index:
    return open_index(Indexing(docs=folder / "docs.en.tsv"))


def observe(setting: Setting, inputs: Inputs) -> pd.DataFrame:
    """A row for each topic that finds anything: its outcome, its predictors and, in a study, x."""
    folder = inputs.collections / setting.collection
    in_context = setting.lexicon == "context"
    ranking = RankingOptions(
        feedback=setting.feedback, translation="context" if in_context else "weighted"
    )
    searcher = Searcher(index_of(folder), ranking)
    texts = read_topics(folder / f"topics.{setting.lang}.tsv")
    pairs = -(-len(texts) // MOST_TOPICS)  # of lines, from one pair that is taken to the next
    is_odd = {topic: n % 2 == 0 for n, topic in enumerate(texts) if n // 2 % pairs == 0}
    english = read_topics(folder / "topics.en.tsv")
    texts, english = ({topic: each[topic] for topic in is_odd} for each in (texts, english))
    lexicons = {"run": inputs.runs / setting.lang, "muse": inputs.muse / f"{setting.lang}-en.txt"}
    source = Source(
        lexicon=lexicons.get("run" if in_context else setting.lexicon),
        lang=setting.lang,
        encoding=None,
    )
    translator = source.translator(Normalizer("en"))
    back = back_translator(translator)

    judgments, searches = read_qrels(folder / "qrels.txt"), searcher.search_all(texts, translator)
    measures = evaluate(searcher.run(searches), judgments)
    found = {topic: search for topic, search in searches.items() if len(search.hits.scores)}
    rows = pd.DataFrame(
        [predictors(searcher, texts[topic], search, back) for topic, search in found.items()],
        list(found),
    ).assign(u=measures["map"], hit=(measures["P_10"] > 0).astype(float), odd=pd.Series(is_odd))
    if any(setting in STUDIES[name] for name in PAPER_STUDIES):
        rows["v"] = evaluate(searcher.run(searcher.search_all(english)), judgments)["map"]
        for name, effects in ("paper", None), ("effect", EffectScorer(searcher)):
            observer = Observer(searcher, Scorer(searcher.index), False, effects)
            words = pd.DataFrame(
                {**word, "topic": topic, "run": "", "score": np.nan}
                for topic in found
                for word in observer.word_scores(texts[topic], translator, english[topic])[1]
            )
            rows[name] = quality(words).set_index("topic")["x_idf"]
        plain = Searcher(searcher.index, RankingOptions(depth=1))
        names = pd.Index(searcher.index.documents)
        words["weight"] = [
            hindsight(plain, word, names.get_indexer(judgments.relevant(topic)))
            for topic, word in zip(words["topic"], words["reference"], strict=True)
        ]
        rows["hindsight"] = quality(words.assign(weight=words["weight"] * words["idf"])).set_index(
            "topic"
        )["x_idf"]
    return rows.rename_axis("topic").reset_index()


def hindsight(searcher: Searcher, word: str, relevant: np.ndarray) -> float:
    """How far a word lifts the relevant documents. No real score may know this."""
    scores = searcher.bm25.scores(searcher.search(word).query)
    return max(float(scores[relevant].mean() - scores.mean()), 0)


def fit_general(tables: dict[Setting, pd.DataFrame], without: str = "") -> ChanceModel:
    """Each collection counts the same, and within it each setting."""
    used = {s: t[t["odd"]] for s, t in tables.items() if s.may_train and s.collection != without}
    names = [setting.collection for setting in used]
    importance = np.concatenate(
        [np.full(len(t), 1 / len(t) / names.count(s.collection)) for s, t in used.items()]
    )
    flat = ChanceModel(intercept=0, weights=dict.fromkeys(PREDICTORS, 0))
    return fit_chance(pd.concat(used.values()), flat, importance / importance.mean())


def without_judgments(tables: dict[Setting, pd.DataFrame], odd: bool = False) -> pd.DataFrame:
    """Each setting, by a model that saw none of its collection. The last row pools several."""
    models = {name: fit_general(tables, name) for name in {s.collection for s in tables}}
    scored = {
        setting: table.assign(chance=models[setting.collection].predict(table))[table["odd"] == odd]
        for setting, table in tables.items()
    }
    named = {" ".join(map(str, setting)): table for setting, table in sorted(scored.items())}
    named["all in context"] = pd.concat(
        table for s, table in scored.items() if s.lexicon == "context"
    )
    return pd.DataFrame(
        [
            dict(chance_validation(t["hit"].to_numpy(), t["chance"].to_numpy()))
            for t in named.values()
        ],
        list(named),
    )


def with_judgments(rows: pd.DataFrame, general: ChanceModel, odd: bool = False) -> dict[str, float]:
    """As a study does it: ten folds over all the topics."""
    scored = (rows["odd"] == odd).to_numpy()
    held_out = cross_validate(rows)
    found = validation(held_out[scored])
    plain = cross_validate(rows[["topic", "u", *WITHOUT_GUESSES]])
    chances = held_out_chances(rows, general)
    chance = chance_validation(rows["hit"].to_numpy()[scored], chances[scored])
    return {
        "r": found.pearson or np.nan,
        "r of all lines": validation(held_out).pearson or np.nan,
        "r of the first 20 predictors": validation(plain[scored]).pearson or np.nan,
        "r of the best usual one": best_single(found)[1],
        "coverage": found.coverage,
        "width": found.width,
        "AUC": chance.auc or np.nan,
        "calibration error": chance.calibration_error,
    }


def explained(rows: pd.DataFrame) -> dict[str, float]:
    """Model II(i)'s share of the variance of u, in-sample as in the paper, under each x."""

    def r2(*columns: str) -> float:
        inputs = np.column_stack([np.ones(len(rows)), rows[list(columns)]])
        fitted = inputs @ np.linalg.lstsq(inputs, rows["u"])[0]
        return float(np.corrcoef(fitted, rows["u"])[0, 1] ** 2)

    return {
        "v alone": r2("v"),
        **{f"v, x by {x}": r2("v", x) for x in ("paper", "effect", "hindsight")},
    }


def main(inputs: Inputs) -> None:
    tables = {}
    for setting in SETTINGS:
        path = inputs.out / f"{'-'.join(map(str, setting))}.csv"
        write_text(path, observe(setting, inputs).to_csv(index=False))
        tables[setting] = pd.read_csv(path, dtype={"topic": str})
    write_text(inputs.out / "general.json", fit_general(tables).model_dump_json(indent=2) + "\n")
    studies = {
        name: with_judgments(
            pd.concat(map(tables.__getitem__, settings), ignore_index=True),
            fit_general(tables, settings[0].collection),
        )
        for name, settings in STUDIES.items()
    }
    for name in PAPER_STUDIES:
        rows = pd.concat(map(tables.__getitem__, STUDIES[name]))
        studies[name] |= {f"R² of {x}": r2 for x, r2 in explained(rows[~rows["odd"]]).items()}
    for table in without_judgments(tables), pd.DataFrame(studies):
        print(table.to_string(float_format="{:.3f}".format), end="\n\n")


if __name__ == "__main__":
    run_script(Command("clir_forecast", Inputs, main))
