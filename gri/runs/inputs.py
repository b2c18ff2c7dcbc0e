"""Reading a run's inputs, and refusing bad ones before the long work starts."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from gri.core.errors import InputError
from gri.data.corpus import Corpus, load_corpus
from gri.data.dictionary import Splits, check_coverage, read_splits
from gri.data.embeddings import Embeddings
from gri.data.parallel.links import with_links
from gri.data.parallel.text import ParallelText, require_both
from gri.data.sources import DataFiles
from gri.data.task import Task, tokenizer_for
from gri.data.vector_files import read_vectors
from gri.data.vectors import Vectors
from gri.graph.forms import GraphForm
from gri.mapping.checks import require_same_dimensions
from gri.runs.settings import EmbedSettings, MapSettings, Settings, TrainSettings


def read_task(files: DataFiles, settings: TrainSettings) -> Task:
    with threadpool_limits(settings.threads):
        task = Task.read(
            files,
            settings.min_count,
            settings.max_words,
            settings.encoding,
            settings.tokenizer,
            settings.dictionary_encoding,
            settings.target_min_count,
            normalization=settings.normalization,
            split=settings.split,
            dictionary_columns=settings.dictionary_columns,
            text_field=settings.text_field,
        )
    if isinstance(task.target, Vectors) and (size := task.target.array.shape[1]) != settings.dim:
        cause = f"these vectors have {size} dimensions, but dim={settings.dim}; set dim={size}"
        raise InputError(cause, files.target_vectors)
    return task


def read_text(settings: EmbedSettings) -> Corpus:
    with threadpool_limits(settings.threads):
        return load_corpus(
            settings.text.expanduser(),
            settings.min_count,
            settings.max_words,
            settings.encoding,
            tokenizer_for(settings.tokenizer, settings.lang),
            settings.lang,
            settings.normalization,
            settings.text_field,
        )


def read_dictionaries(
    files: dict[str, Path], langs: tuple[str | None, str | None], settings: Settings
) -> Splits:
    """Those of `train`, `dev`, `test` and `dictionary` that are among the files."""
    return read_splits(
        files.get("train"),
        files.get("dev"),
        files.get("test"),
        files.get("dictionary"),
        encoding=settings.dictionary_encoding or settings.encoding,
        split=settings.split,
        columns=settings.dictionary_columns,
        source_lang=langs[0],
        target_lang=langs[1],
        normalization=settings.normalization,
    )


def read_parallel_text(files: dict[str, Path], settings: Settings) -> ParallelText | None:
    source, target = files.get("parallel_source"), files.get("parallel_target")
    require_both(source, target)
    return ParallelText.read(source, target, settings.encoding) if source and target else None


def read_vector_files(
    files: dict[str, Path], langs: tuple[str | None, str | None], settings: MapSettings
) -> tuple[Embeddings, Embeddings, Splits]:
    splits = read_dictionaries(files, langs, settings)
    parallel = read_parallel_text(files, settings)
    source, target = (
        read_vectors(
            files[side], settings.max_words, settings.encoding, lang, settings.normalization
        )
        for side, lang in zip(("source", "target"), langs, strict=True)
    )
    require_same_dimensions(source.array.shape[1], target.array.shape[1])
    check_coverage(splits, source.vocabulary, target.vocabulary)
    if parallel:
        splits = with_links(splits, parallel, source.vocabulary, target.vocabulary)
    return Embeddings(source), Embeddings(target), splits


def read_graph_vectors(form: GraphForm | None, settings: Settings) -> Vectors | None:
    if not form or not form.vectors:
        return None
    return read_vectors(form.vectors, settings.max_words, normalization=settings.normalization)
