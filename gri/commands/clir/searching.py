"""`gri clir index` and `search`. Each imports what it needs, so that help is instant."""

import logging
import sys

from gri.clir.search.options import IndexOptions, SearchOptions
from gri.commands.clir.outputs import check_output
from gri.core.files import refuse_pipe, write_text

log = logging.getLogger(__name__)

QUERY = "query"  # the topic id of query=
_SHOWN_HITS = 10


def index(options: IndexOptions) -> None:
    """index documents once, for many searches"""
    from gri.clir.search.opening import open_index

    check_output(options.out, options)
    open_index(options).save(options.out)


def search(options: SearchOptions) -> None:
    """rank documents with BM25, translating the topics through a lexicon"""
    from gri.clir.collections.topics import read_topics
    from gri.clir.collections.trec import format_run
    from gri.clir.models import Source
    from gri.clir.search.dense.fusion import Fusion
    from gri.clir.search.dense.retriever import DenseRetriever
    from gri.clir.search.opening import (
        documents_normalizer,
        open_documents,
        open_index,
        wanted_topics,
        with_default_morphology,
    )
    from gri.clir.search.searcher import Searcher
    from gri.clir.search.snippets import format_hits

    if options.out:
        check_output(options.out, options)
    into = documents_normalizer(options, options.index)
    wanted = wanted_topics(options.source_lang, bool(options.lexicon), into)
    encoding = options.topics_encoding or options.encoding
    topics = {QUERY: options.query or ""}
    if options.topics:
        topics = read_topics(options.topics, options.field, encoding, wanted)
    if options.docs and (options.query or options.dense):
        refuse_pipe(options.docs)  # it is read again for the texts
    options = with_default_morphology(options)
    if options.query and "depth" not in options.model_fields_set:
        options = options.model_copy(update={"depth": _SHOWN_HITS})
    translator = Source.of(options).translator(into)
    retriever = options.dense and DenseRetriever(options.dense, options.dense_revision)
    searcher, fusion = Searcher(open_index(options, options.index), options), None
    if retriever:
        fusion = Fusion(retriever, searcher.index, open_documents(options), options.dense_weight)
    searches = searcher.search_all(topics, translator, fusion)
    run = format_run(searcher.run(searches), options.tag)
    if options.out:
        write_text(options.out, run)
    if options.query:
        if not options.docs:
            log.info("An index holds no text; add docs= to see that of the hits")
        sys.stdout.write(format_hits(searches[QUERY], searcher.index, open_documents(options)))
    elif not options.out:
        sys.stdout.write(run)
