"""The cache that runs share: downloads, encoded corpora and target vectors."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from gri.core.errors import InputError

log = logging.getLogger(__name__)

_SILENT_SECONDS = 2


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
