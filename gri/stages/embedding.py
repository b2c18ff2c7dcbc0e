"""From a corpus to its `Embeddings`: the target by itself, and then the source beside it."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch
from pytorch_lightning import Callback

from gri.core.arrays import as_tensor
from gri.data.corpus import Corpus
from gri.data.dictionary import Dictionary
from gri.data.embeddings import Embeddings
from gri.data.module import Task
from gri.evaluation.monitor import Monitor
from gri.graph.similarity import Graph
from gri.isomorphism.losses import Reference
from gri.language.collocations import collocations_of
from gri.language.cooccurrence import cooccurrence_of
from gri.runs.vectors import embeddings_of, new_module, plain_embeddings
from gri.skipgram.training import fit
from gri.stages.plan import TrainingPlan

LARGE = 1 << 22  # bytes of vectors; for fewer, a full garbage collection is not worth its time


def embed_target(task: Task, plan: TrainingPlan) -> Embeddings:
    train = partial(plain_embeddings, task.target, plan.settings, plan.engine, plan.hardware)
    return _stored("target", task, plan, train)


def embed_source(
    task: Task, target: Embeddings, graph: Graph | None, seeds: Dictionary, plan: TrainingPlan
) -> Embeddings:
    train = partial(_guided_embeddings, task, target, graph, seeds, plan)
    return _stored("source", task, plan, train)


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


def _stored(
    side: str, task: Task, plan: TrainingPlan, train: Callable[[], Embeddings]
) -> Embeddings:
    """The run's embeddings of one side, which `train` makes if it has none yet."""
    folder = plan.folder.embeddings / side
    if not (Embeddings.are_saved(folder) and plan.folder.has_embeddings(plan.described)):
        embeddings = train()
        if embeddings.vectors.array.nbytes > LARGE:
            gc.collect()  # Lightning's trainer and the module hold each other, and their tables
        if not plan.hardware.is_leader:
            return embeddings
        if plan.retrieval.reads_languages and isinstance(corpus := getattr(task, side), Corpus):
            reading = task.files[f"{side}_text"], plan.settings.encoding, plan.settings.text_field
            cooccurrence, collocations = cooccurrence_of(corpus, *reading), collocations_of(corpus)
            embeddings = replace(embeddings, cooccurrence=cooccurrence, collocations=collocations)
        embeddings.save(folder)
    return Embeddings.open(folder)
