"""The cache that runs share: downloads, encoded corpora and target vectors."""

import errno
import hashlib
import json
import logging
import os
import shutil
import uuid
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import Timeout

from gri.core import locks
from gri.core.errors import InputError
from gri.core.files import checksum, flush_to_disk, remove_drafts, why_unwritable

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
            _make(entry, build, resumable)
    except OSError as error:
        raise InputError(f"{why_unwritable(error)}; GRI_CACHE moves the cache", entry) from None
    return entry


def built_in(folder: Path, name: str, build: Callable[[Path], None], identity: object) -> Path:
    """`folder / name`, built once. If `folder` is read-only, the cache keeps it by `identity`."""
    entry = folder / name
    if not entry.exists() and not os.access(folder, os.W_OK):
        return cached("read-only", [name, identity], build)
    try:
        if not entry.exists():
            _make(entry, build, resumable=False)
    except OSError as error:
        raise InputError(why_unwritable(error), entry) from None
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


def _make(entry: Path, build: Callable[[Path], None], resumable: bool) -> None:
    if turn := _turn(entry):
        with turn:
            if not entry.exists():
                _fill(entry, entry.with_suffix(".draft"), build, resumable)
    else:  # with no lock to wait on, each job builds by itself, and the first to end is kept
        _fill(entry, entry.with_suffix(f".{uuid.uuid4().hex}.draft"), build, resumable=False)


def _turn(entry: Path) -> AbstractContextManager[object] | None:
    try:
        return locks.acquire(entry.with_suffix(".lock"), _SILENT_SECONDS)
    except Timeout:
        log.info("Waiting for another job, which is making %s", entry)
        return locks.acquire(entry.with_suffix(".lock"))


def _fill(entry: Path, draft: Path, build: Callable[[Path], None], resumable: bool) -> None:
    if not resumable:
        shutil.rmtree(draft, ignore_errors=True)  # left by a job that was killed
    draft.mkdir(exist_ok=True)
    remove_drafts(draft)
    try:
        build(draft)
        for file in filter(Path.is_file, draft.rglob("*")):
            flush_to_disk(file)
        _publish(draft, entry)
    finally:
        if not resumable:
            shutil.rmtree(draft, ignore_errors=True)


def _publish(draft: Path, entry: Path) -> None:
    """The entry may be there after all: NFS remembers for a while that a name was missing."""
    try:
        draft.rename(entry)
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
            raise
        shutil.rmtree(draft, ignore_errors=True)
