"""The cache that runs share: downloads, encoded corpora and target vectors."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock, Timeout

from gri.core.errors import InputError
from gri.core.files import checksum

log = logging.getLogger(__name__)

_SILENT_SECONDS = 2
_KEPT_INPUTS = 3  # as many as one job reads: the vectors of both languages, and a graph's

Value = TypeVar("Value")
_inputs: ContextVar[dict[Hashable, Any] | None] = ContextVar("inputs", default=None)


def cache_folder() -> Path:
    return Path(os.environ.get("GRI_CACHE") or platformdirs.user_cache_dir("gri")).absolute()


def fingerprint(settings: object) -> str:
    """A short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:20]


def cached(
    kind: str, settings: object, build: Callable[[Path], None], resumable: bool = False
) -> Path:
    """The folder that `build` fills for these settings: built once, however many jobs ask.

    A `resumable` build is given what an interrupted one left; any other starts in an empty folder.
    """
    entry = cache_folder() / kind / fingerprint(settings)
    try:
        if not entry.exists():  # reading takes no lock, so a full or read-only cache still serves
            entry.parent.mkdir(parents=True, exist_ok=True)
            with _turn(entry):
                if not entry.exists():
                    _fill(entry, build, resumable)
    except OSError as error:
        cause = f"cannot be written ({error.strerror or error}); GRI_CACHE moves the cache"
        raise InputError(cause, entry) from None
    return entry


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """Around jobs that run one after another in this process, so that `kept` serves them."""
    before = _inputs.set({})
    try:
        yield
    finally:
        _inputs.reset(before)


def kept(
    read: Callable[..., Value], copy: Callable[[Value], Value], path: str | Path, *how: Hashable
) -> Value:
    """`read(path, *how)`. Inside `keeping_inputs`, each job gets a copy of what the first read."""
    if (inputs := _inputs.get()) is None:
        return read(path, *how)
    key = read, checksum(path), how
    inputs[key] = value = inputs.pop(key) if key in inputs else read(path, *how)
    if len(inputs) > _KEPT_INPUTS:
        del inputs[next(iter(inputs))]  # the one that was used longest ago
    return copy(value)


def _turn(entry: Path) -> AbstractContextManager[object]:
    lock = FileLock(entry.with_suffix(".lock"))
    try:
        return lock.acquire(timeout=_SILENT_SECONDS)
    except Timeout:
        log.info("Waiting for another job, which is making %s", entry)
        return lock.acquire(poll_interval=0.5)


def _fill(entry: Path, build: Callable[[Path], None], resumable: bool) -> None:
    draft = entry.with_suffix(".draft")
    if not resumable:
        shutil.rmtree(draft, ignore_errors=True)  # left by a job that was killed
    draft.mkdir(exist_ok=True)
    remove_drafts(draft)
    try:
        build(draft)
        draft.rename(entry)
    finally:
        if not resumable:
            shutil.rmtree(draft, ignore_errors=True)


def remove_drafts(folder: Path) -> None:
    """Delete what `files.writing` left in a killed job. The caller must hold the folder's lock."""
    for draft in folder.glob(f".draft-{'[0-9a-f]' * 8}-*"):
        draft.unlink()
