"""Where training runs: the `trainer` group."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import field, fields
from inspect import signature
from typing import Any, Literal

import torch
from joblib import cpu_count
from pydantic import PositiveFloat, PositiveInt, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass
from pytorch_lightning import Trainer
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from gri.core.errors import InputError
from gri.core.options import unknown_key
from gri.core.torch_threads import on_threads
from gri.skipgram.distributed import processes
from gri.skipgram.distributed.processes import Launch, PlainEnvironment
from gri.skipgram.distributed.ranks import Ranks

_REASONS = {
    "give epochs=, or trainer.max_steps=": (
        *("max_epochs", "limit_train_batches", "overfit_batches", "fast_dev_run"),
    ),
    "give checks=": ("val_check_interval", "check_val_every_n_epoch", "limit_val_batches"),
    "choose from the group of that name": ("callbacks", "logger"),
    "gri chooses it by trainer.devices and trainer.num_nodes": ("strategy", "plugins"),
    "the engines take their own steps, in 32 bits": (
        *("precision", "accumulate_grad_batches", "gradient_clip_val", "gradient_clip_algorithm"),
    ),
    "gri has its own checkpoint, bar and log": ("enable_checkpointing", "barebones"),
    "it would have no effect here": (
        *("limit_test_batches", "limit_predict_batches", "inference_mode", "sync_batchnorm"),
        *("use_distributed_sampler", "reload_dataloaders_every_n_epochs", "model_registry"),
        "enable_autolog_hparams",
    ),
}
_NOT_PASSED = {key: reason for reason, keys in _REASONS.items() for key in keys}


@dataclass(frozen=True)
class Hardware:
    accelerator: Literal["cpu", "gpu"] = "cpu"
    devices: PositiveInt = 1  # processes on each node
    num_nodes: PositiveInt = 1
    checkpoint_minutes: PositiveFloat = 5
    merge_every: PositiveInt = 2  # slabs between the fused engine's merges
    arguments: dict[str, Any] = field(default_factory=dict)  # any others of Lightning's Trainer

    def __post_init__(self) -> None:
        if self.accelerator == "gpu":
            if not (found := _cuda_devices()):
                require_cuda_build()
                needs = f"CUDA {torch.version.cuda}, which the driver must support"
                cause = f"torch finds no CUDA device here. It is built for {needs}"
                raise InputError(f"trainer.accelerator=gpu, but {cause}")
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

    def threads(self, count: int | None) -> AbstractContextManager[None]:
        """Use `count` threads, or this process's share of the cores, and then as many as before."""
        share = launch.cores if (launch := self._launch) else None
        return on_threads(count or max(1, min(cpu_count(), share or cpu_count() // self.devices)))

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


def configured(**keys: Any) -> Hardware:
    """From the keys of the `trainer` group. Those that are not ours go to Lightning's Trainer."""
    ours = [each.name for each in fields(Hardware) if each.name != "arguments"]
    passed = {key: value for key, value in keys.items() if key not in ours}
    for key, value in passed.items():
        if key not in (theirs := signature(Trainer).parameters):
            known = [f"trainer.{name}" for name in {*ours, *theirs} - _NOT_PASSED.keys()]
            raise InputError(unknown_key(f"trainer.{key}", sorted(known)))
        if key in _NOT_PASSED:
            raise InputError(f"trainer.{key} cannot be set; {_NOT_PASSED[key]}")
        _try_trainer(key, value)
    given = {key: value for key, value in passed.items() if value is not None}
    return Hardware(**{key: keys[key] for key in ours if key in keys}, arguments=given)


def _try_trainer(key: str, value: Any) -> None:
    """The real one is made only after the target has been trained."""
    if value is None:
        return
    try:
        if key.endswith("_steps"):
            TypeAdapter(PositiveInt).validate_python(value, strict=True)
        logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
        Trainer(**{key: value}, accelerator="cpu", logger=False, plugins=[PlainEnvironment()])
    except ValidationError:
        raise InputError(f"trainer.{key}={value}: must be a whole number above 0") from None
    except (MisconfigurationException, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"trainer.{key}={value}: {error}") from None


def require_cuda_build() -> None:
    """Unlike a card, this can be checked on a login node."""
    if not (torch.version.cuda or torch.version.hip):
        advice = "install a CUDA build; in a clone, delete .venv and run `make install TORCH=cuda`"
        raise InputError(f"trainer.accelerator=gpu, but this torch is built for CPUs; {advice}")


def _cuda_devices() -> int:
    return torch.cuda.device_count() if torch.cuda.is_available() else 0
