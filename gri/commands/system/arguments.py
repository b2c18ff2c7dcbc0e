"""The flags that every command takes. Hydra is not imported here, so that help is quick."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import platformdirs

from gri.core.errors import InputError
from gri.runs.identity import CONF

_IMPLY_MULTIRUN = "hydra/sweeper=", "hydra.mode=MULTIRUN"


@dataclass
class Arguments:
    overrides: list[str] = field(default_factory=list)
    config_dirs: list[Path] = field(default_factory=list)
    multirun: bool = False
    help: bool = False
    shown: str | None = None  # the part of the config that --cfg asks for

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> Self:
        parsed, rest = cls(), list(arguments)
        if {"-h", "--help"} & set(rest):
            parsed.help = True
        while rest:
            argument = rest.pop(0)
            flag, _, value = argument.partition("=")
            if argument in ("-m", "--multirun"):
                parsed.multirun = True
            elif flag in ("--config-dir", "-cd"):
                parsed.config_dirs.append(_folder(value or (rest.pop(0) if rest else "")))
            elif flag in ("--cfg", "-c"):
                named = rest[:1] in (["job"], ["hydra"], ["all"])
                parsed.shown = value or (rest.pop(0) if named else "job")
            elif argument == "out=":  # as an unset shell variable leaves it
                raise InputError("out= needs the name of a folder or a file")
            elif re.match(r"[^-~=][^=]*=|~hydra\.", argument):
                parsed.overrides.append(argument)
                parsed.multirun |= argument.startswith(_IMPLY_MULTIRUN)
            elif not parsed.help and argument != "--resolve":  # --cfg always resolves
                raise InputError(_not_understood(argument))
        if not parsed.help and (twice := [k for k, n in Counter(parsed.keys).items() if n > 1]):
            raise InputError(f"{twice[0]}= is given twice; give it once")
        return parsed

    @property
    def keys(self) -> list[str]:
        return [each.lstrip("+~").partition("=")[0] for each in self.overrides]

    @property
    def folders(self) -> list[Path]:
        """Where configs are looked for after gri's own folder."""
        own = Path(os.environ.get("GRI_CONFIG") or platformdirs.user_config_dir("gri"))
        return [*self.config_dirs, *([own.absolute()] if own.is_dir() else [])]

    @property
    def flags(self) -> list[str]:
        return [f"--config-dir={folder}" for folder in self.config_dirs]

    @property
    def launches(self) -> bool:
        """Whether the work goes through one of Hydra's launchers."""
        return self.multirun or any(each.startswith("hydra/launcher=") for each in self.overrides)


def choices(group: str, folders: Sequence[Path] = ()) -> list[str]:
    return sorted({path.stem for top in (CONF, *folders) for path in (top / group).glob("*.yaml")})


def _folder(name: str) -> Path:
    if not name:
        raise InputError("--config-dir needs a folder")
    if not (folder := Path(name).expanduser()).is_dir():
        raise InputError("no such folder", folder)
    return folder.absolute()


def _not_understood(argument: str) -> str:
    if argument.startswith("-"):
        flags = "-m, --cfg, --config-dir and --help"
        return f"there is no flag '{argument}'; there are {flags}, and settings are key=value"
    if re.match(r"~\w", argument):
        return f"{argument}: a key cannot be removed; give it another value"
    return f"'{argument}' is not of the form key=value"
