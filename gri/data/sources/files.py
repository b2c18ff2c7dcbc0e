"""The user's own corpora and dictionaries."""

from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import members, reading
from gri.data.parallel.text import require_both
from gri.data.sources import DataFiles


def files(
    source_text: str | Path | None = None,
    target_text: str | Path | None = None,
    target_vectors: str | Path | None = None,
    train: str | Path | None = None,
    dev: str | Path | None = None,
    test: str | Path | None = None,
    dictionary: str | Path | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    parallel_source: str | Path | None = None,
    parallel_target: str | Path | None = None,
) -> DataFiles:
    """Check that the keys make one task and that each file opens."""
    if not source_text:
        raise InputError("data.source_text= is required: the corpus of the source language")
    if not target_text and not target_vectors:
        raise InputError("give data.target_text= (a corpus) or data.target_vectors= (its vectors)")
    if target_text and target_vectors:
        raise InputError("give either data.target_text= or data.target_vectors=, not both")
    require_both(parallel_source, parallel_target)
    if not train and not dictionary and not parallel_source:
        raise InputError(
            "give data.train= (seed pairs), data.dictionary= (pairs to be split), or "
            "data.parallel_source= and data.parallel_target= (lines that translate each other)"
        )
    if train and dev and dictionary:
        raise InputError("data.dictionary= would go unused beside data.train= and data.dev=")
    return DataFiles(
        source_text=_corpus(source_text),
        target_text=_corpus(target_text) if target_text else None,
        target_vectors=_optional(target_vectors),
        train=_optional(train),
        dev=_optional(dev),
        test=_optional(test),
        dictionary=_optional(dictionary),
        source_lang=source_lang,
        target_lang=target_lang,
        parallel_source=_optional(parallel_source),
        parallel_target=_optional(parallel_target),
    )


def _optional(name: str | Path | None) -> Path | None:
    return _opened(name) if name else None


def _corpus(name: str | Path) -> Path:
    for file in members(_path(name)):
        _opened(file)
    return _path(name).absolute()


def _path(name: str | Path) -> Path:
    return Path(str(name)).expanduser()  # Hydra reads a file name such as 2020 as a number


def _opened(name: str | Path) -> Path:
    path = _path(name)
    with reading(path, binary=True):
        return path.absolute()
