"""From a command's keys to the documents and the index that they name."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gri.clir.collections import datasets
from gri.clir.collections.documents import read_documents
from gri.clir.collections.topics import Wanted
from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.clir.search.lexicons.runs import run_affixes, run_languages
from gri.clir.search.options import Indexing, SearchOptions
from gri.clir.search.segmentation import UNSPACED, read_terms
from gri.core.console import stderr
from gri.core.errors import InputError
from gri.text.normalizer import Normalizer

if TYPE_CHECKING:
    from gri.clir.options import PredictOptions

log = logging.getLogger(__name__)

Keys = TypeVar("Keys", SearchOptions, "PredictOptions")
_SAMPLE_TERMS = 1000  # enough to see a collection's script


def open_index(options: Indexing, saved: Path | None = None) -> Index:
    """The saved index if there is one, else a new one of `docs`."""
    if saved:
        index = Index.load(saved)
        _check_keys(options, index.analyzer, saved)
        return index
    if not options.docs:
        raise InputError("docs=, dataset= or index= is required")
    normalizer = documents_normalizer(options)
    encoding = options.dictionary_encoding or options.encoding
    terms = read_terms(options.terms, encoding, normalizer) if options.terms else ()
    lang = normalizer.lang or options.lang
    stem = run_affixes(options.morphology, lang) if options.morphology else options.stem
    analyzer = Analyzer(lang, options.tokens, stem, terms, normalizer.version)
    with stderr.status("Indexing"):
        index = Index.build(open_documents(options), analyzer)
    log.info("Indexed %s documents, %s terms", f"{len(index):,}", f"{len(index.terms):,}")
    sample = list(islice(index.terms, _SAMPLE_TERMS))
    if analyzer.tokens == "words" and 2 * sum(map(bool, map(UNSPACED.match, sample))) > len(sample):
        log.warning("These documents have no spaces between words: set lang=, as in lang=ja")
    return index


def with_default_morphology(options: Keys) -> Keys:
    """A run that is the lexicon also stems documents in a language that Snowball lacks."""
    run = options.lexicon
    is_chosen = options.morphology or options.index or options.terms or options.stem is False
    if is_chosen or not (run and run.is_dir()):
        return options
    lang = documents_normalizer(options).lang or options.lang
    analyzer = Analyzer(lang, options.tokens)
    lacks_stemmer = analyzer.tokens == "words" and not analyzer.snowball
    if lacks_stemmer and lang in run_languages(run):
        return options.model_copy(update={"morphology": run})
    return options


def open_documents(options: Indexing) -> Iterator[tuple[str, str]]:
    if not options.docs:
        return iter(())
    return read_documents(options.docs, options.encoding, options.id_field, options.text_fields)


def documents_normalizer(options: Indexing, saved: Path | None = None) -> Normalizer:
    """The one that the index has or will have. A data set states its own language."""
    if saved:
        return Index.normalizer(saved)
    is_open = "lang" not in options.model_fields_set
    stated = datasets.language(options.docs, "docs") if options.docs and is_open else None
    return Normalizer(stated or options.lang, options.normalization)


def wanted_topics(source_lang: str | None, is_translated: bool, into: Normalizer) -> Wanted:
    """Topics that go through no lexicon are best in the documents' language."""
    if source_lang or is_translated:
        return Wanted(source_lang)
    return Wanted(into.lang, is_required=False)


def _check_keys(options: Indexing, made: Analyzer, saved: Path) -> None:
    stored = {
        "lang": made.lang,
        "tokens": made.tokens,
        "stem": bool(made.stems),
        "normalization": made.normalizer.version,
    }
    for key, value in stored.items():
        if key in options.model_fields_set and getattr(options, key) not in (value, "auto", None):
            raise InputError(f"it was made with {key}={str(value).lower()}", saved)
    if run := options.morphology:
        if not made.affixes:
            raise InputError("it was made without morphology=", saved)
        if set(made.affixes) != set(run_affixes(run, made.lang)):
            raise InputError(f"it was made with the morphology of another run than {run}", saved)
