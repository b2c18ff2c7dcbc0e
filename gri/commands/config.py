"""From `key=value` arguments to a composed Hydra config, with short messages for mistakes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import hydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from gri.text.cache import fingerprint
from gri.text.errors import InputError
from gri.text.options import unknown_key, unquote

_PACKAGE = Path(__file__).parents[1]
# A wheel has `conf` inside the package, and a checkout has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

_PATH_KEY = re.compile(
    r"out|source|target|graph\.vectors|data\.(\w+_(text|vectors|url)|train|dev|test|dictionary)"
)
_INCIDENTAL = re.compile(r"threads=|logger[=.]|trainer[=.]")


def choices(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def quoted(argument: str) -> str:
    """Hydra's grammar refuses a bare path with Cyrillic letters, brackets or commas in it."""
    key, _, value = argument.partition("=")
    if not _PATH_KEY.fullmatch(key.lstrip("+")) or value == "null":
        return argument
    return key + "='" + re.sub(r"(\\*)('|$)", _escaped, unquote(value)) + "'"


def _escaped(match: re.Match[str]) -> str:
    return 2 * match[1] + "\\'" * bool(match[2])


def compose(name: str, arguments: Sequence[str]) -> DictConfig:
    """The config of one run of `gri train` or `gri map`."""
    for argument in arguments:
        if "=" not in argument and not argument.startswith("~"):
            raise InputError(f"'{argument}' is not of the form key=value")
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        try:
            config = hydra.compose(name, [quoted(argument) for argument in arguments])
            OmegaConf.resolve(config)
        except (HydraException, OmegaConfBaseException) as error:
            raise InputError(_explain(error, name, arguments)) from None
    if config.out is None:
        config.out = default_out(name, arguments)
    return config


def default_out(name: str, arguments: Sequence[str]) -> str:
    """The same command gets the same folder, and so resumes."""
    decisive = sorted(argument for argument in arguments if not _INCIDENTAL.match(argument))
    chosen = dict(argument.partition("=")[::2] for argument in decisive)
    label = chosen.pop("data", "demo") if name == "train" else name
    return f"runs/{label}-{fingerprint(decisive)[:6]}" if chosen else f"runs/{label}"


def _explain(error: Exception, name: str, arguments: Sequence[str]) -> str:
    groups = []
    for argument in arguments:
        key, _, value = argument.partition("=")
        if (
            (CONF / key).is_dir()
            and "_" not in key
            and key in _keys(hydra.compose(name)) | {"experiment"}
        ):
            if value not in choices(key):
                hint = "; a list of values needs -m" if "," in value else ""
                return f"{argument}: must be one of {', '.join(choices(key))}{hint}"
            groups.append(argument)
    if missing := re.match(r"Could not override '(.+?)'", str(error)):
        known = _keys(hydra.compose(name, groups)) | {"experiment"}
        siblings = {key for key in known if key.rpartition(".")[0] == missing[1].rpartition(".")[0]}
        advice = "; files are named with data=files" * (
            missing[1].startswith("data.") and name == "train" and "data=files" not in groups
        )
        return unknown_key(missing[1], sorted(siblings or known)) + advice
    if "Ambiguous value" in str(error):
        return str(error).splitlines()[0] + "; a list of values needs -m"
    return f"the arguments cannot be read: {str(error).splitlines()[0]}"


def _keys(config: DictConfig) -> set[str]:
    def walk(node: DictConfig, prefix: str) -> Iterator[str]:
        for key, value in node.items_ex(resolve=False):
            if not str(key).startswith("_"):
                yield f"{prefix}{key!s}"
                if isinstance(value, DictConfig):
                    yield from walk(value, f"{prefix}{key!s}.")

    return set(walk(config, ""))
