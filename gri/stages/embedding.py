"""From a corpus to its `Embeddings`: the target by itself, and then the source beside it."""

import gc
from collections.abc import Callable
from functools import partial

import torch

from gri.core.errors import InputError
from gri.data.dictionary import Dictionary
from gri.data.embeddings import Embeddings
from gri.data.task import Task
from gri.graph.similarity import Graph
from gri.runs.vectors import embeddings_of, new_module, plain_embeddings, with_counts
from gri.skipgram.training import fit
from gri.stages.datamodule import BilingualDataModule
from gri.stages.plan import TrainingPlan

LARGE = 1 << 22  # bytes of vectors; for fewer, a full garbage collection is not worth its time


def embed_target(task: Task, plan: TrainingPlan) -> Embeddings:
    skipgram = plan.settings.skipgram(plan.settings.target_seed, task.target)
    train = partial(plain_embeddings, task.target, skipgram, plan.engine, plan.hardware)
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
    data, settings = BilingualDataModule(task, target, seeds, graph), plan.settings
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)  # for parts that start their weights at random
        convolution = plan.convolution(settings.dim) if plan.convolution else None
        module = new_module(task.source, settings, plan.engine, settings.alpha, convolution)
        losses = [plan.loss(data.reference)] if plan.loss and seeds.pairs else []
        fit(
            module,
            task.source,
            plan.hardware,
            [*losses, *plan.callbacks],
            plan.tracker.loggers,
            plan.folder.checkpoint,
            "Train the source",
            plan.described,
            data.check,
            settings.checks,
        )
    return embeddings_of(module, task.source)


def require_monitored(task: Task, plan: TrainingPlan) -> None:
    """A callback that watches what will not be logged would fail only after the long work."""
    for name in filter(None, (getattr(each, "monitor", None) for each in plan.callbacks)):
        if name.startswith(("dev/", "isometry/")) and not plan.settings.checks:
            raise InputError(f"a callback watches {name}, which checks=0 never logs; raise checks=")
        if name.startswith("dev/") and not task.splits.dev:
            raise InputError(
                f"a callback watches {name}, but there are no dev words; give data.dev="
            )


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
        if plan.retrieval.reads_languages:
            reading = plan.settings.encoding, plan.settings.text_field
            embeddings = with_counts(embeddings, task, side, *reading)
        embeddings.save(folder)
    return Embeddings.open(folder)
