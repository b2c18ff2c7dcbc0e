"""The command that made a run."""

import shlex
from collections.abc import Mapping
from typing import Any

_PLACES = "out=", "hydra.", "hydra/"  # where it ran, and not what


def rerun_command(config: Mapping[str, Any]) -> str | None:
    """Quoted for a POSIX shell. None if the run's arguments were not recorded."""
    if "overrides" not in config:
        return None
    arguments = [each for each in config["overrides"] if not each.lstrip("+").startswith(_PLACES)]
    return shlex.join(["gri", "map" if "source" in config else "train", *arguments])
