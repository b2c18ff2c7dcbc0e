"""From a command's keys to the documents and the index that they name."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from gri.clir.collections import datasets
from gri.clir.collections.documents import read_documents
from gri.clir.collections.topics import Wanted
from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.clir.search.options import Indexing
from gri.clir.search.run_lexicon import (
    Lexicons,
    direction,
    is_run,
    is_worth_stemming,
    open_run,
    run_affixes,
    run_languages,
)
from gri.clir.search.segmentation import read_terms
from gri.core.console import stderr
from gri.core.errors import InputError
from gri.formats.spelling import KEYS, read_equivalents, spelling_rules
from gri.text.normalizer import VERSION, Normalizer
from gri.text.unspaced import peek_lacks_spaces

log = logging.getLogger(__name__)

Keys = TypeVar("Keys", bound=Indexing)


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
    analyzer = Analyzer(lang, options.tokens, stem, terms, normalizer)
    with stderr.status("Indexing"):
        index = Index.build(_spaced(open_documents(options), options, analyzer), analyzer)
    log.info("Indexed %s documents, %s terms", f"{len(index):,}", f"{len(index.terms):,}")
    return index


def _spaced(
    documents: Iterator[tuple[str, str]], options: Indexing, analyzer: Analyzer
) -> Iterator[tuple[str, str]]:
    """Clauses would be indexed as words, which no query finds."""
    if analyzer.tokens != "words" or options.tokens == "words":
        return documents
    lacks_spaces, documents = peek_lacks_spaces(documents, itemgetter(1))
    if lacks_spaces:
        cause = "these documents have no spaces between their words"
        raise InputError(f"{cause}; give lang=, as in lang=ja, or tokens=bigram", options.docs)
    return documents


def completed_by_run(
    options: Keys, saved: Path | None, lexicon: Lexicons | None, source_lang: str | None
) -> Keys:
    """A run that is the lexicon names the documents' language, and stems it if Snowball cannot."""
    if saved or not lexicon:
        return options
    way = direction(lexicon, source_lang, _stated_language(options))
    # Documents are English unless something says otherwise, as English queries do.
    lang = way.documents or ("und" if any(run_languages(lexicon)) and way.queries == "en" else "en")
    update: dict[str, object] = {"lang": lang}
    analyzer = Analyzer(lang, options.tokens)
    is_chosen = options.morphology or options.terms or options.stem is False
    lacks_stemmer = analyzer.tokens == "words" and not analyzer.snowball
    if lacks_stemmer and not is_chosen and is_run(lexicon) and lang in run_languages(lexicon):
        update["morphology"] = lexicon if is_worth_stemming(lexicon) else None
    completed = options.model_copy(update=update)
    if is_run(lexicon):
        told = open_run(lexicon).lexicon
        completed._run_rules = told.source if way.reverse else told.target
    return completed


def open_documents(options: Indexing) -> Iterator[tuple[str, str]]:
    if not options.docs:
        return iter(())
    return read_documents(options.docs, options.encoding, options.id_field, options.text_fields)


def documents_normalizer(options: Indexing, saved: Path | None = None) -> Normalizer:
    """The one that the index has or will have. A data set states its own language."""
    if saved:
        return Index.normalizer(saved)
    lang, run = _stated_language(options) or options.lang, options._run_rules
    if run and run.version == VERSION and options.model_fields_set.isdisjoint(KEYS):
        return replace(run, lang=lang, optional="")
    return spelling_rules(lang, options.letters, options.spelling, options.keep_case)


def _stated_language(options: Indexing) -> str | None:
    if "lang" in options.model_fields_set:
        return options.lang
    return datasets.language(options.docs, "docs") if options.docs else None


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
        "letters": made.normalizer.letters,
        "keep_case": made.normalizer.keep_case,
    }
    for key, value in stored.items():
        if key in options.model_fields_set and getattr(options, key) not in (value, "auto", None):
            raise InputError(f"it was made with {key}={str(value).lower()}", saved)
    if options.spelling and read_equivalents(options.spelling) != made.normalizer.equivalents:
        raise InputError(f"it was not made with the spellings of {options.spelling}", saved)
    for key in ("terms", "id_field", "text_fields") if not options.docs else ("terms",):
        if getattr(options, key):
            raise InputError(f"it is already made, so {key}= would have no effect", saved)
    if run := options.morphology:
        if not made.affixes:
            raise InputError("it was made without morphology=", saved)
        if set(made.affixes) != set(run_affixes(run, made.lang)):
            raise InputError(f"it was made with the morphology of another run than {run}", saved)
