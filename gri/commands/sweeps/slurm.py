"""What gri adds to the submitit launcher: ranks from the resources, and a wait for every job."""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from omegaconf import DictConfig
from submitit.core.utils import FailedJobError, UncompletedJobError
from submitit.slurm.slurm import SlurmInfoWatcher, SlurmJob

from gri.commands.system.composer import task_overrides
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_POLL_SECONDS = 60  # at most; submitit asks more often at first


def is_launcher(launcher: DictConfig) -> bool:
    return launcher._target_.endswith(".SlurmLauncher")


def prepare(config: DictConfig) -> list[str]:
    """Ask for one task a GPU. Returns the `trainer` overrides that match the resources."""
    if not shutil.which("sbatch"):
        raise InputError("hydra/launcher=slurm, but there is no sbatch here; use a login node")
    launcher = config.hydra.launcher
    launcher.tasks_per_node = max(launcher.tasks_per_node, launcher.gpus_per_node or 1)
    if "trainer" not in config:
        if launcher.nodes * launcher.tasks_per_node > 1:
            raise InputError("this command runs as one task on one node; ask SLURM for no more")
        return []
    typed = dict(each.partition("=")[::2] for each in task_overrides(config.hydra))
    overrides = []
    for ours, theirs in (("devices", "tasks_per_node"), ("num_nodes", "nodes")):
        count = str(launcher[theirs])
        if typed.get(f"trainer.{ours}", count) != count:
            cause = f"on SLURM, trainer.{ours} follows hydra.launcher.{theirs}; set that instead"
            raise InputError(cause)
        overrides.append(f"trainer.{ours}={count}")
    has_gpus = launcher.gpus_per_node or launcher.gpus_per_task or "gpu" in (launcher.gres or "")
    if has_gpus and not {"trainer", "trainer.accelerator"} & typed.keys():
        overrides.append("trainer.accelerator=gpu")
    return overrides


@contextmanager
def watching(logs: Path) -> Iterator[None]:
    """Around a launch, which by itself stops waiting at the first job that SLURM ends."""
    os.environ.setdefault("SLURM_KILL_BAD_EXIT", "1")  # or ranks wait for one that has failed
    queue, earlier = _Queue(logs), SlurmJob.watcher
    SlurmJob.watcher = queue
    try:
        try:
            yield
        except (FailedJobError, UncompletedJobError) as error:
            if not queue.ids:
                raise InputError(f"SLURM refused the jobs: {_last_line(error)}") from None
            while not all(map(queue.is_done, queue.ids)):
                time.sleep(1)
    except KeyboardInterrupt:
        if queue.ids:
            log.warning("The jobs go on without this command; `scancel %s` stops them", queue.array)
        raise
    finally:
        SlurmJob.watcher = earlier


class _Queue(SlurmInfoWatcher):
    """A job is over when it leaves `squeue`. submitit asks `sacct`, which not every site has."""

    def __init__(self, logs: Path) -> None:
        super().__init__(_POLL_SECONDS)
        self.logs = logs
        self.ids: list[str] = []

    @property
    def array(self) -> str:
        return self.ids[0].partition("_")[0]

    def register_job(self, job_id: str) -> None:
        super().register_job(job_id)
        self.ids.append(job_id)
        if len(self.ids) == 1:
            log.info("Submitted as SLURM job %s, with logs in %s", self.array, self.logs)

    def _make_command(self) -> list[str]:
        return ["squeue", "--all", "--array", "--noheader", f"--user={os.getuid()}", "--format=%i"]

    def read_info(self, string: bytes | str) -> dict[str, dict[str, str]]:
        queued = set(os.fsdecode(string).split())
        return {each: {"State": "RUNNING" if each in queued else "ENDED"} for each in self.ids}


def _last_line(error: Exception) -> str:
    return (str(error).strip() or "sbatch gave no reason").splitlines()[-1]
