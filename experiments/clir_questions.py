"""Search through runs, beside the same topics in English."""

from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from experiments.script import run_script
from gri.clir.collections.documents import read_documents
from gri.clir.collections.judgments import Judgments, read_qrels
from gri.clir.collections.topics import read_topics
from gri.clir.evaluation import evaluate
from gri.clir.search.analysis import Analyzer
from gri.clir.search.dense.fusion import Fusion
from gri.clir.search.dense.retriever import DenseRetriever
from gri.clir.search.index import Index
from gri.clir.search.options import File, RankingOptions, SearchOptions
from gri.clir.search.run_lexicon import RunQueryTranslator, run_affixes
from gri.clir.search.searcher import Searcher
from gri.clir.search.translation import QueryTranslator
from gri.commands.command import Command
from gri.core.options import Options


class Questions(Options):
    """usage: python -m experiments.clir_questions data=FOLDER runs=FOLDER

    Print MAP for each collection and language, and its share of the English topics' MAP.
    """

    data: File
    """a folder for each collection, with docs.LANG.tsv, topics.LANG.tsv and qrels.txt"""
    runs: File
    """a `best` run to English for each language, named by its code"""
    searches: list[str] = Field(["afriqa/sw", "xorqa/ta", "xquad/ar", "xquad/ta", "ntrex/uk"])
    """each collection, and the language of its topics"""
    lines: Literal["odd", "even"] = "even"
    """of the topic files; the settings were chosen on the odd ones"""
    feedback: bool = False
    """a row with RM3 too"""
    dense: str | None = None
    """a sentence-transformers model, for two more rows"""
    dense_revision: str | None = None
    """its commit"""


class Collection:
    def __init__(self, folder: Path, lines: str) -> None:
        self._folder, self._first = folder, int(lines == "even")
        self._grades = read_qrels(folder / "qrels.txt").grades

    def documents(self, lang: str) -> list[tuple[str, str]]:
        return list(read_documents(self._folder / f"docs.{lang}.tsv"))

    def map(
        self,
        index: Index,
        lang: str,
        translator: QueryTranslator | None = None,
        fusion: Fusion | None = None,
        **ranking: Any,
    ) -> float:
        every = read_topics(self._folder / f"topics.{lang}.tsv")
        topics = dict(list(every.items())[self._first :: 2])
        searcher = Searcher(index, RankingOptions(**ranking))
        run = searcher.run(searcher.search_all(topics, translator, fusion))
        return evaluate(run, Judgments({t: self._grades[t] for t in topics}))["map"].mean()


def measure(options: Questions, name: str, lang: str) -> dict[str, float]:
    collection, run = Collection(options.data / name, options.lines), options.runs / lang
    documents, translator = collection.documents("en"), RunQueryTranslator(run)
    index = Index.build(documents, Analyzer())
    maps = {"English": collection.map(index, "en")}
    for translation in "weighted", "context":
        maps[translation] = collection.map(index, lang, translator, translation=translation)
    maps["context, as a share of English"] = maps["context"] / maps["English"]
    if options.feedback:
        keys: dict[str, Any] = {"translation": "context", "feedback": "rm3"}
        maps["context with RM3"] = collection.map(index, lang, translator, **keys)
    if options.dense:
        retriever = DenseRetriever(options.dense, options.dense_revision)
        usual = SearchOptions.model_fields["dense_weight"].default
        for row, weight in ("dense alone", 1), ("context and dense", usual):
            fusion = Fusion(retriever, index, documents, weight)
            maps[row] = collection.map(index, lang, translator, fusion, translation="context")
    if (options.data / name / f"docs.{lang}.tsv").exists():
        for row, stem in ("whole words", False), ("the run's morphology", run_affixes(run, lang)):
            own = Index.build(collection.documents(lang), Analyzer(lang, stem=stem))
            maps[f"own language, {row}"] = collection.map(own, lang)
    return maps


def main(options: Questions) -> None:
    table = pd.DataFrame({each: measure(options, *each.split("/")) for each in options.searches})
    print(table.to_string(float_format="{:.3f}".format, na_rep=""))


if __name__ == "__main__":
    run_script(Command("clir_questions", Questions, main))
