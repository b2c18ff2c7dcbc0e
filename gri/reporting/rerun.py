"""The command that made a run."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

_PLACES = "out=", "hydra.", "hydra/"  # where it ran, and not what
# The quotes that gri puts round a file's name for Hydra, and would put there again.
_QUOTED_PATH = re.compile(r"([\w.]+=)'([^'\"\\,]*(?:/|\.[a-z])[^'\"\\,]*)'")
_PATH_KEYS = "data.", "source=", "target=", "graph.vectors="


def rerun_command(config: Mapping[str, Any]) -> str | None:
    """Quoted for a POSIX shell. None if the run's arguments were not recorded."""
    if "overrides" not in config:
        return None
    arguments = [each for each in config["overrides"] if not each.lstrip("+").startswith(_PLACES)]
    return shlex.join(["gri", "map" if "source" in config else "train", *map(_as_typed, arguments)])


def _as_typed(argument: str) -> str:
    quoted = _QUOTED_PATH.fullmatch(argument) if argument.startswith(_PATH_KEYS) else None
    return quoted[1] + quoted[2] if quoted else argument
