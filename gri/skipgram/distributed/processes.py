"""Who started a run's processes: torchrun, srun, or `spawn` here."""

import logging
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue

from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
)
from torch import multiprocessing

from gri.core.errors import InputError


class PlainEnvironment(LightningEnvironment):
    def teardown(self) -> None:
        """Lightning's deletes WORLD_SIZE, which the next training in this process needs."""


@dataclass(frozen=True)
class Launch:
    """This process's place among those that were started together."""

    launcher: str
    rank: int
    processes: int
    nodes: int
    cores: int | None = None  # where the launcher has set some aside for this process

    @classmethod
    def detect(cls) -> "Launch | None":
        env = os.environ
        if "LOCAL_WORLD_SIZE" in env:
            processes, here = int(env["WORLD_SIZE"]), int(env["LOCAL_WORLD_SIZE"])
            return cls("torchrun", int(env["RANK"]), processes, processes // here)
        # SLURM_NTASKS would not do: a batch script has it too, though it runs only once.
        if (tasks := int(env.get("SLURM_STEP_NUM_TASKS", 1))) > 1:
            nodes, cores = int(env["SLURM_STEP_NUM_NODES"]), int(env.get("SLURM_CPUS_PER_TASK", 1))
            return cls("srun", int(env["SLURM_PROCID"]), tasks, nodes, cores)
        return None

    def require(self, devices: int, nodes: int) -> None:
        """Refuse a shape with which the ranks would wait for each other in vain."""
        if self.launcher == "srun" and "SLURM_NTASKS_PER_NODE" not in os.environ:
            raise InputError(f"give srun --ntasks-per-node={devices}, and not only --ntasks")
        if (self.processes, self.nodes) != (devices * nodes, nodes):
            raise InputError(
                f"trainer.devices={devices} trainer.num_nodes={nodes}, but {self.launcher} "
                f"started {self.processes} processes on {self.nodes} nodes"
            )

    def environment(self) -> ClusterEnvironment:
        if self.launcher == "srun":
            return SLURMEnvironment(auto_requeue=False)  # only submitit requeues
        return PlainEnvironment()


def spawn(count: int, job: Callable[[], object]) -> None:
    """Do `job` in `count` new processes, as torchrun would. If one fails, all are ended.

    Lightning's own launcher repeats the command line, which suits no sweep or notebook.
    """
    variables = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(PlainEnvironment().main_port),
        "NODE_RANK": "0",
        "WORLD_SIZE": str(count),
        "LOCAL_WORLD_SIZE": str(count),
    }
    faults = multiprocessing.get_context("spawn").SimpleQueue()
    level = logging.getLogger("gri").getEffectiveLevel()
    ranks = multiprocessing.spawn(_work, (job, variables, level, faults), count, join=False)
    try:
        while not ranks.join():
            pass
    except (multiprocessing.ProcessExitedException, multiprocessing.ProcessRaisedException):
        if faults.empty():
            raise
        raise faults.get() from None
    finally:
        for process in ranks.processes:
            process.terminate()  # one that is training saves first
        for process in ranks.processes:
            process.join()


def _work(
    rank: int, job: Callable[[], object], variables: dict[str, str], level: int, faults: SimpleQueue
) -> None:
    os.environ.update(variables, RANK=str(rank), LOCAL_RANK=str(rank))
    if sys.platform == "linux":
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gri").setLevel(logging.ERROR if rank else level)
    try:
        job()
    except InputError as fault:
        faults.put(fault)
        sys.exit(1)
