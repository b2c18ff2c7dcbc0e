"""A run's folder while it is being written. `metrics.json` comes last, and marks it finished."""

import json
import logging
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import perf_counter
from typing import Any

import yaml
from filelock import SoftFileLock, Timeout

from gri.core import locks
from gri.core.errors import Diverged, InputError, newer_format
from gri.core.files import checksum, remove_drafts, write_text
from gri.core.overwriting import RECEIPTS, OwnFile
from gri.runs import upgrade
from gri.runs.identity import FORMAT_VERSION, Difference, differences, of_training

log = logging.getLogger(__name__)

WANDB_ID = "wandb/run_id.txt"
DERIVED = "lexicon.tsv", "source.vec", "target.vec", "report.html"  # `model/` can write them again
_FOR_PEOPLE = *DERIVED, "changes.tsv"  # who may edit them
_RESULTS = *DERIVED, "outcomes.json", "model"
_TRAINING = "last.ckpt", "history.csv", WANDB_ID
_SMALL_CHECKPOINT = 10_000_000  # bytes; trimming one under this would save nothing that matters


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = path / "last.ckpt"
        self.embeddings = path / "embeddings"
        self.error = path / "error.txt"  # why a job of a sweep failed
        self.seconds: dict[str, float] = {}
        self.resumed_from_step = 0
        self._metrics, self._diverged = path / "metrics.json", path / ".diverged"
        self._origin = self.embeddings / "origin.yaml"

    @property
    def finished(self) -> bool:
        """Whether the run ended, and still has all its results."""
        return self._metrics.exists() and not self.missing_results()

    @property
    def has_model(self) -> bool:
        """Whether the run ended, and lacks nothing that its model cannot write again."""
        return self._metrics.exists() and set(self.missing_results()) <= set(DERIVED)

    @property
    def holds_work(self) -> bool:
        """Whether another command here would cost results, or training that can be resumed."""
        return self._metrics.exists() or (self.checkpoint.exists() and not self._diverged.exists())

    def own(self, name: str) -> OwnFile:
        return OwnFile(self.path / name, "run")

    def missing_results(self) -> list[str]:
        """The files that the run had when it ended, and has no longer."""
        try:
            metrics = json.loads(self._metrics.read_bytes())
            names = upgrade.result_files(metrics, self.stored_config)
            return [name for name in names if not (self.path / name).exists()]
        except (OSError, ValueError, LookupError, TypeError):  # opening the run will say why
            return []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self.seconds[name] = round(perf_counter() - began, 3)

    def stored_config(self) -> dict[str, Any] | None:
        return read_config(self.path / "config.yaml")

    def settled(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """`config`, under the settings of another release's run if that is what it asks for."""
        stored = self.stored_config() if self.holds_work else None
        return upgrade.with_stored_settings(stored, config) if stored else dict(config)

    def has_embeddings(self, described: Mapping[str, Any]) -> bool:
        """Whether whatever `embeddings/` holds was trained for this run."""
        origin = read_config(self._origin)
        return origin is not None and not of_training(differences(origin, described))

    @contextmanager
    def claim(self, described: dict[str, Any]) -> Iterator[None]:
        """Hold the folder for this run, unless that would overwrite another run or other files."""
        with ExitStack() as held:
            if not self.finished:  # a finished run is only read, so its disk may be full or locked
                held.enter_context(self._locked())
            changes = self.permitted_changes(described)
            if self.finished:
                log.info("%s is already finished", self.path)
            elif missing := self.missing_results():
                log.warning(
                    "%s has lost %s, which is made again", self.path, ", ".join(missing[:3])
                )
            if not self.has_model:
                self._prepare(described, changes)
            try:
                yield
            except Diverged:
                self._diverged.touch()
                raise

    def clear_results(self) -> None:
        """Before they are written, so that no old score or part of a model is left beside them."""
        self._metrics.unlink(missing_ok=True)
        self.own("report.html").remove()  # a sweep's job draws no new one
        for name in ("model", upgrade.FOLDER):
            shutil.rmtree(self.path / name, ignore_errors=True)

    def finish(self, metrics: dict[str, Any]) -> None:
        found = [*(self.path / name for name in _RESULTS), *sorted(self.path.glob("model/**/*"))]
        files = [path.relative_to(self.path).as_posix() for path in found if path.is_file()]
        if self.checkpoint.exists() and self.checkpoint.stat().st_size > _SMALL_CHECKPOINT:
            from gri.skipgram.checkpoints import trim_checkpoint

            trim_checkpoint(self.checkpoint)  # `embeddings/` has its vectors
        write_text(self._metrics, json.dumps(metrics | {"files": files}, indent=2) + "\n")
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
            raise _unwritable(self.path, error) from None

    def permitted_changes(self, described: dict[str, Any]) -> list[Difference]:
        """How a run differs from the one here. Raises if starting it would cost anything."""
        stored = self.stored_config()
        if stored is None:
            self._require_no_clash()
            return []
        changes, ended = differences(stored, self.settled(described)), self._metrics.exists()
        barred = changes if ended else of_training(changes)
        if barred and self.holds_work:
            kind = "a finished" if ended else "an unfinished"
            named = "; ".join(map(str, barred[:3]))
            cause = f"holds {kind} run with {named}. Choose another out=, or delete this one"
            raise InputError(cause, self.path)
        return changes

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.create()
        with locked(self.path, self.path / ".lock"):
            yield

    def _require_no_clash(self) -> None:
        """A lone `last.ckpt` is no clash: training goes on from it, or refuses it."""
        records = "config.yaml", "metrics.json", "history.csv", "changes.tsv"
        for name in (*records, "embeddings", *_RESULTS):
            if (self.path / name).exists():
                whose = "is damaged or not gri's" if name == "config.yaml" else "is not from a run"
                cause = f"this {whose}, and would be overwritten; move it, or choose another out="
                raise InputError(cause, self.path / name)

    def _prepare(self, described: dict[str, Any], changes: list[Difference]) -> None:
        has_receipts = upgrade.has_receipts(self.stored_config() or described)
        for file in map(self.own, _FOR_PEOPLE):
            if not has_receipts:
                file.adopt()
            file.require_replaceable()
        for folder in (self.path, *self.path.glob("embeddings/**/"), self.path / RECEIPTS):
            remove_drafts(folder)
        # These go first: a kill must never leave the new config beside the old training.
        if of_training(changes):
            for name in _TRAINING:
                (self.path / name).unlink(missing_ok=True)
            shutil.rmtree(self.embeddings, ignore_errors=True)
        if any(self.embeddings.glob("*/")) and not self.has_embeddings(described):
            cause = "these are not this run's vectors; delete them, and the same command goes on"
            raise InputError(cause, self.embeddings)
        if self.checkpoint.exists():
            described = described | self._accept_checkpoint(described)
        self._diverged.unlink(missing_ok=True)
        self.error.unlink(missing_ok=True)
        for path in (self.path / "config.yaml", self._origin):
            write_config(path, described)

    def _accept_checkpoint(self, described: dict[str, Any]) -> dict[str, str]:
        """Returns what the new `config.yaml` must add, to go on vouching for one with no origin."""
        vouched = upgrade.vouches_for(self.stored_config() or {}, self.checkpoint)
        checkpoint = own_checkpoint(self.checkpoint, described, vouched)
        if checkpoint.get("trimmed") and not (self.embeddings / "source").exists():
            log.warning("%s has lost embeddings/, so it is trained from the start", self.path)
            self.checkpoint.unlink()
            return {}
        self.resumed_from_step = int(checkpoint["state_dict"]["steps_done"])
        return {} if checkpoint.get("origin") else {"first_checkpoint": checksum(self.checkpoint)}


def own_checkpoint(path: Path, described: Mapping[str, Any], vouched: bool) -> dict[str, Any]:
    """Open it, if the `described` run made it. One that does not say must be `vouched` for."""
    from gri.skipgram.checkpoints import foreign_checkpoint, open_checkpoint

    checkpoint = open_checkpoint(path)
    if origin := checkpoint.get("origin"):
        if changes := of_training(differences(upgrade.current_config(origin), described)):
            raise foreign_checkpoint(path, f"is from another run, with {changes[0]}")
    elif not upgrade.may_lack_origin(checkpoint):
        raise foreign_checkpoint(path)
    elif not vouched:
        cause = "may be from another run: it does not say, and its own config.yaml is not beside it"
        raise foreign_checkpoint(path, cause)
    return checkpoint


def read_config(path: Path) -> dict[str, Any] | None:
    """None if there is no such file, or none that gri can have written."""
    try:
        config = yaml.safe_load(path.read_text(encoding="utf-8"))
    except (OSError, ValueError, yaml.YAMLError):
        return None
    if not isinstance(config, dict) or not isinstance(config.get("format_version"), int):
        return None
    if config["format_version"] > FORMAT_VERSION:
        raise newer_format(path)
    if not all(isinstance(config.get(key), dict) for key in ("checksums", "versions")):
        return None
    return upgrade.current_config(config)


def write_config(path: Path, described: Mapping[str, Any]) -> None:
    write_text(path, yaml.safe_dump(dict(described), allow_unicode=True, sort_keys=False))


@contextmanager
def locked(out: Path, lock: Path) -> Iterator[None]:
    """Hold the `lock` file that guards `out`, or say at once that another run does."""
    marker, advice = lock.with_name(f"{lock.name}.held"), "wait for it, or choose another out="
    try:
        if not (held := locks.acquire(lock, 0)):
            advice += f". If it was killed, delete {marker}, as this disk has no file locks"
            held = SoftFileLock(marker).acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is writing here; {advice}", out) from None
    except OSError as error:
        raise _unwritable(out, error) from None
    with held:
        yield


def _unwritable(out: Path, error: OSError) -> InputError:
    return InputError(f"cannot be written ({error.strerror}); choose another out=", out)
