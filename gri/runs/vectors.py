"""From a run's settings to a skip-gram module, and from a trained one to its `Embeddings`.

An engine keeps hold of the tables that it has trained, so each training gets a copy of its own.
"""

from copy import copy

from gri.core.arrays import as_numpy
from gri.data.corpus import Corpus
from gri.data.embeddings import Embeddings
from gri.data.vectors import Vectors
from gri.runs.settings import SkipGramSettings, TrainSettings
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Engine, SkipGramModule
from gri.skipgram.pretrained import pretrain
from gri.skipgram.subwords import Pieces


def plain_embeddings(
    target: Corpus | Vectors, settings: TrainSettings, engine: Engine, hardware: Hardware
) -> Embeddings:
    """By plain skip-gram, which the cache keeps for every run with these settings."""
    if isinstance(target, Vectors):
        return Embeddings(target)
    skipgram = settings.skipgram(settings.target_seed)
    vectors, contexts = pretrain(target, skipgram, copy(engine), hardware)
    return Embeddings(vectors, target.counts, contexts)


def new_module(
    corpus: Corpus,
    settings: SkipGramSettings,
    engine: Engine,
    alpha: float = 1,
    convolved: bool = False,
) -> SkipGramModule:
    sizes, convolution = settings.subwords, None
    if convolved:
        from gri.graph.convolution import AttentiveGCN

        convolution = AttentiveGCN(settings.dim)
    return SkipGramModule(
        corpus.counts,
        settings.skipgram(settings.seed),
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
