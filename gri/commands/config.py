"""From `key=value` arguments to a composed Hydra config, with short messages for mistakes."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from gri.commands.arguments import Arguments
from gri.core.cache import fingerprint
from gri.core.errors import InputError
from gri.core.options import unknown_key, unquote
from gri.runs.identity import CONF

MISTAKES = HydraException, OmegaConfBaseException, yaml.YAMLError

_PATH_KEY = re.compile(
    r"out|source|target|\w+\.vectors|data\.(\w+_(text|vectors|url)|train|dev|test|dictionary)"
)
_INCIDENTAL = re.compile(r"threads=|\+*(logger|trainer|hydra)[=./]")


def compose(name: str, arguments: Sequence[str]) -> DictConfig:
    """The config of one run of `gri train` or `gri map`."""
    parsed = Arguments.parse(arguments)
    return Composer(name, parsed).run([quoted(each) for each in parsed.overrides])


class Composer:
    """Hydra's loader over gri's folder and the user's. It leaves the global Hydra alone."""

    def __init__(self, name: str, arguments: Arguments) -> None:
        self.name, self.arguments = name, arguments
        version.setbase("1.3")
        setup_globals()
        JobRuntime().set("name", "gri")
        path = create_config_search_path(f"file://{CONF}")
        for folder in arguments.folders:
            path.prepend("user", f"file://{folder}", anchor="schema")
        self.loader = ConfigLoaderImpl(path)
        make_importable(arguments)

    def load(self, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        """The config with its `hydra` node, unresolved."""
        try:
            return self.loader.load_configuration(self.name, list(overrides), mode)
        except (*MISTAKES, ValueError) as error:  # the last is Hydra's answer to `loss=null`
            raise InputError(self.explain(error, overrides)) from None

    def run(self, overrides: Sequence[str]) -> DictConfig:
        """What the pipeline takes."""
        config = self.load(overrides)
        with open_dict(config):
            hydra = config.pop("hydra")
        try:
            complete(self.name, config, hydra, self.arguments)
        except MISTAKES as error:
            raise InputError(self.explain(error, overrides)) from None
        if config.out is None:
            config.out = default_out(self.name, overrides)
        return config

    def explain(self, error: Exception, overrides: Sequence[str]) -> str:
        """Hydra's error in one line."""
        if isinstance(error, yaml.YAMLError):
            return "a config file is not YAML: " + " ".join(str(error).split())
        first = str(error).strip().splitlines()[0]
        if isinstance(error, OverrideParseException):
            return f"'{error.override}' cannot be read; put a value with odd characters in quotes"
        if "Ambiguous value" in first or "requires --multirun" in first:
            return f"{first}; a list of values needs -m"
        chosen = [each for each in overrides if self._options(each.partition("=")[0])]
        if isinstance(error, MissingConfigException | ValueError):
            for override in chosen:
                group, _, value = override.partition("=")
                if not {*map(unquote, value.split(","))} <= {*self._options(group)}:
                    return f"{override}: must be one of {', '.join(self._options(group))}"
        if missing := re.match(r"Could not override '(.+?)'", first):
            return self._no_such_key(missing[1], chosen)
        if wrong := re.match(r"Error merging override (.+)", first):
            return f"{wrong[1]}: {str(error.__context__).splitlines()[0]}"
        return f"the arguments cannot be read: {first}"

    def _options(self, group: str) -> list[str]:
        is_name = re.fullmatch(r"\+?\w+([/.]\w+)*", group)
        return sorted(self.loader.get_group_options(group.lstrip("+"))) if is_name else []

    def _no_such_key(self, key: str, chosen: Sequence[str]) -> str:
        plain = self.loader.load_configuration(self.name, [], RunMode.RUN)
        groups = plain.hydra.runtime.choices
        kept = [each for each in chosen if each.partition("=")[0] in groups]
        config = self.loader.load_configuration(self.name, kept, RunMode.RUN)
        values = OmegaConf.to_container(config)
        assert isinstance(values, dict)
        values["hydra"] = {part: values["hydra"][part] for part in ("launcher", "sweeper")}
        known = set(_keys(values)) - {"hydra"} | {"experiment"}
        group, _, name = key.rpartition(".")
        homes = [each for each in known if each.endswith(f".{name}") and not group]
        if homes:
            return f"there is no key '{key}'; did you mean {min(homes, key=len)}?"
        siblings = {each for each in known if each.rpartition(".")[0] == group}
        choice = config.hydra.runtime.choices.get(group.replace("hydra.", "hydra/"))
        if group == "data" and choice not in (None, "files") and _PATH_KEY.fullmatch(key):
            return f"there is no key '{key}'; files are named with data=files"
        if group == "hydra.launcher" and choice == "basic":
            return f"there is no key '{key}'; it needs hydra/launcher=slurm"
        if choice and not siblings:
            return f"there is no key '{key}'; {group}={choice} has no keys"
        if self.name == "map" and key in OmegaConf.load(CONF / "train.yaml"):
            return f"there is no key '{key}' in gri map, which trains nothing"
        return unknown_key(key, sorted(siblings or (k for k in known if "hydra." not in k)))


def complete(name: str, config: DictConfig, hydra: DictConfig, arguments: Arguments) -> None:
    """Resolve a job's config, and record in it what was chosen and typed."""
    OmegaConf.resolve(config)
    typed = [each for each in hydra.overrides.task if not each.startswith("out=")]
    with open_dict(config):
        config.command = name
        config.choices = {
            group: choice
            for group, choice in hydra.runtime.choices.items()
            if choice and not re.match("hydra/|local|scale", group)
        }
        config.overrides = [*arguments.flags, *map(_literal, typed)]


def make_importable(arguments: Arguments) -> None:
    """A user's YAML may name a class in a module beside it, or in the working folder."""
    places = [*arguments.folders, *([Path.cwd()] if arguments.config_dirs else [])]
    sys.path += [str(place) for place in places if str(place) not in sys.path]


def quoted(argument: str, sweep: bool = False) -> str:
    """Hydra's grammar refuses bare Cyrillic letters anywhere, and brackets or commas in a path.

    In a sweep commas part the values, unless they are in `out` or in the name of a file.
    """
    key, _, value = argument.partition("=")
    is_path = _PATH_KEY.fullmatch(key.lstrip("+"))
    if value == "null" or (value.isascii() and not is_path) or _is_quoted(argument):
        return argument
    if listed := re.fullmatch(r"\[([^'\"]*)\]", value) if not is_path else None:
        return f"{key}=[{','.join(quote(each.strip()) for each in listed[1].split(','))}]"
    is_list = sweep and key != "out" and "," in value and not _names_a_file(value)
    values = value.split(",") if is_list else [value]
    return f"{key}=" + ",".join(each if each == "null" else quote(unquote(each)) for each in values)


def quote(value: str) -> str:
    return "'" + re.sub(r"(\\*)('|\Z)", lambda m: 2 * m[1] + "\\'" * bool(m[2]), value) + "'"


def default_out(name: str, overrides: Sequence[str]) -> str:
    """The same command gets the same folder, and so resumes."""
    decisive = sorted(each for each in overrides if not _INCIDENTAL.match(each))
    chosen = dict(each.partition("=")[::2] for each in decisive)
    label = re.sub(r"\W", "-", chosen.pop("data", "demo")) if name == "train" else name
    return f"runs/{label}-{fingerprint(decisive)[:6]}" if chosen else f"runs/{label}"


def _is_quoted(argument: str) -> bool:
    if not re.search("['\"]", argument) or not re.search(r"^[^=]*=(\w+\(|\[)?['\"]", argument):
        return False
    try:
        OverridesParser.create().parse_overrides([argument])
    except OverrideParseException:
        return False
    return True


def _names_a_file(value: str) -> bool:
    try:
        return Path(value).expanduser().exists()
    except OSError:  # a long list is too long for a name
        return False


def _literal(text: str) -> str:
    """Text that OmegaConf will not take for an interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def _keys(node: object, prefix: str = "") -> Iterator[str]:
    for key, value in node.items() if isinstance(node, dict) else ():
        if not key.startswith("_"):
            yield f"{prefix}{key}"
            yield from _keys(value, f"{prefix}{key}.")
