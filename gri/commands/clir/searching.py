"""`gri clir index` and `search`. Each imports what it needs, so that help is instant."""

import logging
import sys
from typing import TYPE_CHECKING

from gri.clir.search.options import IndexOptions, SearchOptions
from gri.core.files import refuse_pipe
from gri.core.overwriting import OwnFile

if TYPE_CHECKING:
    from gri.induction.retrieval import Translator

log = logging.getLogger(__name__)

QUERY = "query"  # the topic id of query=
_SHOWN_HITS = 10


def index(options: IndexOptions) -> None:
    """index documents once, for many searches"""
    from gri.clir.search.opening import open_index

    out = OwnFile(options.out, "clir index")
    out.check()
    built = open_index(options)
    with out.writing() as draft:
        built.save(draft)


def search(options: SearchOptions) -> None:
    """rank documents with BM25, translating the topics through a lexicon"""
    from gri.clir.collections.topics import read_topics
    from gri.clir.collections.trec import format_run
    from gri.clir.forecast.advice import advice
    from gri.clir.models import Source
    from gri.clir.search.dense.fusion import Fusion
    from gri.clir.search.dense.retriever import DenseRetriever
    from gri.clir.search.opening import (
        completed_by_run,
        documents_normalizer,
        open_documents,
        open_index,
        wanted_topics,
    )
    from gri.clir.search.searcher import Searcher
    from gri.clir.search.snippets import format_hits

    if out := options.out and OwnFile(options.out, "clir search"):
        out.check()
    options = completed_by_run(options, options.index, options.lexicon, options.source_lang)
    into = documents_normalizer(options, options.index)
    source = Source.of(options, into)
    wanted = wanted_topics(source.lang, bool(options.lexicon), into)
    encoding = options.topics_encoding or options.encoding
    topics = {QUERY: options.query or ""}
    if options.topics:
        topics = read_topics(options.topics, options.field, encoding, wanted)
    if options.docs and (options.query or options.dense):
        refuse_pipe(options.docs)  # it is read again for the texts
    if options.query and "depth" not in options.model_fields_set:
        options = options.model_copy(update={"depth": _SHOWN_HITS})
    translator = source.translator(into)
    retriever = options.dense and DenseRetriever(options.dense, options.dense_revision)
    searcher, fusion = Searcher(open_index(options, options.index), options), None
    if retriever:
        fusion = Fusion(retriever, searcher.index, open_documents(options), options.dense_weight)
    searches = searcher.search_all(topics, translator, fusion)
    run = format_run(searcher.run(searches), options.tag)
    if out:
        out.write_text(run)
    if options.query:
        forecast = None if fusion else advice(searcher, options.query, searches[QUERY], translator)
        documents, glossing = open_documents(options), _glossing(options, source.reverse)
        sys.stdout.write(
            format_hits(searches[QUERY], searcher.index, documents, glossing, forecast)
        )
    elif not options.out:
        sys.stdout.write(run)


def _glossing(options: SearchOptions, is_reverse: bool) -> "Translator | None":
    """From the documents' language to the query's. A run's reverse takes long to fit at first."""
    from gri.clir.search.run_lexicon import is_run, open_run

    if not options.docs:
        log.info("An index holds no text; add docs= to see that of the hits")
    is_wanted = is_reverse if options.gloss is None else options.gloss
    if not (is_wanted and options.docs and is_run(options.lexicon)):
        return None
    run = open_run(options.lexicon)
    return run.translator if is_reverse else run.reverse_translator
