"""Commands for the user to paste: the one that made a run, and those to type next."""

import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_PLACES = "out=", "hydra.", "hydra/"  # where it ran, and not what
# The quotes that gri puts round a file's name for Hydra, and would put there again.
_QUOTED_PATH = re.compile(r"([\w.]+=)'([^'\"\\,]*(?:/|\.[a-z])[^'\"\\,]*)'")
_PATH_KEYS = "data.", "source=", "target=", "run=", "corrections=", "graph.vectors="


def rerun_command(config: Mapping[str, Any]) -> str | None:
    """Quoted for a POSIX shell. None if the run's arguments were not recorded."""
    if "overrides" not in config:
        return None
    arguments = [each for each in config["overrides"] if not each.lstrip("+").startswith(_PLACES)]
    # Early releases took a key twice, and used its last value.
    arguments = [*{_key(each): each for each in arguments}.values()]
    command = config.get("command") or ("map" if "source" in config else "train")
    return shlex.join(["gri", command, *map(_as_typed, arguments)])


def pasteable(*arguments: str) -> str:
    """A `gri` command that works in this folder, whether or not its environment is activated."""
    script = Path(sysconfig.get_path("scripts")) / "gri"
    if not script.exists():
        return shlex.join([_typed_name(Path(sys.executable)), "-m", "gri", *arguments])
    return shlex.join([_typed_name(script), *arguments])


def _key(argument: str) -> str:
    return argument if argument.startswith("-") else argument.lstrip("+").partition("=")[0]


def _typed_name(program: Path) -> str:
    found = shutil.which(program.name)
    if found and Path(found).parent.samefile(program.parent):
        return program.name
    here = Path.cwd()
    is_below = program.parent != here and program.is_relative_to(here)
    return str(program.relative_to(here) if is_below else program)


def _as_typed(argument: str) -> str:
    quoted = _QUOTED_PATH.fullmatch(argument) if argument.startswith(_PATH_KEYS) else None
    return quoted[1] + quoted[2] if quoted else argument
