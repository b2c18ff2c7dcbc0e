"""Predicting a new query's average precision, with no reference translation and no judgments."""

import logging
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from gri.clir.forecast.predictors import DESCRIPTIONS, most_doubtful, predictors, query_words
from gri.clir.intervals import LEVEL
from gri.clir.models import Models, Source
from gri.clir.search.index import Index
from gri.clir.search.searcher import Searcher
from gri.clir.search.translation import Word
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_NO_WORD = Word("", [("", 1.0)], known=False, confidence=0.0)


class Predictor:
    """A study's reference-free model, with the index and the lexicon that it needs."""

    def __init__(
        self,
        model: str | Path,
        run: str | None = None,
        index: Path | None = None,
        lexicon: Path | None = None,
        source_lang: str | None = None,
        encoding: str | None = None,
        columns: list[int | str] | None = None,
        scores: str | None = None,
    ) -> None:
        fitted = Models.load(Path(model)).reference_free
        if not fitted:
            cause = "it has no reference-free model, which `gri clir study` fits; give x= and v="
            raise InputError(cause, model)
        if fitted.model.terms.keys() != DESCRIPTIONS.keys():
            raise InputError("its predictors are those of another version of gri", model)
        if run not in fitted.runs and (run or (len(fitted.runs) > 1 and not lexicon)):
            raise InputError(f"give lexicon=, or run= as one of {', '.join(fitted.runs)}", model)
        source = fitted.runs[run or next(iter(fitted.runs))]
        if run or len(fitted.runs) == 1:
            source_lang = source_lang or source.lang
        folder = Path(model).parent
        if lexicon:
            source = Source(lexicon=Path(lexicon).absolute(), lang=source_lang, encoding=encoding)
        elif source.lexicon and not (moved := folder / source.lexicon).exists():
            raise InputError("the study's lexicon has moved; name it with lexicon=", moved)
        given = {"lang": source_lang, "columns": columns, "scores": scores}
        self.source = source.model_copy(update={k: v for k, v in given.items() if v})
        self._model = fitted.model
        self._searcher = Searcher(Index.load(index or folder / fitted.index), fitted.ranking)
        self.normalizer = self._searcher.index.analyzer.normalizer
        if self.normalizer.version != fitted.normalization:
            versions = fitted.normalization, self.normalizer.version
            log.warning("The model was fitted with normalization=%d; the index has %d", *versions)
        self._translator = self.source.translator(self.normalizer, folder)

    def predict(self, queries: Mapping[str, str], level: float = LEVEL) -> pd.DataFrame:
        """A row for each query. One that finds nothing scores 0 for certain."""
        searches = self._searcher.search_all(queries, self._translator)
        inputs = [predictors(self._searcher, queries[t], found) for t, found in searches.items()]
        interval = self._model.predict(pd.DataFrame(inputs), level)
        table = pd.DataFrame(interval._asdict(), pd.Index(list(queries), name="topic"))
        table.loc[[not len(search.hits.scores) for search in searches.values()]] = 0.0
        for topic, search in searches.items():
            words = query_words(self._searcher, queries[topic], search) or [_NO_WORD]
            doubtful = most_doubtful(words)
            table.loc[topic, "doubtful_word"] = doubtful.source
            table.loc[topic, "its_translation"] = doubtful.best
            table.loc[topic, "its_confidence"] = doubtful.confidence
            table.loc[topic, "translation"] = " ".join(word.best for word in words)
        return table


def predict_from_quality(model: Path, x: float, v: float, level: float = LEVEL) -> pd.DataFrame:
    """What each of the paper's models expects of a translation of quality x."""
    if not (paper := Models.load(model).paper):
        raise InputError("it has none of the paper's models", model)
    rows = [tuple(fitted.predict(x, v, level)) for fitted in paper.values()]
    return pd.DataFrame(rows, pd.Index(list(paper), name="model"), ["expected", "low", "high"])
