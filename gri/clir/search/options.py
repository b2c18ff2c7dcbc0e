"""The keys of `gri clir index` and `search`, which other commands share. Nothing heavy."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    WrapValidator,
    model_validator,
)

from gri.clir.collections import DATASET_PREFIX
from gri.core.options import Options, Verbatim
from gri.text import languages

if TYPE_CHECKING:
    from gri.text.normalizer import Normalizer


def _columns(value: object) -> object:
    """A named run's keys arrive as text."""
    if not isinstance(value, str):
        return value
    names = [name.strip() for name in value.strip("[]").split(",")]
    return [int(name) if name.isdecimal() else name for name in names]


def _feedback(value: object, check: Callable[[object], object]) -> object:
    try:
        return check(value)
    except ValueError:
        raise ValueError("must be true, false or rm3") from None


File = Annotated[Path, AfterValidator(Path.expanduser)]
BaseLanguage = Annotated[languages.LanguageTag, AfterValidator(languages.base_language)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
ColumnChoice = Annotated[
    list[int | str | list[int | str]], Field(min_length=2, max_length=3), BeforeValidator(_columns)
]
Feedback = Annotated[bool | Literal["rm3"], WrapValidator(_feedback)]
Translation = Literal["weighted", "best", "context", "auto"]
ScoreKind = Literal["probabilities", "similarities"]


class Keys(Options):
    model_config = ConfigDict(allow_inf_nan=False)


class EncodingKeys(Keys):
    encoding: str | None = None
    """of the text files, if not UTF-8"""


class DictionaryEncodingKeys(Keys):
    dictionary_encoding: str | None = None
    """of lexicon, terms and synonyms, if it differs from encoding"""


class DatasetKeys(Keys):
    dataset: str | None = None
    """a name of ir_datasets, such as beir/scifact/test, for the files that are not given"""

    # Each key that a data set can fill, and the keys that make it needless.
    _PARTS: ClassVar[dict[str, tuple[str, ...]]] = {
        "docs": ("index",),
        "topics": ("query",),
        "qrels": (),
    }

    @model_validator(mode="before")
    @classmethod
    def _fill_from_dataset(cls, values: dict[str, Any]) -> dict[str, Any]:
        if not (name := values.get("dataset")):
            return values
        return values | {
            key: f"{DATASET_PREFIX}{name}"
            for key, instead in cls._PARTS.items()
            if key in cls.model_fields and not any(map(values.get, (key, *instead)))
        }


class Indexing(DatasetKeys, DictionaryEncodingKeys, EncodingKeys):
    docs: File | None = None
    """a table (id, text), JSON Lines, or TREC, CLEF or NTCIR files; may be a folder"""
    lang: BaseLanguage = "en"
    """the documents' language; with a run as the lexicon, by default the run's"""
    letters: Verbatim | None = None
    """signs that are letters in their orthography, as in "':+"; by default a run's"""
    spelling: File | None = None
    """a file of spellings that count as one in them"""
    keep_case: bool = False
    """a capital is another letter in them"""
    tokens: Literal["auto", "words", "bigram", "longest", "sudachi"] = "auto"
    """words, bigram, longest or sudachi; auto: longest with terms, bigram for ja, zh, ko, th"""
    stem: bool | None = None
    """Snowball stemming; by default, wherever the language has a stemmer"""
    morphology: File | None = None
    """a run that knows the documents' language, whose affixes stem them in Snowball's place"""
    terms: File | None = None
    """EDICT or a word list, for the paper's longest match with compounds"""
    id_field: str | None = None
    """the documents' column or key that is the id, if it has no usual name"""
    text_fields: list[str] | None = None
    """those to index, as in [title,segment]; by default all that hold words"""

    _run_rules: "Normalizer | None" = PrivateAttr(None)  # those of a run, for the documents

    @model_validator(mode="after")
    def _one_stemmer(self) -> Self:
        if self.morphology and self.stem is False:
            raise ValueError("give morphology= or stem=false, not both")
        return self


class RankingOptions(Keys):
    k1: Annotated[float, Field(ge=0, le=1000)] = 1.2
    """BM25's saturation of term frequency"""
    b: Fraction = 0.75
    """BM25's length normalisation"""
    idf: Literal["lucene", "robertson"] = "lucene"
    """lucene (always positive) or robertson"""
    depth: Count = 1000
    """documents a topic"""
    feedback: Feedback = False
    """pseudo-relevance feedback: true for the paper's, or rm3"""
    feedback_documents: Count = 10
    """top documents that feedback reads"""
    feedback_terms: Count = 30
    """terms that feedback takes from them"""
    feedback_weight: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """the share of the query that rm3 gives to those terms"""
    translation: Translation = "auto"
    """context (the collection helps a `best` run), weighted or best; auto: the first that can be"""
    candidates: Count = 10
    """translations of a word, at most"""


class TopicKeys(Keys):
    topics: File | None = None
    """a table (id, text), JSON Lines, or TREC, CLEF, NTCIR or NeuCLIR topics"""
    field: Literal["title", "desc"] = "title"
    """title or desc"""
    topics_encoding: str | None = None
    """of the topics, if it differs from encoding"""


class TranslatingKeys(Keys):
    lexicon: File | tuple[File, ...] | None = None
    """translates the topics: a run, its lexicon.tsv, EDICT, or a dictionary or [list] of them"""
    source_lang: BaseLanguage | None = None
    """the topics' language; words that the lexicon lacks are then looked up by stem"""
    source_letters: Verbatim | None = None
    """as letters, for the topics; by default those that the lexicon's headwords use"""
    source_spelling: File | None = None
    """as spelling, for the topics and the lexicon's headwords"""
    source_keep_case: bool = False
    """as keep_case, for those"""
    dictionary_columns: ColumnChoice | None = None
    """the lexicon's source, target and probability: [2,1] or [word,meaning]"""
    lexicon_scores: ScoreKind | None = None
    """probabilities or similarities; by default as the lexicon or its run says, else by range"""

    @property
    def source_rules(self) -> "Normalizer | None":
        """If any key asks for its own."""
        from gri.formats.spelling import spelling_rules

        asked = self.source_letters, self.source_spelling, self.source_keep_case
        return spelling_rules(None, *asked) if asked != (None, None, False) else None


class SearchingKeys(RankingOptions, TranslatingKeys, TopicKeys, Indexing):
    index: File | None = None
    """a saved index, in place of docs"""

    @model_validator(mode="after")
    def _one_collection(self) -> Self:
        needs_texts = getattr(self, "query", None) or getattr(self, "dense", None)
        if self.docs and self.index and not needs_texts:
            raise ValueError("give docs= or index=, not both")
        return self


class IndexOptions(Indexing):
    """usage: gri clir index docs=docs.tsv lang=en out=docs.npz

    Build an index that `search` and `study` reopen with index=.
    """

    docs: File
    """a table (id, text), JSON Lines, or TREC, CLEF or NTCIR files; may be a folder"""
    out: File
    """the index file"""


class SearchOptions(SearchingKeys):
    """usage: gri clir search docs=docs.tsv topics=topics.tsv lang=en [lexicon=RUN] out=FILE
           gri clir search docs=docs.tsv lang=en [lexicon=RUN] query="..."

    Rank the documents for each topic with BM25, and write a TREC run. For one query, print its
    translation and the top 10 hits (or depth=) with their text, which comes from docs=.
    """

    query: Verbatim | None = None
    """one query, in place of topics"""
    gloss: bool | None = None
    """show its hits word by word in its own language; by default, for a run's source documents"""
    dense: str | None = None
    """a sentence-transformers model, by its hub name or folder, to fuse with BM25"""
    dense_revision: str | None = None
    """its commit on the hub"""
    dense_weight: Fraction = 0.4
    """its share of the say; 1 ranks by it alone"""
    tag: Annotated[str, Field(pattern=r"^\S+$")] = "gri"
    """the run's name, in its last column"""
    out: File | None = None
    """the run file (default: standard output)"""

    @model_validator(mode="after")
    def _topics_or_query(self) -> Self:
        if bool(self.topics) == bool(self.query):
            raise ValueError(
                "give topics= or query=, not both"
                if self.query
                else "topics= is required, or query="
            )
        return self

    @model_validator(mode="after")
    def _gloss_has_a_run(self) -> Self:
        is_run = isinstance(self.lexicon, Path) and self.lexicon.is_dir()
        if self.gloss and not (self.query and self.docs and is_run):
            raise ValueError("gloss=true needs query=, docs=, and a run's folder as lexicon=")
        return self

    @model_validator(mode="after")
    def _dense_has_texts(self) -> Self:
        if self.dense and not self.docs:
            raise ValueError("dense= needs docs=, since an index holds no text")
        if self.dense_revision and not self.dense:
            raise ValueError("dense_revision= needs dense=")
        return self
