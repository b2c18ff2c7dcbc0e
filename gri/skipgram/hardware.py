"""Where training runs: the `trainer` group."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import torch
from joblib import cpu_count
from pydantic import PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass
from threadpoolctl import threadpool_limits

from gri.core.errors import InputError
from gri.skipgram.distributed import processes
from gri.skipgram.distributed.processes import Launch, PlainEnvironment
from gri.skipgram.distributed.ranks import Ranks


@dataclass(frozen=True)
class Hardware:
    accelerator: Literal["cpu", "gpu"] = "cpu"
    devices: PositiveInt = 1  # processes on each node
    num_nodes: PositiveInt = 1
    checkpoint_minutes: PositiveFloat = 5
    merge_every: PositiveInt = 2  # slabs between the fused engine's merges

    def __post_init__(self) -> None:
        if self.accelerator == "gpu":
            if not (found := _cuda_devices()):
                raise InputError("trainer.accelerator=gpu, but torch finds no CUDA device here")
            if found < self.devices:
                raise InputError(f"trainer.devices={self.devices}, but torch finds {found} here")
        if launch := self._launch:
            launch.require(self.devices, self.num_nodes)

    @property
    def device(self) -> torch.device:
        """Where the stages after training run."""
        return torch.device("cuda" if self.accelerator == "gpu" else "cpu")

    @property
    def ranks(self) -> int:
        return self.devices * self.num_nodes

    @property
    def is_leader(self) -> bool:
        """Whether this process is rank 0, the only one that writes."""
        launch = self._launch
        return launch is None or launch.rank == 0

    @property
    def must_spawn(self) -> bool:
        """Whether several processes are asked for, and no launcher has started them."""
        return self.ranks > 1 and self._launch is None

    def spawn(self, job: Callable[[], object]) -> None:
        """Do `job` on every rank, and wait for all."""
        if self.num_nodes > 1:
            raise InputError(
                f"trainer.num_nodes={self.num_nodes} needs a process on each node: "
                "use hydra/launcher=slurm, srun or torchrun"
            )
        processes.spawn(self.devices, job)

    @contextmanager
    def threads(self, count: int | None) -> Iterator[None]:
        """Use `count` threads, or this process's share of the cores, and then as many as before."""
        before, launch = torch.get_num_threads(), self._launch
        share = launch.cores if launch else None
        count = count or max(1, min(cpu_count(), share or cpu_count() // self.devices))
        torch.set_num_threads(count)
        try:
            with threadpool_limits(count):
                yield
        finally:
            torch.set_num_threads(before)

    def alone(self) -> "Hardware":
        """One process of the same kind, even inside a job of several."""
        return Hardware(self.accelerator, checkpoint_minutes=self.checkpoint_minutes)

    def trainer_arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {"accelerator": self.accelerator, "devices": self.devices}
        if self.ranks == 1:
            return arguments | {"plugins": [PlainEnvironment()]}
        launch = self._launch
        if launch is None:
            raise InputError(f"{self.ranks} ranks must train inside `spawn`, srun or torchrun")
        return arguments | {
            "num_nodes": self.num_nodes,
            "strategy": Ranks(self.merge_every),
            "plugins": [launch.environment()],
        }

    @property
    def _launch(self) -> Launch | None:
        return Launch.detect() if self.ranks > 1 else None


def _cuda_devices() -> int:
    return torch.cuda.device_count() if torch.cuda.is_available() else 0
