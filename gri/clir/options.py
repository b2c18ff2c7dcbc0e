"""The keys of the commands that score, fit and predict. Nothing heavy, so that help is instant."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gri.clir.search.options import (
    BaseLanguage,
    ColumnChoice,
    Count,
    DatasetKeys,
    EncodingKeys,
    File,
    Fraction,
    Indexing,
    Keys,
    RankingOptions,
    ScoreKind,
    SearchingKeys,
    TopicKeys,
    TranslatingKeys,
)
from gri.core.options import Verbatim

MONOLINGUAL, TRANSLATED, UNTRANSLATED = "monolingual", "translated", "untranslated"  # run names
_ENCODINGS = {"encoding", "dictionary_encoding"}


class _Relevance(Keys):
    relevance: Literal["rigid", "relaxed"] | None = None
    """letter grades: rigid (S, A) or relaxed (S, A, B); by default as the file marks them"""
    min_grade: Count | None = None
    """the lowest numeric grade that is relevant (default 1)"""


class _RunFiles(Keys):
    run: File
    """a TREC or MS MARCO run, from any engine"""
    qrels: File
    """judgments: topic, 0, document, grade; or columns under a header"""


class EvalOptions(DatasetKeys, EncodingKeys, _Relevance, _RunFiles):
    """usage: gri clir eval run=mono.run qrels=qrels.txt

    Score a run as `trec_eval -c -q` does: measure, topic or all, value.
    """

    per_topic: bool = True
    """each topic's rows, before the means"""
    measures: Literal["official", "all"] = "official"
    """official, or all: also recall, nDCG, success, infAP and the set measures"""


class FitOptions(EncodingKeys):
    """usage: gri clir fit table=observations.csv out=fit

    Fit models I(s), I(i), II(s) and II(i); write models.json and report.html.
    """

    table: File
    """columns topic, run, u, v, x_simple and x_idf"""
    out: File = Path("runs/clir-fit")
    """the folder to write"""


class _Model(Keys):
    model: File | None = None
    """models.json, from study or fit; without one, give docs= or index="""
    query: Verbatim | None = None
    """one query, in place of topics"""


class PredictOptions(RankingOptions, Indexing, TranslatingKeys, TopicKeys, _Model):
    """usage: gri clir predict docs=docs.tsv lang=en lexicon=RUN query="..."
           gri clir predict model=study/models.json query="..."
           gri clir predict model=fit/models.json x=0.75 v=0.3

    The chance that a relevant document is in the top 10, and the query's most doubtful word. This
    needs no judgments. A study's model also gives the expected average precision, with an
    interval. With x and v, the paper's models answer.
    """

    run: str | None = None
    """which of the study's runs lends its lexicon, if it had several"""
    index: File | None = None
    """a saved index (default: the study's)"""
    x: Fraction | None = None
    """translation quality, for the paper's models"""
    v: Fraction | None = None
    """monolingual average precision, for the paper's models"""
    level: Annotated[float, Field(ge=0.5, le=0.99)] = 0.9
    """the share of queries that the interval should cover"""

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        numbers = (self.x is not None) + (self.v is not None)
        if numbers == 1 or bool(numbers) + bool(self.query) + bool(self.topics) != 1:
            raise ValueError("give query=, or topics=, or both x= and v=")
        for key in sorted(self.model_fields_set - {"model", "x", "v", "level"}) if numbers else ():
            raise ValueError(f"x= and v= need no search: leave out {key}=")
        return self

    @model_validator(mode="after")
    def _model_or_collection(self) -> Self:
        if self.model:
            searching = Indexing.model_fields | RankingOptions.model_fields
            for key in sorted(self.model_fields_set.intersection(searching) - _ENCODINGS):
                raise ValueError(f"a model keeps its study's search: leave out {key}= or model=")
            return self
        for key in sorted(self.model_fields_set & {"x", "v", "run", "level"}):
            raise ValueError(f"{key}= needs model=")
        if bool(self.docs) == bool(self.index):
            raise ValueError("give model=, or one of docs= and index=")
        return self


class RunOptions(Keys):
    """One cross-language run of a study."""

    topics: File
    lexicon: File | tuple[File, ...] | None = None
    lang: BaseLanguage | None = None
    run: File | None = None
    encoding: str | None = None
    columns: ColumnChoice | None = None
    scores: ScoreKind | None = None
    baseline: bool = False


class StudyOptions(_Relevance, SearchingKeys):
    """usage: gri clir study docs=en.tsv topics=topics.en.tsv qrels=qrels.txt lang=en \\
               source_topics=topics.uk.tsv lexicon=runs/uk/lexicon.tsv out=runs/study

    Search, score the translations, evaluate, fit and report. `topics` are in the documents'
    language. With no collection, run a small generated demo.
    """

    qrels: File | None = None
    """judgments: topic, 0, document, grade; or columns under a header"""
    source_topics: File | None = None
    """the same topics in the searcher's language or, with no lexicon, already translated"""
    runs: dict[Annotated[str, Field(pattern=r"^[^\W_][\w+-]{0,59}$")], RunOptions] = Field({})
    """runs.NAME.topics=, with .lexicon, .lang, .encoding, .columns, .scores, .run or .baseline"""
    monolingual_run: File | None = None
    """another engine's run of topics"""
    titles: Literal["auto", "lists", "sentences"] = "auto"
    """lists (of terms, between commas) or sentences; auto: lists if nearly all have commas"""
    word_scores: Literal["paper", "effect"] = "paper"
    """x by the paper's rules, or by effect: how alike a word and its translation score documents"""
    synonyms: File | None = None
    """Sudachi's synonyms.txt, or one comma-separated group a line"""
    sheet: File | None = None
    """a filled-in assessment.csv, whose scores win over the automatic ones; by default out's own"""
    sheet_encoding: str | None = None
    """of the sheet, if not UTF-8"""
    out: File = Path("runs/clir-study")
    """the folder to write"""

    def names_collection(self) -> bool:
        files = self.docs, self.index, self.topics, self.qrels, self.source_topics, self.lexicon
        return any(files) or bool(self.runs or self.monolingual_run)

    @model_validator(mode="after")
    def _own_names(self) -> Self:
        names = [MONOLINGUAL, *([TRANSLATED, UNTRANSLATED] if self.source_topics else [])]
        for name in self.runs:
            if name.lower() in names:  # some file systems ignore case
                raise ValueError(f"another run is already named {name}")
            names.append(name.lower())
        return self

    @model_validator(mode="before")
    @classmethod
    def _nest_runs(cls, values: dict[str, Any]) -> dict[str, Any]:
        """From Python too, a run's keys may be given as they are typed."""
        nested = dict(values)
        for key in values:
            if dotted := re.fullmatch(r"runs\.(.+)\.(\w+)", key):
                nested.setdefault("runs", {}).setdefault(dotted[1], {})[dotted[2]] = nested.pop(key)
        return nested
