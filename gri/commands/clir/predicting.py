"""`gri clir predict`. It imports what it needs, so that help is instant."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gri.clir.options import PredictOptions
from gri.commands.clir.searching import QUERY

if TYPE_CHECKING:
    import pandas as pd

    from gri.clir.models import Source
    from gri.text.normalizer import Normalizer


def predict(options: PredictOptions) -> None:
    """a new query's chance of a hit, its expected average precision and its most doubtful word"""
    from gri.formats.spreadsheets import guarded

    table = _with_model(options.model, options) if options.model else _without_model(options)
    sys.stdout.write(
        guarded(table.reset_index()).to_csv(
            index=False, sep="\t", float_format="%.4f", lineterminator="\n"
        )
    )


def _with_model(model: Path, options: PredictOptions) -> "pd.DataFrame":
    from gri.clir.prediction import Predictor, predict_from_quality

    model = model / "models.json" if model.is_dir() else model
    if options.x is not None and options.v is not None:
        return predict_from_quality(model, options.x, options.v, options.level)
    predictor = Predictor(
        model,
        options.run,
        options.index,
        options.lexicon,
        options.source_lang,
        options.dictionary_encoding or options.encoding,
        options.dictionary_columns,
        options.lexicon_scores,
        options.source_rules,
    )
    queries = _queries(options, predictor.source, predictor.normalizer)
    return predictor.predict(queries, options.level)


def _without_model(options: PredictOptions) -> "pd.DataFrame":
    from gri.clir.models import Source
    from gri.clir.prediction import predict_hits
    from gri.clir.search.opening import completed_by_run, documents_normalizer, open_index
    from gri.clir.search.searcher import Searcher

    options = completed_by_run(options, options.index, options.lexicon, options.source_lang)
    into = documents_normalizer(options, options.index)
    source = Source.of(options, into)
    queries = _queries(options, source, into)
    translator = source.translator(into)
    return predict_hits(Searcher(open_index(options, options.index), options), queries, translator)


def _queries(options: PredictOptions, source: "Source", into: "Normalizer") -> dict[str, str]:
    from gri.clir.collections.topics import read_topics
    from gri.clir.search.opening import wanted_topics

    if not options.topics:
        return {QUERY: options.query or ""}
    wanted = wanted_topics(source.lang, bool(source.lexicon), into)
    encoding = options.topics_encoding or options.encoding
    return read_topics(options.topics, options.field, encoding, wanted)
