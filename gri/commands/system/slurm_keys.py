"""The keys of `hydra/launcher=slurm`: the submitit launcher's, and two that it lacks."""

from dataclasses import dataclass, field

from hydra.core.config_store import ConfigStore
from hydra_plugins.hydra_submitit_launcher.config import SlurmQueueConf

NAME = "gri_slurm"


@dataclass
class SlurmKeys(SlurmQueueConf):
    srun_args: list[str] = field(default_factory=list)
    jobs_per_worker: int = 1


def register() -> None:
    ConfigStore.instance().store(NAME, SlurmKeys, group="hydra/launcher", provider="gri")
