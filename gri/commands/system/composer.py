"""From a command's arguments, through Hydra, to its typed settings."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra import initialize
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from gri.commands.system import keys, slurm_keys
from gri.commands.system.arguments import Arguments
from gri.commands.system.definition import Definition
from gri.commands.system.mistakes import MISTAKES, explain, first_line
from gri.commands.system.overrides import as_typed, in_grammar, parsed, quote, single_values
from gri.core.errors import InputError
from gri.core.interpolation import literally
from gri.runs.identity import STOPPING

_INCIDENTAL = re.compile(rf"threads=|\+*(logger|trainer|hydra)[=./](?!{'|'.join(STOPPING)})")
_OF_LAUNCHES = re.compile(r"hydra[./](launcher|sweeper|callbacks|job\.(env_\w+|name))\b")
_SEARCH_PATH = "hydra.searchpath="


OmegaConf.register_new_resolver(
    "if", lambda given, then, other: then if given else other, replace=True
)


class Composer:
    """Hydra's loader over one command's config, gri's folders and the user's."""

    def __init__(self, command: Definition[Any], arguments: Arguments) -> None:
        self.command, self.arguments = command, arguments
        for key in arguments.keys:
            if cause := _why_idle(key, arguments) or command.why_idle(key):
                raise InputError(cause)
        self.loader = _loader()
        self.primary = _register(command)
        slurm_keys.register()
        typed = [in_grammar(each, command, arguments.multirun) for each in arguments.overrides]
        self.overrides = [each for each in typed if not each.startswith(_SEARCH_PATH)]
        self._search_path = _search_path(command.config_folders(arguments.folders), typed)
        make_importable(arguments)

    def settings(self, overrides: Sequence[str]) -> Any:
        return checked(self.command, self.values(overrides), overrides)

    def values(self, overrides: Sequence[str], loaded: DictConfig | None = None) -> dict[str, Any]:
        """One job's config, resolved. `loaded` is used up, and saves composing it."""
        config = self.load(overrides) if loaded is None else loaded
        with open_dict(config):
            hydra = config.pop("hydra")
        values = resolved(self.command, self.arguments, config, hydra)
        field = self.command.settings.model_fields.get("out")
        if field and field.is_required() and values["out"] is None:
            values["out"] = default_out(self.command.name, overrides)
        return values

    def config(self) -> DictConfig:
        return as_config(self.values(self.overrides))

    def as_yaml(self, part: str) -> str:
        """What `--cfg job`, `--cfg hydra` or `--cfg all` prints."""
        text = ""
        if part != "job":
            hydra = OmegaConf.masked_copy(self.load(self.overrides).hydra, ["launcher", "sweeper"])
            text = OmegaConf.to_yaml({"hydra": hydra})
        return text if part == "hydra" else text + OmegaConf.to_yaml(self.config())

    def load(self, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        """The config with its `hydra` node, unresolved."""
        inherit = self.command.inherited
        inherited = inherit([self._first_value(each) for each in overrides]) if inherit else []
        everything = [*self._search_path, *inherited, *overrides]
        try:
            config = self.loader.load_configuration(self.primary, everything, mode)
        except (*MISTAKES, ValueError) as error:  # the last is Hydra's answer to `loss=null`
            raise InputError(explain(self, overrides, error, inherited)) from None
        config.hydra.overrides.task = task_overrides(config.hydra)[len(inherited) :]
        return config

    def attempt(self, overrides: Sequence[str]) -> DictConfig:
        """As `load`, but with Hydra's own errors."""
        mode = RunMode.MULTIRUN if self.arguments.multirun else RunMode.RUN
        everything = [*self._search_path, *overrides]
        return self.loader.load_configuration(self.primary, everything, mode)

    def options(self, group: str) -> list[str]:
        found = self.loader.get_group_options(group, overrides=self._search_path)
        return sorted(set(found) - {slurm_keys.NAME})

    def _first_value(self, override: str) -> str:
        read = parsed(override, self.loader)
        return single_values(read)[0] if read else override


def resolved(
    command: Definition[Any], arguments: Arguments, config: DictConfig, hydra: DictConfig
) -> dict[str, Any]:
    """A job's config as plain values, with a record of what was chosen and typed."""
    try:
        values: Any = OmegaConf.to_container(config, resolve=True)
    except MISTAKES as error:
        raise InputError(f"the arguments cannot be read: {first_line(error)}") from None
    for key, entries in values.items():
        if keys.takes_names(command.settings, key) and isinstance(entries, dict):
            values[key] = {as_typed(name): entry for name, entry in entries.items()}
    typed = [each for each in task_overrides(hydra) if not each.startswith("out=")]
    records = {
        "command": command.name,
        "choices": {
            group: choice
            for group, choice in hydra.runtime.choices.items()
            if choice and not re.match("hydra/|local|scale", group)
        },
        "overrides": [*arguments.flags, *typed],
    }
    return values | {key: records[key] for key in records if key in command.settings.model_fields}


def checked(command: Definition[Any], values: dict[str, Any], overrides: Sequence[str]) -> Any:
    return command.checked(values, {each.lstrip("+").partition("=")[0] for each in overrides})


def as_config(values: dict[str, Any]) -> DictConfig:
    config = OmegaConf.create(literally(values))
    OmegaConf.set_struct(config, True)
    return config


def task_overrides(hydra: DictConfig) -> list[str]:
    """As they were typed: reading them one by one would resolve their interpolations."""
    overrides: Any = OmegaConf.to_container(hydra.overrides.task)
    return overrides


def make_importable(arguments: Arguments) -> None:
    """A user's YAML may name a class in a module beside it, or in the working folder."""
    places = [*arguments.folders, *([Path.cwd()] if arguments.config_dirs else [])]
    sys.path += [str(place) for place in places if str(place) not in sys.path]


def default_out(name: str, overrides: Sequence[str]) -> str:
    """The same command gets the same folder, and so resumes."""
    from gri.core.cache import fingerprint  # late: a look-up has no use for the cache's libraries

    decisive = sorted(each for each in overrides if not _INCIDENTAL.match(each))
    chosen = dict(each.partition("=")[::2] for each in decisive)
    label = re.sub(r"\W", "-", chosen.pop("data", "demo") if name == "train" else name)
    return f"runs/{label}-{fingerprint(decisive)[:6]}" if chosen else f"runs/{label}"


def _why_idle(key: str, arguments: Arguments) -> str | None:
    """Hydra takes these keys, and nothing here would read them."""
    if key.partition(".")[0] in (*keys.RECORDS, "settings_from", "normalization"):
        return f"there is no key '{key}'; gri records that by itself"
    if not re.match(r"hydra[./]", key) or key in ("hydra.searchpath", "hydra.mode"):
        return None
    if key == "hydra.sweeper.storage":
        return f"{key} is not supported; the same command with the same out= resumes a search"
    if not _OF_LAUNCHES.match(key):
        return f"{key} has no effect, since gri has its own folders and logs; out= names the folder"
    if not arguments.launches and not key.startswith("hydra.launcher"):
        return f"{key} has no effect without -m or a launcher"
    return None


def _loader() -> ConfigLoader:
    """The caller may be a Hydra program itself, so its global Hydra is put back."""
    shared = GlobalHydra.instance()
    callers = shared.hydra
    shared.clear()
    try:
        initialize(job_name="gri", version_base="1.3")
        return shared.config_loader()
    finally:
        shared.hydra = callers


def _register(command: Definition[Any]) -> str:
    """Store the primary config: the settings' defaults, and over them the command's file."""
    path = keys.config_file(command.name)
    node = {"defaults": ["_self_", *([path.stem] if path else [])]}
    name = re.sub(r"\W", "_", f"gri {command.name}")
    ConfigStore.instance().store(name, node | keys.defaults(command.settings), provider="gri")
    return name


def _search_path(folders: Sequence[Path], typed: Sequence[str]) -> list[str]:
    """One override for these folders and any that `hydra.searchpath=` names."""
    places = [f"file://{folder}" for folder in folders]
    for override in (parsed(each) for each in typed if each.startswith(_SEARCH_PATH)):
        if not isinstance(named := override and override.value(), list):
            raise InputError(f"{_SEARCH_PATH} must be a list, as in [file:///home/me/conf]")
        places += map(str, named)
    return [f"{_SEARCH_PATH}[{','.join(map(quote, places))}]"] if places else []
