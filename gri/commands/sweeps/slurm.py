"""What gri adds to the submitit launcher: ranks from the resources, and a wait for every job."""

import logging
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from omegaconf import DictConfig, open_dict
from submitit.core.utils import FailedJobError, UncompletedJobError
from submitit.slurm.slurm import SlurmInfoWatcher, SlurmJob

from gri.commands.system.composer import task_overrides
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_SHORTEST_POLL, _LONGEST_POLL = 2, 60  # seconds; the longer the jobs take, the less often gri asks


def is_launcher(launcher: DictConfig) -> bool:
    return launcher._target_.endswith(".SlurmLauncher")


def prepare(config: DictConfig) -> list[str]:
    """Ask for one task a GPU. Returns the `trainer` overrides that match the resources."""
    if not shutil.which("sbatch"):
        raise InputError("hydra/launcher=slurm, but there is no sbatch here; use a login node")
    launcher = config.hydra.launcher
    launcher.tasks_per_node = max(launcher.tasks_per_node, launcher.gpus_per_node or 1)
    if launcher.gpus_per_task and launcher.tasks_per_node > 1:
        # SLURM would show each task its own GPU alone, but Lightning and NCCL need the node's.
        launcher.gpus_per_node = launcher.gpus_per_task * launcher.tasks_per_node
        launcher.gpus_per_task = None
    if launcher.cpus_per_task:  # from SLURM 22.05 to 23.02, srun does not inherit it from sbatch
        cores = f"--cpus-per-task={launcher.cpus_per_task}"
        with open_dict(launcher):
            launcher.srun_args = [cores, *launcher.get("srun_args", [])]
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


def take_jobs_per_worker(launcher: DictConfig) -> int:
    """It is taken out, since submitit refuses a key that it does not know."""
    with open_dict(launcher):
        count = launcher.pop("jobs_per_worker", 1)
    if count < 1:
        raise InputError("hydra.launcher.jobs_per_worker must be 1 or more")
    if count > 1 and launcher.nodes * launcher.tasks_per_node > 1:
        raise InputError("hydra.launcher.jobs_per_worker is for jobs of one task on one node")
    return count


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
        super().__init__()
        self.logs = logs
        self.ids: list[str] = []
        self.queued: set[str] = set()
        self.began = self.due = time.monotonic()

    @property
    def array(self) -> str:
        return self.ids[0].partition("_")[0]

    def register_job(self, job_id: str) -> None:
        if job_id in self.ids:
            return
        self.ids.append(job_id)
        self.queued.add(job_id)
        if len(self.ids) == 1:
            log.info("Submitted as SLURM job %s, with logs in %s", self.array, self.logs)

    def get_info(self, job_id: str, mode: str = "standard") -> dict[str, str]:
        if mode == "force" or (mode == "standard" and time.monotonic() >= self.due):
            self.update()
        return {"State": "RUNNING" if job_id in self.queued else "ENDED"}

    def update(self) -> None:
        flags = "--all", "--array", "--noheader", f"--user={os.getuid()}", "--format=%i"
        answer = subprocess.run(["squeue", *flags], capture_output=True, text=True, check=False)
        if answer.returncode == 0:  # a busy controller may not answer, and the jobs go on
            self.queued = set(answer.stdout.split())
        now = time.monotonic()
        self.due = now + min(max((now - self.began) / 4, _SHORTEST_POLL), _LONGEST_POLL)


def _last_line(error: Exception) -> str:
    return (str(error).strip() or "sbatch gave no reason").splitlines()[-1]
