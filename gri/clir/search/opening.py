"""From a command's keys to the index that they name."""

import logging
from itertools import islice
from pathlib import Path

from gri.clir.collections.texts import read_documents
from gri.clir.options import Indexing
from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.clir.search.segmentation import UNSPACED, read_terms
from gri.core.console import stderr
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_SAMPLE_TERMS = 1000


def open_index(options: Indexing, saved: Path | None = None) -> Index:
    """The saved index if there is one, else a new one of `docs`."""
    if saved:
        index = Index.load(saved)
        made = index.analyzer
        for key, value in {"lang": made.lang, "tokens": made.tokens, "stem": made.stems}.items():
            if key in options.model_fields_set and getattr(options, key) not in (
                value,
                "auto",
                None,
            ):
                raise InputError(f"it was made with {key}={str(value).lower()}", saved)
        return index
    if not options.docs:
        raise InputError("docs= or index= is required")
    encoding = options.dictionary_encoding or options.encoding
    terms = read_terms(options.terms, encoding) if options.terms else ()
    analyzer = Analyzer(options.lang, options.tokens, options.stem, terms)
    with stderr.status("Indexing"):
        index = Index.build(read_documents(options.docs, options.encoding), analyzer)
    log.info("Indexed %s documents, %s terms", f"{len(index):,}", f"{len(index.terms):,}")
    sample = list(islice(index.terms, _SAMPLE_TERMS))
    if analyzer.tokens == "words" and 2 * sum(map(bool, map(UNSPACED.match, sample))) > len(sample):
        log.warning("These documents have no spaces between words: set lang=, as in lang=ja")
    return index
