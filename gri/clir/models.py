"""`models.json`: the fitted models, and the search that they were fitted to."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gri.clir.forecast.chance import ChanceModel, ChanceValidation
from gri.clir.forecast.model import Forecaster, Validation
from gri.clir.kishida.model import PAPER_MODELS, PaperModel
from gri.clir.options import PredictOptions
from gri.clir.search.options import RankingOptions, SearchOptions
from gri.clir.search.run_lexicon import Lexicons, RunQueryTranslator, direction, is_run
from gri.clir.search.translation import QueryTranslator
from gri.core.errors import InputError, newer_format
from gri.core.files import each_file, reading, write_text
from gri.text.normalizer import Normalizer

# Version 1 records no normalisation, and has the first. Version 2 has no chance of a hit.
# From 4 on, a lexicon has a checksum and a direction.
FORMAT_VERSION = 4


class Source(BaseModel):
    """How a run's queries were translated."""

    lexicon: Lexicons | None  # if relative, to the folder of models.json
    lang: str | None
    encoding: str | None
    columns: list[int | str | list[int | str]] | None = None
    scores: str | None = None
    rules: Normalizer | None = None  # of the queries' spelling, if the user gave any
    reverse: bool = False  # from a run's target to its source
    checksum: str | None = None  # of the lexicon, where a model was fitted to it

    @classmethod
    def of(cls, options: SearchOptions | PredictOptions, into: Normalizer) -> Self:
        return cls(
            lexicon=options.lexicon,
            lang=options.source_lang,
            encoding=options.dictionary_encoding or options.encoding,
            columns=options.dictionary_columns,
            scores=options.lexicon_scores,
            rules=options.source_rules,
        ).towards(into)

    def towards(self, into: Normalizer) -> Self:
        """With what a run knows: the queries' language, and which way leads to the documents'."""
        way = direction(self.lexicon, self.lang, into.lang)
        return self.model_copy(update={"lang": way.queries, "reverse": way.reverse})

    def translator(self, into: Normalizer, folder: Path = Path()) -> QueryTranslator | None:
        """`into` is the documents' normaliser."""
        if not self.lexicon:
            return None
        if is_run(lexicon := self.under(folder)):
            if self.rules:
                keys = "source_letters=, source_spelling= and source_keep_case="
                raise InputError(f"a run has its own spelling rules; leave out {keys}", lexicon)
            return RunQueryTranslator(lexicon, self.lang, into.version, self.scores, self.reverse)
        source = replace(self.rules or Normalizer(version=into.version), lang=self.lang)
        return QueryTranslator.read(lexicon, into, source, self.encoding, self.columns, self.scores)

    def under(self, folder: Path) -> Lexicons:
        """The lexicon's path, or its paths."""
        first, *others = (folder / path for path in each_file(self.lexicon or ()))
        return (first, *others) if others else first


class ReferenceFree(BaseModel):
    model: Forecaster
    validation: Validation
    validation_by_run: dict[str, Validation]
    chance: ChanceModel | None = None
    chance_validation: ChanceValidation | None = None
    ranking: RankingOptions
    index: Path
    normalization: int = 1
    runs: dict[str, Source] = Field(min_length=1)


class Models(BaseModel):
    """In the file, the paper's models stand at the top level under their names."""

    model_config = ConfigDict(frozen=True)

    paper: dict[str, PaperModel] = {}
    reference_free: ReferenceFree | None = None

    def save(self, path: Path) -> None:
        values = json.loads(self.model_dump_json())  # NaN becomes null
        stored = {"format_version": FORMAT_VERSION, **values.pop("paper")}
        stored |= values if self.reference_free else {}
        write_text(path, json.dumps(stored, indent=2, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Models":
        with reading(path) as stream:
            text = stream.read()
        try:
            stored = json.loads(text)
            if stored["format_version"] > FORMAT_VERSION:
                raise newer_format(path)
            paper = {name: stored[name] for name in PAPER_MODELS if name in stored}
            return cls(paper=paper, reference_free=stored.get("reference_free"))
        except (ValidationError, ValueError, KeyError, TypeError, RecursionError):
            raise InputError("not a whole models.json of `gri clir study` or `fit`", path) from None
