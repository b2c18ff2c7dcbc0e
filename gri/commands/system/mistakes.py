"""Why Hydra refused some overrides, in one line. They are tried again, one kind at a time."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import yaml
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from gri.commands.system.arguments import Arguments
from gri.commands.system.definition import Definition
from gri.commands.system.keys import RECORDS
from gri.commands.system.overrides import GROUP_PATH, as_typed, parsed
from gri.core.options import unknown_key, unquote

MISTAKES = HydraException, OmegaConfBaseException, yaml.YAMLError


class Loader(Protocol):
    """What is needed of a `Composer`."""

    command: Definition[Any]
    arguments: Arguments

    def attempt(self, overrides: Sequence[str]) -> DictConfig: ...
    def options(self, group: str) -> list[str]: ...


def explain(
    composer: Loader, typed: Sequence[str], error: Exception, inherited: Sequence[str] = ()
) -> str:
    if isinstance(error, yaml.YAMLError):
        return "a config file is not YAML: " + " ".join(str(error).split())
    try:
        cause = _wrong_override(composer, typed, inherited)
    except (*MISTAKES, ValueError):  # the fault is in the files that were chosen
        cause = None
    return cause or f"the arguments cannot be read: {first_line(error)}"


def first_line(error: BaseException) -> str:
    """Of the innermost error that Hydra wrapped."""
    inner = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else error
    return str(inner).strip().partition("\n")[0]


def _wrong_override(composer: Loader, typed: Sequence[str], inherited: Sequence[str]) -> str | None:
    options = {override: _options(composer, override) for override in typed}
    for override in typed:
        if cause := _wrong_by_itself(composer, override, options[override]):
            return cause

    choices = [*inherited, *(override for override in typed if options[override])]
    chosen = composer.attempt(choices)
    known = set(_keys(OmegaConf.to_container(chosen)))
    values = [override for override in typed if not options[override]]
    # Those whose keys are unknown come first, since each attempt takes a while.
    for override in sorted(values, key=lambda each: each.partition("=")[0] in known):
        try:
            composer.attempt([*choices, override])
        except (*MISTAKES, ValueError) as error:
            key = override.partition("=")[0]
            if key[0] in "+~" or key in known:
                return f"{as_typed(override)}: {first_line(error)}"
            return _no_such_key(composer, chosen, key)
    return None


def _options(composer: Loader, override: str) -> list[str]:
    group = override.partition("=")[0]
    return composer.options(group.lstrip("+")) if re.fullmatch(r"\+?\w+([/.]\w+)*", group) else []


def _wrong_by_itself(composer: Loader, override: str, options: list[str]) -> str | None:
    key, _, value = override.partition("=")
    if not parsed(f"{key}=0"):
        return _no_such_key(composer, composer.attempt([]), key)
    if not (read := parsed(override)):
        return f"'{override}' cannot be read; put a value with odd characters in quotes"
    if read.is_sweep_override() and not composer.arguments.multirun:
        return f"{override}: a list of values needs -m"
    if read.is_sweep_override() and read.is_hydra_override():
        return f"{override}: Hydra's own keys cannot be swept"
    if options and not read.is_sweep_override() and unquote(value) not in options:
        return f"{override}: must be one of {', '.join(options)}"
    return None


def _no_such_key(composer: Loader, config: DictConfig, key: str) -> str:
    values: Any = OmegaConf.to_container(config)
    hydra = values.pop("hydra")
    if composer.command.outputs:
        values["hydra"] = {part: hydra[part] for part in ("launcher", "sweeper")}
    known = (set(_keys(values)) | set(composer.command.groups)) - {"hydra", *RECORDS}
    group, _, name = key.rpartition(".")
    if homes := [each for each in known if each.endswith(f".{name}") and not group]:
        return f"there is no key '{key}'; did you mean {' or '.join(_shallowest(homes))}?"
    siblings = {each for each in known if each.rpartition(".")[0] == group}
    choice = hydra["runtime"]["choices"].get(group.replace("hydra.", "hydra/"))
    if group == "data" and choice not in (None, "files") and GROUP_PATH.fullmatch(key):
        return f"there is no key '{key}'; files are named with data=files"
    if group == "hydra.launcher" and choice == "basic":
        return f"there is no key '{key}'; it needs hydra/launcher=slurm"
    if choice and not siblings:
        return f"there is no key '{key}'; {group}={choice} has no keys"
    return unknown_key(key, sorted(siblings or (each for each in known if "hydra." not in each)))


def _shallowest(keys: Sequence[str]) -> list[str]:
    depth = min(key.count(".") for key in keys)
    return sorted(key for key in keys if key.count(".") == depth)


def _keys(node: object, prefix: str = "") -> Iterator[str]:
    for key, value in node.items() if isinstance(node, dict) else ():
        if not str(key).startswith("_"):
            yield f"{prefix}{key}"
            yield from _keys(value, f"{prefix}{key}.")
