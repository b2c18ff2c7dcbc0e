"""What a launcher calls for each job, here or on a compute node."""

import logging
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from gri.commands.arguments import Arguments
from gri.commands.streams import set_up_streams
from gri.commands.system import Command, Outputs
from gri.commands.system.composer import checked, make_importable, resolved, task_overrides
from gri.core.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobFunction:
    """Hydra's task function. The result or the cause of failure is left on disk."""

    command: Command[Any]
    outputs: Outputs
    arguments: Arguments
    on_slurm: bool

    def __call__(self, config: DictConfig) -> None:
        hydra: DictConfig = HydraConfig.get()  # type: ignore[assignment]
        set_up_streams()
        make_importable(self.arguments)
        values = resolved(self.command, self.arguments, config, hydra)
        path = Path(values["out"])
        log.info("\nStarting %s", path)
        try:
            self.command.function(checked(self.command, values, task_overrides(hydra)))
        except Exception as error:
            self._fail(path, error)
        else:
            self.outputs.end(path, None)

    def _fail(self, path: Path, error: Exception) -> None:
        if isinstance(error, InputError):
            cause = str(error)
        else:
            traceback.print_exception(error)
            cause = traceback.format_exception_only(error)[0].splitlines()[0]
        log.error("gri: %s", cause)
        self.outputs.end(path, cause)
        if self.on_slurm:
            raise SystemExit(1)  # so that SLURM records a failure, and stops the other ranks
