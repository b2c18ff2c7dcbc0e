"""The jobs of `gri train` and `gri map`: run folders, which are found again by their settings.

Methods import what they need, so that help and a mistyped key never wait for torch.
"""

from collections.abc import Collection
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gri.commands.system.imports import preload
from gri.commands.system.outputs import NO_RESULT, Outputs, Place
from gri.core.errors import InputError
from gri.core.interpolation import literal

if TYPE_CHECKING:
    from gri.runs.folder import RunFolder
    from gri.runs.run import Run
    from gri.runs.settings import Settings
    from gri.stages.plan import RunPlan

_SMALL_INPUTS = 5_000_000  # bytes; such a job takes seconds, most of them on one thread


class Runs(Outputs):
    score_name = "dev P@1"

    def check(self, settings: Any, elsewhere: bool) -> None:
        """A job that runs `elsewhere` needs no GPU here."""
        preload("gri.pipeline")
        from gri.mapping.rehearsal import rehearse
        from gri.skipgram.hardware import require_cuda_build

        config = settings
        if elsewhere and config.trainer.accelerator == "gpu":
            require_cuda_build()
            config = deepcopy(config)
            config.trainer.accelerator = "cpu"
        rehearse(_plan(config).mapping, seeded=True)

    def place(self, settings: Any, named: Path, taken: Collection[Path] | None) -> Place:
        from gri.commands.system.overrides import quote
        from gri.runs.description import describe_job
        from gri.runs.lineage import with_training_of
        from gri.runs.settings import plain

        config, values = settings, plain(settings)
        try:
            if values.get("run"):
                values = with_training_of(Path(values["run"]), values)
            described = describe_job(values)
        except InputError as error:
            return Place(_free(named, values, taken or ()), refusal=str(error))
        folder = _folder(named if taken is None else _home(described, named, taken))
        folder.permitted_changes(described)
        grouped = taken is not None and "group" in config.logger and config.logger.group is None
        group = f"logger.group={quote(literal(named.parent.resolve().name))}"
        overrides = (group,) if grouped else ()
        return Place(folder.path, folder.finished, overrides=overrides, small=_is_small(values))

    def begin(self, path: Path) -> None:
        _folder(path).error.unlink(missing_ok=True)

    def end(self, path: Path, cause: str | None) -> None:
        folder = _folder(path)
        # When one rank fails, the others fail for want of it, and say nothing of the cause.
        if cause and not folder.finished and not folder.error.exists():
            folder.record_failure(cause)

    def failure(self, path: Path) -> str | None:
        from gri.runs.run import Run

        folder = _folder(path)
        if not folder.finished:
            has_cause = folder.error.exists()
            return folder.error.read_text(encoding="utf-8").strip() if has_cause else NO_RESULT
        try:
            Run(path)
        except InputError as error:
            return f"{error}; delete it"
        return None

    def score(self, path: Path) -> float | None:
        from gri.runs.run import Run

        return Run(path).metrics.get("dev", {}).get("p1")

    def notes(self, path: Path) -> list[str]:
        from gri.reporting.terminal import LEAK
        from gri.runs.run import Run

        return [LEAK] if Run(path).metrics["saw_test_dictionary"] else []

    def next_command(self, root: Path) -> str:
        from gri.reporting.rerun import pasteable

        return f"Compare them with: {pasteable('report', f'runs={root}')}"


def show_run(run: "Run") -> None:
    from gri.reporting.terminal import print_run

    print_run(run)


def _folder(path: Path) -> "RunFolder":
    from gri.runs.folder import RunFolder

    return RunFolder(path)


def _plan(config: Any) -> "RunPlan[Settings]":
    from gri.stages.plan import plan_mapping, plan_training

    return plan_training(config) if config.command == "train" else plan_mapping(config)


def _is_small(values: dict[str, Any]) -> bool:
    """Typed `threads` are kept to. A reranker, wandb and several ranks want no company."""
    from gri.core.files import members
    from gri.runs.description import input_files

    choices, trainer = values["choices"], values["trainer"]
    if values["command"] != "train" or values["threads"] or trainer.get("devices") != 1:
        return False
    if choices.get("logger") != "csv" or choices.get("retrieval") not in ("csls", "nn"):
        return False
    files = (file for path in input_files(values).values() for file in members(path))
    return sum(file.stat().st_size for file in files) < _SMALL_INPUTS


def _home(described: dict[str, Any], named: Path, taken: Collection[Path]) -> Path:
    """The folder that has this run already, whichever keys were swept then, or a free one."""
    from gri.runs.identity import decisive, differences
    from gri.runs.upgrade import with_stored_settings

    others = {path.parent for path in named.parent.glob("*/config.yaml")} - set(taken)
    for path in sorted(others, key=lambda path: (path != named, path)):
        changed = (path / "config.yaml").stat().st_ctime_ns
        stored = _folder(path).holds_work and _stored_config(path.absolute(), changed)
        if stored and not differences(stored, with_stored_settings(stored, described)):
            return path
    return _free(named, decisive(described), taken)


@cache
def _stored_config(folder: Path, changed: int) -> dict[str, Any] | None:
    """Remembered, since each job of a sweep is compared with every run that is there."""
    return _folder(folder).stored_config()


def _free(named: Path, identity: object, taken: Collection[Path]) -> Path:
    from gri.core.cache import fingerprint

    if named not in taken and not _folder(named).holds_work:
        return named
    return _free(named.with_name(f"{named.name}-{fingerprint(identity)[:6]}"), identity, taken)
