"""A run's config as typed settings and parts. Hydra's config stops here."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from gri.core.errors import InputError
from gri.graph.forms import GraphForm
from gri.induction.retrieval import Retrieval
from gri.isomorphism.losses import IsomorphismLoss
from gri.mapping import alignment
from gri.reporting.tracking import Tracker
from gri.runs.description import describe_job
from gri.runs.folder import RunFolder
from gri.runs.identity import differences
from gri.runs.lineage import with_training_of
from gri.runs.parts import build, build_mapping, build_optional, checked_loss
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
    mapping: alignment.Mapping
    retrieval: Retrieval

    @cached_property
    def described(self) -> dict[str, Any]:
        """The content of `config.yaml`. It reads every input, for its checksum."""
        return describe_job(self.config)

    @contextmanager
    def running(self) -> Iterator[bool]:
        """Hold the folder, the threads and the logger. Yields False if the run has its model."""
        with self.hardware.threads(self.settings.threads):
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


def plan_training(config: Mapping[Any, Any]) -> TrainingPlan:
    values = _settled(plain(config))
    parts = _shared_parts(values, TrainSettings.of(values))
    loss = build_optional(values, "loss", partial)
    engine = build(values, "engine", Engine)
    return TrainingPlan(**parts, engine=engine, loss=loss and checked_loss(loss))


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
        "mapping": alignment.with_target_held(mapping) if settings.hold_target else mapping,
        "retrieval": build(values, "retrieval", Retrieval),
    }
