"""Each job's config, composed once, though the sweeper, the ledger and the launcher all ask."""

from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any

from omegaconf import DictConfig, OmegaConf

from gri.commands.system.composer import Composer, checked, task_overrides
from gri.commands.system.overrides import parsed

_REMEMBERED_JOBS = 500  # a larger sweep composes its jobs again, and holds no more memory


class JobLoader:
    """What sweepers and launchers ask of a config loader, so that a job composes as a run does."""

    def __init__(self, composer: Composer, sweep: DictConfig) -> None:
        self.composer = composer
        self.of_hydra: Any = OmegaConf.to_container(sweep.hydra.overrides.hydra)

    def settings(self, overrides: Sequence[str]) -> Any:
        values = self.composer.values(overrides, self._load(overrides))
        return checked(self.composer.command, values, overrides)

    def load_sweep_config(
        self, master_config: DictConfig, sweep_overrides: list[str]
    ) -> DictConfig:
        return self._load(sweep_overrides)

    def get_group_options(self, group_name: str, results_filter: object = None) -> list[str]:
        return self.composer.options(group_name)

    def _load(self, overrides: Sequence[str]) -> DictConfig:
        """`out` is set afterwards, since a job gets its own only once it has been planned."""
        outs = [each for each in overrides if each.startswith("out=")]
        rest = [each for each in overrides if each not in outs]
        config = deepcopy(_composed(self.composer, *self.of_hydra, *rest))
        for override in filter(None, map(parsed, outs)):
            config.out = override.value()
        config.hydra.overrides.task = [*task_overrides(config.hydra), *outs]
        return config


@lru_cache(_REMEMBERED_JOBS)  # outside the loader, which is sent to every worker on SLURM
def _composed(composer: Composer, *overrides: str) -> DictConfig:
    return composer.load(overrides)
