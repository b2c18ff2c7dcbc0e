"""Everything that a study reads but the documents, checked before the long work starts."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from gri.clir.collections.ids import match_topics, some
from gri.clir.collections.judgments import Judgments, read_qrels
from gri.clir.collections.topics import read_topic_fields, read_topics
from gri.clir.collections.trec import TrecRun, read_run
from gri.clir.evaluation import check_topics, respell_documents
from gri.clir.kishida.synonyms import Synonyms
from gri.clir.models import Source
from gri.clir.options import MONOLINGUAL, TRANSLATED, UNTRANSLATED, RunOptions, StudyOptions
from gri.clir.search.index import Index
from gri.clir.search.opening import documents_normalizer, wanted_topics
from gri.clir.search.run_lexicon import lexicon_checksum
from gri.clir.search.translation import QueryTranslator
from gri.core.errors import InputError
from gri.core.files import each_file
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunQueries:
    """One run's input."""

    topics: dict[str, dict[str, str]]  # field -> topic -> text
    source: Source
    translator: QueryTranslator | None
    run: TrecRun | None  # another engine's
    baseline: bool


@dataclass(frozen=True)
class Materials:
    judgments: Judgments
    runs: dict[str, RunQueries]  # the monolingual one first
    synonyms: Synonyms | None

    def check_documents(self, index: Index) -> None:
        relevant = {name for t in self.judgments.grades for name in self.judgments.relevant(t)}
        if spelt := respell_documents(index.documents, self.judgments):
            example = " is read as ".join(next(iter(spelt.items())))
            log.warning("The documents are matched to the judged by number: %s", example)
        absent = sorted(relevant.difference(index.documents, spelt.values()))
        if len(absent) == len(relevant):
            examples = f"({some(absent, 3)}) is in the collection ({some(index.documents[:3])})"
            raise InputError(f"none of the relevant documents of qrels= {examples}")
        if absent:
            log.warning("Relevant documents that the collection lacks: %s", some(absent))


def read_materials(options: StudyOptions) -> Materials:
    if not (options.topics and options.qrels):
        raise InputError(f"{'qrels' if options.topics else 'topics'}= is required")
    runs = _runs(options, options.topics)
    judgments = read_qrels(options.qrels, options.relevance, options.min_grade, options.encoding)
    into = documents_normalizer(options, options.index)
    encoding, wanted = options.topics_encoding or options.encoding, wanted_topics(None, False, into)
    titles = read_topics(options.topics, options.field, encoding, wanted)
    grades = match_topics(judgments.grades, titles)
    usable = [t for t, text in titles.items() if t in grades and any(map(str.isalnum, text))]
    if not usable:
        cause = f"none of its topics ({some(titles, 3)}) is judged ({some(grades, 3)})"
        raise InputError(cause, options.topics)
    if left_out := [topic for topic in titles | grades if topic not in usable]:
        log.warning("Topics that lack a text or judgments are left out: %s", some(left_out))
    judgments = Judgments({t: grades[t] for t in usable}, judgments.min_grade, judgments.lettered)
    encoding = options.dictionary_encoding or options.encoding
    return Materials(
        judgments,
        {name: _queries(run, options, judgments, into) for name, run in runs.items()},
        Synonyms.read(options.synonyms, encoding, into) if options.synonyms else None,
    )


def _runs(options: StudyOptions, topics: Path) -> dict[str, RunOptions]:
    runs = {MONOLINGUAL: RunOptions(topics=topics, run=options.monolingual_run), **options.runs}
    if source := options.source_topics:
        runs[TRANSLATED] = RunOptions(
            topics=source,
            lexicon=options.lexicon,
            lang=options.source_lang,
        )
        if options.lexicon:
            runs[UNTRANSLATED] = RunOptions(topics=source, lang=options.source_lang, baseline=True)
    elif options.lexicon or options.source_lang:
        raise InputError("lexicon= and source_lang= need source_topics=, the topics to translate")
    if all(run.baseline for name, run in runs.items() if name != MONOLINGUAL):
        raise InputError("source_topics= or runs.NAME.topics= is required")
    return runs


def _queries(
    run: RunOptions, options: StudyOptions, judgments: Judgments, into: Normalizer
) -> RunQueries:
    topics_encoding = run.encoding or options.topics_encoding or options.encoding
    source = Source(
        lexicon=run.lexicon,
        lang=run.lang,
        encoding=options.dictionary_encoding or options.encoding,
        columns=run.columns or options.dictionary_columns,
        scores=run.scores or options.lexicon_scores,
        rules=options.source_rules,
        checksum=lexicon_checksum(run.lexicon) if run.lexicon else None,
    ).towards(into)
    wanted = wanted_topics(source.lang, bool(run.lexicon) or run.baseline, into)
    fields = read_topic_fields(run.topics, topics_encoding, wanted)
    if options.field not in fields:
        raise InputError(f"no topic has a {options.field}", run.topics)
    topics = {name: _aligned(texts, judgments.grades, run.topics) for name, texts in fields.items()}
    translator = source.translator(into)
    out, paths = options.out.resolve(), [path.resolve() for path in each_file(run.lexicon or ())]
    paths = [
        p.relative_to(out) if p.is_relative_to(out) else p for p in paths
    ]  # so that it can move
    source = source.model_copy(
        update={"lexicon": paths[0] if len(paths) == 1 else (*paths,) or None}
    )
    given = read_run(run.run, options.encoding)[0] if run.run else None
    if given is not None:
        check_topics(given, judgments, str(run.run))
    return RunQueries(topics, source, translator, given, run.baseline)


def _aligned(texts: dict[str, str], topics: Collection[str], path: Path) -> dict[str, str]:
    """The texts of the study's topics. One that is missing is empty, and so scores 0."""
    texts = match_topics(texts, topics)
    if not any(topic in texts for topic in topics):
        cause = f"none of its topics ({some(texts, 3)}) is in the study ({some(topics, 3)})"
        raise InputError(cause, path)
    return {topic: texts.get(topic, "") for topic in topics}
