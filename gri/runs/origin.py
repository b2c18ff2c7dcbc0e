"""A checkpoint says which run made it, and serves no other."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gri.runs.identity import differences, of_training
from gri.skipgram.checkpoints import foreign_checkpoint, open_checkpoint


def own_checkpoint(path: Path, described: Mapping[str, Any], vouched: bool) -> dict[str, Any]:
    """Open it, if the `described` run made it. One of version 1 must be `vouched` for."""
    checkpoint = open_checkpoint(path)
    if origin := checkpoint.get("origin"):
        if changes := of_training(differences(origin, described)):
            raise foreign_checkpoint(path, f"is from another run, with {changes[0]}")
    elif checkpoint["format_version"] > 1:
        raise foreign_checkpoint(path)
    elif not vouched:
        cause = "may be from another run: it does not say, and its own config.yaml is not beside it"
        raise foreign_checkpoint(path, cause)
    return checkpoint
