"""Predicting how well a new query will do, with no reference translation and no judgments."""

import logging
import math
from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from gri.clir.forecast.back_translation import BackTranslator, back_translator
from gri.clir.forecast.chance import FEWEST_DOCUMENTS, ChanceModel, fitted_for
from gri.clir.forecast.predictors import DESCRIPTIONS, most_doubtful, predictors, query_words
from gri.clir.intervals import LEVEL
from gri.clir.models import Models, Source
from gri.clir.search.index import Index
from gri.clir.search.run_lexicon import Lexicons, lexicon_checksum
from gri.clir.search.searcher import Searcher
from gri.clir.search.translation import QueryTranslator, Word
from gri.core.errors import InputError
from gri.core.files import Files, each_file
from gri.formats.headings import ColumnsOfEach
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

_NO_WORD = Word("", [("", 1.0)], known=False, confidence=0.0)


class Predictor:
    """A study's reference-free model, with the index and the lexicon that it needs."""

    def __init__(
        self,
        model: str | Path,
        run: str | None = None,
        index: Path | None = None,
        lexicon: Lexicons | None = None,
        source_lang: str | None = None,
        encoding: str | None = None,
        columns: ColumnsOfEach | None = None,
        scores: str | None = None,
        rules: Normalizer | None = None,
    ) -> None:
        fitted = Models.load(Path(model)).reference_free
        if not fitted:
            cause = "it has no reference-free model, which `gri clir study` fits; give x= and v="
            raise InputError(cause, model)
        if {*fitted.model.terms, *(fitted.chance.weights if fitted.chance else ())} - {
            *DESCRIPTIONS
        }:
            raise InputError("its predictors are those of another version of gri", model)
        if run not in fitted.runs and (run or (len(fitted.runs) > 1 and not lexicon)):
            raise InputError(f"give lexicon=, or run= as one of {', '.join(fitted.runs)}", model)
        source = fitted.runs[run or next(iter(fitted.runs))]
        folder = Path(model).parent
        self._model = fitted.model
        self._searcher = Searcher(Index.load(index or folder / fitted.index), fitted.ranking)
        self.normalizer = self._searcher.index.analyzer.normalizer
        if self.normalizer.version != fitted.normalization:
            cause = f"it was fitted with normalization={fitted.normalization}"
            raise InputError(f"{cause}, and the index has {self.normalizer.version}", model)
        if lexicon:
            lang = source_lang or (source.lang if run or len(fitted.runs) == 1 else None)
            source = Source(lexicon=_absolute(lexicon), lang=lang, encoding=encoding)
            source = source.towards(self.normalizer)
        elif source.lexicon:
            _require_unchanged(source.under(folder), source.checksum)
        given = {"lang": source_lang, "columns": columns, "scores": scores, "rules": rules}
        self.source = source.model_copy(update={k: v for k, v in given.items() if v})
        self._translator = self.source.translator(self.normalizer, folder)
        self._back = back_translator(self._translator)
        self._chance = fitted.chance or fitted_for(self._searcher, self._translator)

    def predict(self, queries: Mapping[str, str], level: float = LEVEL) -> pd.DataFrame:
        """A row for each query. One that finds nothing scores 0 for certain."""
        names = {*self._model.terms, *(self._chance.weights if self._chance else ())}
        inputs, doubts = _examine(self._searcher, queries, self._translator, self._back, names)
        table = pd.DataFrame(self._model.predict(inputs, level)._asdict(), inputs.index)
        table = table.mul(inputs["has_hits"], axis=0).join(doubts)
        return table.assign(hit_chance=_chances(self._chance, inputs))


def _require_unchanged(lexicon: Lexicons, checksum: str | None) -> None:
    for path in each_file(lexicon):
        if not path.exists():
            raise InputError("the study's lexicon has moved; name it with lexicon=", path)
    if checksum and checksum != lexicon_checksum(lexicon):
        cause = "this lexicon has changed since the model was fitted to it; run the study again"
        raise InputError(cause, each_file(lexicon)[0])


def predict_hits(
    searcher: Searcher, queries: Mapping[str, str], translator: QueryTranslator | None = None
) -> pd.DataFrame:
    """Each query's chance of a relevant document in the top 10. It needs no study."""
    model, back = fitted_for(searcher, translator), back_translator(translator)
    inputs, doubts = _examine(searcher, queries, translator, back, model.weights if model else ())
    doubts.insert(0, "hit_chance", _chances(model, inputs))
    return doubts


def _chances(model: ChanceModel | None, inputs: pd.DataFrame) -> pd.Series:
    if not model:
        log.warning(
            "hit_chance is left empty, as it was fitted to searches of words, without feedback, in "
            "%d documents or more. `gri clir study` fits it to your own",
            FEWEST_DOCUMENTS,
        )
    chances = pd.Series(model.predict(inputs) if model else math.nan, inputs.index)
    return chances.where(inputs["has_hits"], 0)


def _examine(
    searcher: Searcher,
    queries: Mapping[str, str],
    translator: QueryTranslator | None,
    back: BackTranslator | None,
    names: Collection[str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By query: the predictors, and what the searcher is told of the translation."""
    inputs, doubts = [], []
    for topic, search in searcher.search_all(queries, translator).items():
        has_hits = len(search.hits.scores) > 0
        values = predictors(searcher, queries[topic], search, back, names)
        inputs.append(values | {"has_hits": has_hits})
        words = query_words(searcher, queries[topic], search) or [_NO_WORD]
        doubtful, trips = most_doubtful(words), back.round_trips(words) if back else []
        doubts.append(
            {
                "doubtful_word": doubtful.source,
                "its_translation": doubtful.best,
                "its_confidence": doubtful.confidence,
                "translation": " ".join(word.best for word in words),
                "back_translation": " ".join(trip.word or "?" for trip in trips),
            }
        )
    topics = pd.Index(list(queries), name="topic")
    return pd.DataFrame(inputs, topics), pd.DataFrame(doubts, topics)


def predict_from_quality(model: Path, x: float, v: float, level: float = LEVEL) -> pd.DataFrame:
    """What each of the paper's models expects of a translation of quality x."""
    if not (paper := Models.load(model).paper):
        raise InputError("it has none of the paper's models", model)
    rows = [tuple(fitted.predict(x, v, level)) for fitted in paper.values()]
    return pd.DataFrame(rows, pd.Index(list(paper), name="model"), ["expected", "low", "high"])


def _absolute(paths: Files) -> Lexicons:
    first, *others = (path.absolute() for path in each_file(paths))
    return (first, *others) if others else first
