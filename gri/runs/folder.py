"""A run's folder while it is being written. `metrics.json` comes last, and marks it finished."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any

import yaml
from filelock import FileLock, Timeout

from gri.core.cache import remove_drafts
from gri.core.errors import Diverged, InputError, newer_format
from gri.core.files import checksum, write_text
from gri.core.release import VERSION
from gri.runs.identity import Difference, differences

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
WANDB_ID = "wandb/run_id.txt"
_LIBRARIES = "torch", "pytorch-lightning", "torch-geometric", "numba", "numpy", "scikit-learn"
_TRAINING = "last.ckpt", "history.csv", WANDB_ID
_RESULTS = "lexicon.tsv", "source.vec", "target.vec", "outcomes.json", "report.html", "model"
_AFTER_TRAINING = "mapping.", "lexicon_"  # keys on which a checkpoint does not depend


def describe(config: Mapping[str, Any], checksums: Mapping[str, str]) -> dict[str, Any]:
    """The content of `config.yaml`."""
    versions = {"gri": VERSION} | {name: version(name) for name in _LIBRARIES}
    return {
        "format_version": FORMAT_VERSION,
        **config,
        "checksums": dict(checksums),
        "versions": versions,
    }


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = path / "last.ckpt"
        self.error = path / "error.txt"  # why a job of a sweep failed
        self.seconds: dict[str, float] = {}
        self._metrics, self._diverged = path / "metrics.json", path / ".diverged"

    @property
    def finished(self) -> bool:
        return self._metrics.exists()

    @property
    def holds_work(self) -> bool:
        """Whether another command here would cost results, or training that can be resumed."""
        return self.finished or (self.checkpoint.exists() and not self._diverged.exists())

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self.seconds[name] = round(perf_counter() - began, 3)

    def stored_config(self) -> dict[str, Any] | None:
        """None if there is no `config.yaml`, or none that gri can have written."""
        path = self.path / "config.yaml"
        try:
            config = yaml.safe_load(path.read_text(encoding="utf-8"))
        except (OSError, ValueError, yaml.YAMLError):
            return None
        if not isinstance(config, dict) or not isinstance(config.get("format_version"), int):
            return None
        if config["format_version"] > FORMAT_VERSION:
            raise newer_format(path)
        whole = all(isinstance(config.get(key), dict) for key in ("checksums", "versions"))
        return config if whole else None

    @contextmanager
    def claim(self, config: dict[str, Any], inputs: Mapping[str, Path]) -> Iterator[None]:
        """Hold the folder for this run, unless that would overwrite another run or other files."""
        described = describe(config, {name: checksum(path) for name, path in inputs.items()})
        with ExitStack() as held:
            if not self.finished:  # a finished run is only read, so its disk may be full or locked
                held.enter_context(self._locked())
            changes = self.permitted_changes(described)
            if self.finished:
                log.info("%s is already finished", self.path)
            else:
                self._prepare(described, changes)
            try:
                yield
            except Diverged:
                self._diverged.touch()
                raise

    def finish(self, metrics: dict[str, Any]) -> None:
        write_text(self._metrics, json.dumps(metrics, indent=2) + "\n")
        self.error.unlink(missing_ok=True)

    def record_failure(self, cause: str) -> None:
        with suppress(InputError):  # the cause may be that nothing can be written here
            write_text(self.error, cause + "\n")

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except FileExistsError:
            cause = "this is a file, not a folder; choose another out="
            raise InputError(cause, self.path) from None
        except OSError as error:
            raise self._unwritable(error) from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.create()
        try:
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            cause = "another run is writing here; wait for it, or choose another out="
            raise InputError(cause, self.path) from None
        except OSError as error:
            raise self._unwritable(error) from None
        with lock:
            yield

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"cannot be written ({error.strerror}); choose another out=", self.path)

    def permitted_changes(self, described: dict[str, Any]) -> list[Difference]:
        """How a run differs from the one here. Raises if starting it would cost anything."""
        stored = self.stored_config()
        if stored is None:
            self._require_no_clash()
            return []
        changes = differences(stored, described)
        barred = changes if self.finished else _of_training(changes)
        if barred and self.holds_work:
            kind = "a finished" if self.finished else "an unfinished"
            named = "; ".join(map(str, barred[:3]))
            cause = f"holds {kind} run with {named}. Choose another out=, or delete this one"
            raise InputError(cause, self.path)
        return changes

    def _require_no_clash(self) -> None:
        """A lone `last.ckpt` is no clash: training goes on from it, or refuses it."""
        for name in ("config.yaml", "metrics.json", "history.csv", *_RESULTS):
            if (self.path / name).exists():
                whose = "is damaged or not gri's" if name == "config.yaml" else "is not from a run"
                cause = f"this {whose}, and would be overwritten; move it, or choose another out="
                raise InputError(cause, self.path / name)

    def _prepare(self, described: dict[str, Any], changes: list[Difference]) -> None:
        for folder in (self.path, self.path / "model"):
            remove_drafts(folder)
        # These go first: a kill must never leave the new config beside the old checkpoint.
        for name in _TRAINING if _of_training(changes) else ():
            (self.path / name).unlink(missing_ok=True)
        self._diverged.unlink(missing_ok=True)
        self.error.unlink(missing_ok=True)
        text = yaml.safe_dump(described, allow_unicode=True, sort_keys=False)
        write_text(self.path / "config.yaml", text)


def _of_training(changes: list[Difference]) -> list[Difference]:
    return [change for change in changes if not change.key.startswith(_AFTER_TRAINING)]
