"""One job of a sweep: its checks before any job starts, and what a launcher then calls."""

import logging
import traceback
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from gri import pipeline
from gri.commands.arguments import Arguments
from gri.commands.config import complete, make_importable
from gri.commands.streams import set_up_streams
from gri.core.errors import InputError
from gri.mapping.rehearsal import rehearse
from gri.runs.folder import RunFolder
from gri.runs.run import Run
from gri.runs.settings import GROUPS, SETTINGS, build

log = logging.getLogger(__name__)

PIPELINES: dict[str, Callable[[DictConfig], Run | None]] = {
    "train": pipeline.train,
    "map": pipeline.map_vectors,
}


def check_settings(name: str, config: DictConfig, elsewhere: bool) -> None:
    """Raise what is wrong with the keys. A job that runs `elsewhere` needs no GPU here."""
    SETTINGS[name].of(config)
    if elsewhere and config.trainer.accelerator == "gpu":
        config = deepcopy(config)
        config.trainer.accelerator = "cpu"
    parts = {group: build(config, group) for group in GROUPS if group != "data"}
    rehearse(parts["mapping"], seeded=True)


def input_files(name: str, config: DictConfig) -> dict[str, Path]:
    """The files that the pipeline will read. Downloads happen here, since nodes may be offline."""
    if name == "train":
        named = vars(build(config, "data")).items()
        files = {key: path for key, path in named if isinstance(path, Path)}
    else:
        typed = {**config.data, "source": config.source, "target": config.target}
        files = {key: Path(str(path)).expanduser() for key, path in typed.items() if path}
    form = build(config, "graph")
    return files | ({"graph_vectors": form.vectors} if form and form.vectors else {})


@dataclass(frozen=True)
class Task:
    """Hydra's task function. The result or the cause of failure is left in the job's folder."""

    name: str
    arguments: Arguments
    on_slurm: bool

    def __call__(self, config: DictConfig) -> None:
        hydra: DictConfig = HydraConfig.get()  # type: ignore[assignment]
        set_up_streams()
        make_importable(self.arguments)
        complete(self.name, config, hydra, self.arguments)
        folder = RunFolder(Path(config.out))
        log.info("\nStarting %s", folder.path)
        try:
            PIPELINES[self.name](config)
        except Exception as error:
            self._fail(folder, error)

    def _fail(self, folder: RunFolder, error: Exception) -> None:
        if isinstance(error, InputError):
            cause = str(error)
        else:
            traceback.print_exception(error)
            cause = traceback.format_exception_only(error)[0].splitlines()[0]
        log.error("gri: %s", cause)
        # When one rank fails, the others fail for want of it, and say nothing of the cause.
        if not folder.finished and not folder.error.exists():
            folder.record_failure(cause)
        if self.on_slurm:
            raise SystemExit(1)  # so that SLURM records a failure, and stops the other ranks
