"""The output of `gri embed`: a vector file, with a record of what made it beside it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gri.core.errors import Diverged, InputError
from gri.core.files import writing
from gri.core.overwriting import OwnFile
from gri.runs.folder import RunFolder, locked, own_checkpoint, read_config, write_config
from gri.runs.identity import differences

log = logging.getLogger(__name__)


class VectorFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.record = path.with_name(f"{path.name}.yaml")
        self.checkpoint = path.with_name(f"{path.name}.ckpt")

    @contextmanager
    def claim(self, described: dict[str, Any]) -> Iterator[bool]:
        """Hold the file, unless it is another's. Yields False if it is already written."""
        if self.path.exists():
            self._require_same(described)
            log.info("%s is already finished", self.path)
            yield False
            return
        RunFolder(self.path.parent).create()
        lock = self.path.with_name(f".{self.path.name}.lock")
        with locked(self.path, lock):
            if self.checkpoint.exists():
                own_checkpoint(self.checkpoint, described, vouched=False)
            if self.record.exists() and not read_config(self.record):
                raise InputError("this would be overwritten; choose another out=", self.record)
            write_config(self.record, described)
            try:
                yield True
            except Diverged:
                self.checkpoint.unlink(missing_ok=True)
                raise
            self.checkpoint.unlink(missing_ok=True)
        lock.unlink(missing_ok=True)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """No finished file is ever replaced, nor one that has been put there during training."""
        with writing(self.path) as draft:
            yield draft
            OwnFile(self.path, "embed").require_replaceable()

    def _require_same(self, described: dict[str, Any]) -> None:
        if self.path.is_dir():
            raise InputError("this is a folder; out= names the vector file", self.path)
        stored = read_config(self.record)
        changes = differences(stored, described) if stored else []
        if not stored or changes:
            made = f"was made with {changes[0]}" if changes else "exists"
            raise InputError(f"{made}. Choose another out=, or delete this one", self.path)
