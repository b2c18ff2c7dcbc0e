"""The user's own corpora and dictionaries."""

from dataclasses import replace
from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import Files, each_file, reading
from gri.data.corpus_files import text_files
from gri.data.parallel.text import require_both
from gri.data.sources import DataFiles, Paths, language
from gri.data.sources.english import english
from gri.text.languages import base_language


def files(
    source_text: str | Path | None = None,
    target_text: str | Path | None = None,
    target_vectors: str | Path | None = None,
    train: Files | None = None,
    dev: Files | None = None,
    test: Files | None = None,
    dictionary: Files | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    parallel_source: str | Path | None = None,
    parallel_target: str | Path | None = None,
    parallel: str | Path | None = None,
    source_letters: str | None = None,
    target_letters: str | None = None,
    source_spelling: str | Path | None = None,
    target_spelling: str | Path | None = None,
    source_keep_case: bool | None = None,
    target_keep_case: bool | None = None,
) -> DataFiles:
    """Check that the keys make one task and that each file opens."""
    has_lines = bool(parallel or parallel_source)
    if not source_text and not has_lines:
        raise InputError("data.source_text= is required: the corpus of the source language")
    is_english = base_language(language("target_lang", target_lang) or "") == "en"
    if not target_text and not target_vectors and not has_lines and not is_english:
        raise InputError(
            "give data.target_text= (a corpus) or data.target_vectors= (its vectors); "
            "with data.target_lang=en, gri fetches a corpus itself"
        )
    if target_text and target_vectors:
        raise InputError("give either data.target_text= or data.target_vectors=, not both")
    require_both(parallel_source, parallel_target, parallel)
    if not train and not dictionary and not parallel_source and not parallel:
        raise InputError(
            "give data.train= (seed pairs), data.dictionary= (pairs to be split), or "
            "data.parallel_source= and data.parallel_target= (lines that translate each other)"
        )
    if train and dev and dictionary:
        raise InputError("data.dictionary= would go unused beside data.train= and data.dev=")
    checked = DataFiles(
        source_text=_corpus(source_text) if source_text else None,
        target_text=_corpus(target_text) if target_text else None,
        target_vectors=_optional(target_vectors),
        train=_dictionaries(train),
        dev=_dictionaries(dev),
        test=_dictionaries(test),
        dictionary=_dictionaries(dictionary),
        source_lang=source_lang,
        target_lang=target_lang,
        parallel_source=_corpus(parallel_source) if parallel_source else None,
        parallel_target=_corpus(parallel_target) if parallel_target else None,
        parallel=_corpus(parallel) if parallel else None,
        source_letters=source_letters,
        target_letters=target_letters,
        source_spelling=_optional(source_spelling),
        target_spelling=_optional(target_spelling),
        source_keep_case=source_keep_case,
        target_keep_case=target_keep_case,
    )
    if is_english and not target_text and not target_vectors:
        return replace(checked, target_text=english())
    return checked


def _optional(name: str | Path | None) -> Path | None:
    return _opened(name) if name else None


def _dictionaries(names: Files | None) -> Paths | None:
    paths = tuple(map(_opened, each_file(names))) if names else ()
    return paths[0] if len(paths) == 1 else paths or None


def _corpus(name: str | Path) -> Path:
    for file in text_files(_path(name)):
        _opened(file)
    return _path(name).absolute()


def _path(name: str | Path) -> Path:
    return Path(str(name)).expanduser()  # Hydra reads a file name such as 2020 as a number


def _opened(name: str | Path) -> Path:
    path = _path(name)
    with reading(path, binary=True):
        return path.absolute()
