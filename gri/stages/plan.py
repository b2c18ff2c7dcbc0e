"""A run's config as typed settings and parts. Hydra's config stops here."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from pytorch_lightning import Callback
from torch import nn

from gri.core.errors import InputError
from gri.geometry.device import on_device
from gri.graph.forms import GraphForm
from gri.induction.retrieval import Retrieval
from gri.isomorphism.losses import IsomorphismLoss
from gri.mapping import alignment
from gri.reporting.tracking import Tracker
from gri.runs.description import describe_job
from gri.runs.folder import RunFolder
from gri.runs.identity import differences
from gri.runs.lineage import with_training_of
from gri.runs.parts import build, build_callbacks, build_mapping, build_optional, checked_loss
from gri.runs.settings import MapSettings, Settings, TrainSettings, plain
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Engine
from gri.stages.results import write_missing

log = logging.getLogger(__name__)

Keys = TypeVar("Keys", bound=Settings, covariant=True)


@dataclass(frozen=True)
class RunPlan(Generic[Keys]):
    config: dict[str, Any]
    settings: Keys
    folder: RunFolder
    hardware: Hardware
    tracker: Tracker
    form: GraphForm | None
    convolution: Callable[[int], nn.Module] | None  # from `dim`; there is one if there is a graph
    mapping: alignment.Mapping
    retrieval: Retrieval

    @cached_property
    def described(self) -> dict[str, Any]:
        """The content of `config.yaml`. It reads every input, for its checksum."""
        return describe_job(self.config)

    @contextmanager
    def running(self) -> Iterator[bool]:
        """Hold the folder, threads, device and logger. Yields False if the run has its model."""
        with self.hardware.threads(self.settings.threads), on_device(self.hardware.device):
            if not self.hardware.is_leader:
                yield not self.folder.has_model
                return
            with self.folder.claim(self.described):
                if self.folder.has_model:
                    write_missing(self.folder, self.settings)
                    yield False
                    return
                with self.tracker.tracking(self.folder.path, self.config):
                    yield True


@dataclass(frozen=True)
class TrainingPlan(RunPlan[TrainSettings]):
    engine: Engine
    loss: partial[IsomorphismLoss] | None  # it takes its `Reference` once the target is trained
    callbacks: list[Callback]


def plan_training(config: Mapping[Any, Any]) -> TrainingPlan:
    values = _settled(plain(config))
    parts = _shared_parts(values, TrainSettings.of(values))
    loss = build_optional(values, "loss", partial)
    engine = build(values, "engine", Engine)
    callbacks = build_callbacks(values)
    return TrainingPlan(
        **parts, engine=engine, loss=loss and checked_loss(loss), callbacks=callbacks
    )


def plan_module(config: Mapping[Any, Any], record: dict[str, Any]) -> RunPlan[MapSettings]:
    """`gri map`, with the `record` of a module's training in place of a run or vector files."""
    values = plain(config)
    MapSettings.check_keys(values)
    for key in (each.lstrip("+").partition("=")[0] for each in values["overrides"]):
        if key.partition(".")[0] in ("run", "source", "target", "corrections", *record):
            raise InputError(f"there is no key '{key}' here; the module and its data say that")
    values |= record
    return RunPlan(**_shared_parts(values, MapSettings.of(values)))


def plan_mapping(config: Mapping[Any, Any]) -> RunPlan[MapSettings]:
    values = plain(config)
    MapSettings.check_keys(values)
    settings = MapSettings.of(values)
    if settings.run and (settings.source or settings.target):
        raise InputError("run= has its own vectors; give either run=, or source= and target=")
    if not settings.run and not (settings.source and settings.target):
        raise InputError("source= and target= are required: the two vector files; or else run=")
    values = _settled(with_training_of(settings.run, values) if settings.run else values)
    plan = RunPlan(**_shared_parts(values, MapSettings.of(values)))
    if plan.hardware.must_spawn:
        raise InputError("gri map runs in one process; leave out trainer.devices and num_nodes")
    return plan


def _settled(asked: dict[str, Any]) -> dict[str, Any]:
    folder = RunFolder(Path(str(asked["out"])).expanduser())
    settled = folder.settled(asked)
    if kept := differences(settled, asked):
        named = "; ".join(map(str, kept))
        release = settled["settings_from"]
        log.info("%s is from gri %s, and keeps its own settings: %s", folder.path, release, named)
    return settled


def _convolution(values: dict[str, Any], form: GraphForm | None) -> Callable[..., Any] | None:
    """A run with no graph never imports torch-geometric, which takes seconds."""
    typed = [each for each in values["overrides"] if re.match(r"\+*convolution[.=]", each)]
    is_used = form and (form.output == "convolved" or "_target_" in values["loss"])
    if not is_used and set(typed) - {"convolution=gcn"}:
        raise InputError(f"{typed[0]} has no effect without a graph that is convolved")
    if not form:
        return None
    convolution = build(values, "convolution", partial)
    try:
        with torch.random.fork_rng(devices=[]):
            convolution(values.get("dim", 4))  # its keys must not fail only after training
    except (TypeError, ValueError) as error:
        raise InputError(f"the convolution cannot be made: {error}") from None
    return convolution


def _shared_parts(values: dict[str, Any], settings: Settings) -> dict[str, Any]:
    mapping: alignment.Mapping = build_mapping(values)
    form = build_optional(values, "graph", GraphForm)
    if form and form.target_weight and settings.hold_target:
        form = replace(form, target_weight=0)  # or its space would depend on each source's graph
    return {
        "config": values,
        "settings": settings,
        "folder": RunFolder(settings.out.expanduser()),
        "hardware": build(values, "trainer", Hardware),
        "tracker": build(values, "logger", Tracker),
        "form": form,
        "convolution": _convolution(values, form),
        "mapping": alignment.with_target_held(mapping) if settings.hold_target else mapping,
        "retrieval": build(values, "retrieval", Retrieval),
    }
