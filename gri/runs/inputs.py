"""Reading a run's inputs, and refusing bad ones before the long work starts."""

from collections.abc import Mapping
from typing import Any

from threadpoolctl import threadpool_limits

from gri.core.errors import InputError
from gri.data.corpus import Corpus, load_corpus
from gri.data.coverage import matched
from gri.data.dictionary import Rules, Splits, read_splits
from gri.data.embeddings import Embeddings
from gri.data.parallel.links import with_links
from gri.data.parallel.text import ParallelText
from gri.data.sources import DataFiles
from gri.data.task import Task, tokenizer_for
from gri.data.vector_files import read_vectors
from gri.data.vectors import Vectors
from gri.formats.spelling import spelling_rules
from gri.graph.forms import GraphForm
from gri.mapping.checks import require_same_dimensions
from gri.runs.settings import EmbedSettings, MapSettings, Settings, TrainSettings
from gri.text.normalizer import Normalizer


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
            text_field=settings.text_field,
            rules=spelling_rules(
                settings.lang,
                settings.letters,
                settings.spelling,
                settings.keep_case,
                settings.normalization,
            ),
        )


def read_dictionaries(files: Mapping[str, Any], rules: Rules, settings: Settings) -> Splits:
    """Those of `train`, `dev`, `test` and `dictionary` that are among the files."""
    return read_splits(
        files.get("train"),
        files.get("dev"),
        files.get("test"),
        files.get("dictionary"),
        encoding=settings.dictionary_encoding or settings.encoding,
        split=settings.split,
        columns=settings.dictionary_columns,
        rules=rules,
    )


def read_vector_files(
    files: Mapping[str, Any], rules: Rules, settings: MapSettings
) -> tuple[Embeddings, Embeddings, Splits]:
    splits = read_dictionaries(files, rules, settings)
    parallel = ParallelText.named_in(files, (rules[0].lang, rules[1].lang), settings.encoding)
    rules = rules[0].for_headwords(splits.own_words(0)), rules[1]
    source, target = (
        read_vectors(files[side], settings.max_words, settings.encoding, its_rules)
        for side, its_rules in zip(("source", "target"), rules, strict=True)
    )
    require_same_dimensions(source.array.shape[1], target.array.shape[1])
    splits, ours, theirs = matched(splits, source.vocabulary, target.vocabulary)
    if parallel:
        splits = with_links(splits, parallel, ours, theirs)
    source, target = Vectors(ours, source.as_given), Vectors(theirs, target.as_given)
    return Embeddings(source), Embeddings(target), splits


def read_graph_vectors(form: GraphForm | None, settings: Settings) -> Vectors | None:
    if not form or not form.vectors:
        return None
    return read_vectors(
        form.vectors, settings.max_words, rules=Normalizer(version=settings.normalization)
    )
