"""What a launcher calls for each job, here or on a compute node."""

import logging
import traceback
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from gri.commands.system.composer import (
    Composer,
    checked,
    make_importable,
    resolved,
    task_overrides,
)
from gri.commands.system.outputs import Outputs
from gri.commands.system.streams import set_up_streams
from gri.core.cache import keeping_inputs
from gri.core.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobFunction:
    """Hydra's task function. The result or the cause of failure is left on disk."""

    composer: Composer
    outputs: Outputs
    on_slurm: bool
    # By a job's `out`, the overrides of those that its process runs after it.
    followers: dict[Path, list[list[str]]] = field(default_factory=dict)

    def __call__(self, config: DictConfig) -> None:
        hydra: DictConfig = HydraConfig.get()  # type: ignore[assignment]
        command, arguments = self.composer.command, self.composer.arguments
        set_up_streams()
        make_importable(arguments)
        first = resolved(command, arguments, config, hydra)
        jobs = [(first, task_overrides(hydra))]
        jobs += [(self.composer.values(each), each) for each in self.followers[Path(first["out"])]]
        with keeping_inputs() if len(jobs) > 1 else nullcontext():
            succeeded = [self._run(values, overrides) for values, overrides in jobs]
        if self.on_slurm and not all(succeeded):
            raise SystemExit(1)  # so that SLURM records a failure, and stops the other ranks

    def _run(self, values: dict[str, Any], overrides: list[str]) -> bool:
        path, cause = Path(values["out"]), None
        if not self.outputs.failure(path):  # it was done before this worker was requeued
            return True
        log.info("\nStarting %s", path)
        command = self.composer.command
        in_sweep = command.in_sweep if self.composer.arguments.multirun else None
        try:
            (in_sweep or command.function)(checked(command, values, overrides))
        except InputError as error:
            cause = str(error)
        except Exception as error:
            traceback.print_exception(error)
            cause = traceback.format_exception_only(error)[0].splitlines()[0]
        if cause:
            log.error("gri: %s", cause)
        self.outputs.end(path, cause)
        return not cause
