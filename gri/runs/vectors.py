"""From a run's settings to a skip-gram module, and from a trained one to its `Embeddings`.

An engine keeps hold of the tables that it has trained, so each training gets a copy of its own.
"""

from copy import copy
from dataclasses import replace

from torch import nn

from gri.core.arrays import as_numpy
from gri.data.corpus import Corpus
from gri.data.embeddings import Embeddings
from gri.data.task import Task
from gri.data.vectors import Vectors
from gri.language.collocations import collocations_of
from gri.language.cooccurrence import cooccurrence_of
from gri.runs.settings import SkipGramSettings
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Engine, SkipGram, SkipGramModule
from gri.skipgram.pretrained import pretrain
from gri.skipgram.subwords import Pieces


def plain_embeddings(
    target: Corpus | Vectors, settings: SkipGram, engine: Engine, hardware: Hardware
) -> Embeddings:
    """By plain skip-gram, which the cache keeps for every run with these settings."""
    if isinstance(target, Vectors):
        return Embeddings(target)
    vectors, contexts = pretrain(target, settings, copy(engine), hardware)
    return Embeddings(vectors, target.counts, contexts)


def new_module(
    corpus: Corpus,
    settings: SkipGramSettings,
    engine: Engine,
    alpha: float = 1,
    convolution: nn.Module | None = None,
) -> SkipGramModule:
    sizes = settings.subwords
    return SkipGramModule(
        corpus.counts,
        settings.skipgram(settings.seed, corpus),
        copy(engine),
        alpha,
        convolution,
        Pieces.with_ngrams(corpus.vocabulary.normalized, *sizes) if sizes else None,
    )


def embeddings_of(module: SkipGramModule, corpus: Corpus) -> Embeddings:
    """The contexts are in half precision, since no score depends on them."""
    weights = module.convolution.state_dict() if module.convolution else {}
    return Embeddings(
        Vectors(corpus.vocabulary, module.word_vectors().cpu()),
        corpus.counts,
        as_numpy(module.contexts[:, : module.settings.dim].half()),
        module.ngram_vectors(),
        {name: as_numpy(each) for name, each in weights.items()},
    )


def with_counts(
    embeddings: Embeddings, task: Task, side: str, encoding: str | None, text_field: str | None
) -> Embeddings:
    """With all that a reranker reads of that side's text."""
    if not isinstance(corpus := getattr(task, side), Corpus):
        return embeddings
    cooccurrence = cooccurrence_of(corpus, task.texts[side], encoding, text_field)
    return replace(embeddings, cooccurrence=cooccurrence, collocations=collocations_of(corpus))
