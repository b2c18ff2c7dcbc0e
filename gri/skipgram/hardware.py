"""Where training runs: the `trainer` group."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import torch
from joblib import cpu_count
from pydantic import PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass
from pytorch_lightning.plugins.environments import LightningEnvironment
from threadpoolctl import threadpool_limits

from gri.text.errors import InputError


@dataclass(frozen=True)
class Hardware:
    accelerator: Literal["cpu", "gpu"] = "cpu"
    devices: PositiveInt = 1  # processes on each node
    num_nodes: PositiveInt = 1
    checkpoint_minutes: PositiveFloat = 5

    def __post_init__(self) -> None:
        if self.accelerator == "gpu" and not torch.cuda.is_available():
            raise InputError("trainer.accelerator=gpu, but torch finds no CUDA device here")

    @property
    def device(self) -> torch.device:
        """Where the stages after training run."""
        return torch.device("cuda" if self.accelerator == "gpu" else "cpu")

    @property
    def is_leader(self) -> bool:
        """Whether this process is rank 0, the only one that writes."""
        return True

    @contextmanager
    def threads(self, count: int | None) -> Iterator[None]:
        """Use `count` threads, or this process's share of the cores, and then as many as before."""
        before = torch.get_num_threads()
        count = count or max(1, cpu_count() // self.devices)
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
        return {"accelerator": self.accelerator, "devices": 1, "plugins": [LightningEnvironment()]}
