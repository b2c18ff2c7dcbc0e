"""From a corpus to its `Embeddings`.

An engine keeps hold of the tables that it has trained, so each training gets a copy of its own.
"""

import gc
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial

import torch
from pytorch_lightning import Callback

from gri.core.arrays import as_numpy, as_tensor
from gri.data.corpus import Corpus
from gri.data.dictionary import Dictionary
from gri.data.embeddings import Embeddings
from gri.data.module import Task
from gri.data.vectors import Vectors
from gri.evaluation.monitor import Monitor
from gri.graph.collocations import collocations_of
from gri.graph.convolution import AttentiveGCN
from gri.graph.similarity import Graph
from gri.graph.usage import usage_of
from gri.isomorphism.losses import Reference
from gri.runs.settings import SkipGramSettings, TrainSettings
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Engine, SkipGramModule
from gri.skipgram.pretrained import pretrain
from gri.skipgram.subwords import Pieces
from gri.skipgram.training import fit
from gri.stages.plan import TrainingPlan


def embed_target(task: Task, plan: TrainingPlan) -> Embeddings:
    train = partial(plain_embeddings, task.target, plan.settings, plan.engine, plan.hardware)
    return _stored("target", task, plan, train)


def embed_source(
    task: Task, target: Embeddings, graph: Graph | None, seeds: Dictionary, plan: TrainingPlan
) -> Embeddings:
    train = partial(_guided_embeddings, task, target, graph, seeds, plan)
    return _stored("source", task, plan, train)


def plain_embeddings(
    target: Corpus | Vectors, settings: TrainSettings, engine: Engine, hardware: Hardware
) -> Embeddings:
    """By plain skip-gram, which the cache keeps for every run with these settings."""
    if isinstance(target, Vectors):
        return Embeddings(target)
    skipgram = settings.skipgram(settings.target_seed)
    vectors, contexts = pretrain(target, skipgram, copy(engine), hardware)
    return Embeddings(vectors, target.counts, as_numpy(contexts))


def _guided_embeddings(
    task: Task, target: Embeddings, graph: Graph | None, seeds: Dictionary, plan: TrainingPlan
) -> Embeddings:
    """By alpha · skip-gram + (1 − alpha) · the isomorphism loss. Dev is only watched."""
    corpus, settings = task.source, plan.settings
    pairs = seeds.rows(corpus.vocabulary, target.vocabulary)
    monitor = Monitor(corpus.vocabulary, target.vectors, pairs, task.splits.dev, settings.checks)
    callbacks: list[Callback] = [monitor]
    module = new_module(corpus, settings, plan.engine, settings.alpha, convolved=bool(plan.form))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)  # for a loss that starts weights of its own at random
        if plan.loss:
            contexts = None if target.contexts is None else as_tensor(target.contexts)
            callbacks.append(plan.loss(Reference(target.vectors, pairs, contexts, graph)))
        fit(
            module,
            corpus,
            plan.hardware,
            callbacks,
            plan.tracker.loggers,
            plan.folder.checkpoint,
            "Train the source",
            origin=plan.described,
        )
    return embeddings_of(module, corpus)


def new_module(
    corpus: Corpus,
    settings: SkipGramSettings,
    engine: Engine,
    alpha: float = 1,
    convolved: bool = False,
) -> SkipGramModule:
    sizes = settings.subwords
    return SkipGramModule(
        corpus.counts,
        settings.skipgram(settings.seed),
        copy(engine),
        alpha,
        AttentiveGCN(settings.dim) if convolved else None,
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


def _stored(
    side: str, task: Task, plan: TrainingPlan, train: Callable[[], Embeddings]
) -> Embeddings:
    """The run's embeddings of one side, which `train` makes if it has none yet."""
    folder = plan.folder.embeddings / side
    if not (Embeddings.are_saved(folder) and plan.folder.has_embeddings(plan.described)):
        embeddings = train()
        gc.collect()  # Lightning's trainer and the module hold each other, and all their tables
        if not plan.hardware.is_leader:
            return embeddings
        if plan.retrieval.reads_usage and isinstance(corpus := getattr(task, side), Corpus):
            reading = task.files[f"{side}_text"], plan.settings.encoding, plan.settings.text_field
            usage, collocations = usage_of(corpus, *reading), collocations_of(corpus)
            embeddings = replace(embeddings, usage=usage, collocations=collocations)
        embeddings.save(folder)
    return Embeddings.open(folder)
