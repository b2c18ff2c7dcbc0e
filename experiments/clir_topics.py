"""The collections on which search is tuned and scored, each split in two.

NTREX-128 is by Federmann, Kocmi and Xin (2022), XQuAD by Artetxe, Ruder and Yogatama (2019), both
CC BY-SA 4.0; AfriQA by Ogundepo et al. (2023) and the judgments of Nave's Topical Bible are CC BY
4.0. XorQA's Tamil questions are from IndicGenBench (Singh et al., 2024), which asks not to be
trained on, so they are only scored.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field

from gri.clir.collections.documents import read_documents
from gri.clir.collections.judgments import Judgments, read_qrels
from gri.clir.collections.topics import read_topics
from gri.clir.evaluation import evaluate
from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.clir.search.run_lexicon import RunQueryTranslator, is_worth_stemming, open_run, run_affixes
from gri.clir.search.searcher import Searcher
from gri.clir.search.translation import QueryTranslator
from gri.core.options import Options

Half = Literal["tuning", "test"]
ONLY_SCORED = "xorqa"


class Collections(Options):
    data: Path
    """a folder for each collection, with docs.LANG.tsv, topics.LANG.tsv and qrels.txt"""
    runs: Path
    """a `best` run to English for each language, named by its code"""
    searches: list[str] = Field(
        ["afriqa/sw/en", "xorqa/ta/en", "xquad/ar/en", "xquad/ta/en", "ntrex/uk/en", "nave/en/wo"]
    )
    """each collection, with the languages of its topics and of its documents"""

    def tasks(self) -> list["Task"]:
        named = (each.split("/") for each in self.searches)
        return [Task(self.data / name, ours, theirs, self.runs) for name, ours, theirs in named]


@dataclass(frozen=True)
class Task:
    folder: Path
    lang: str  # of the topics
    documents_lang: str
    runs: Path

    def __str__(self) -> str:
        return f"{self.folder.name}/{self.lang}/{self.documents_lang}"

    @property
    def run(self) -> Path:
        return self.runs / (self.documents_lang if self.lang == "en" else self.lang)

    @property
    def translator(self) -> RunQueryTranslator:
        return _translator(self.run, reverse=self.lang == "en")

    @cached_property
    def judgments(self) -> Judgments:
        return read_qrels(self.folder / "qrels.txt")

    def documents(self, lang: str | None = None) -> list[tuple[str, str]]:
        return list(
            read_documents(next(self.folder.glob(f"docs.{lang or self.documents_lang}.tsv*")))
        )

    def index_of(self, documents: Iterable[tuple[str, str]]) -> Index:
        if (lang := self.documents_lang) == "en":
            return Index.build(documents, Analyzer())
        rules = open_run(self.run).lexicon.source
        stem = is_worth_stemming(self.run) and run_affixes(self.run, lang)
        return Index.build(documents, Analyzer(lang, stem=stem, rules=rules))

    @cached_property
    def index(self) -> Index:
        return self.index_of(self.documents())

    def topics(self, half: Half, lang: str | None = None) -> dict[str, str]:
        """Odd lines tune, and even ones test. Questions on one passage or article stay together."""
        every = read_topics(self.folder / f"topics.{lang or self.lang}.tsv")
        groups = {topic: topic for topic in every}
        if self.folder.name not in ("nave", "ntrex"):
            groups = {topic: min(self.judgments.relevant(topic)).split("-")[0] for topic in every}
        numbers = {group: n for n, group in enumerate(dict.fromkeys(groups.values()))}
        return {t: text for t, text in every.items() if numbers[groups[t]] % 2 == (half == "test")}

    def map(
        self, searcher: Searcher, topics: Mapping[str, str], translator: QueryTranslator | None
    ) -> float:
        run = searcher.run(searcher.search_all(topics, translator))
        held = set(searcher.index.documents)
        grades = {
            topic: {
                name: grade for name, grade in self.judgments.grades[topic].items() if name in held
            }
            for topic in topics
        }
        return evaluate(run, Judgments({t: each for t, each in grades.items() if each}))[
            "map"
        ].mean()


@cache
def _translator(run: Path, reverse: bool) -> RunQueryTranslator:
    return RunQueryTranslator(run, reverse=reverse)
