"""The cache that runs share: downloads, encoded corpora and target vectors."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from gri.text.errors import InputError


def cache_folder() -> Path:
    return Path(os.environ.get("GRI_CACHE") or platformdirs.user_cache_dir("gri")).absolute()


def fingerprint(settings: object) -> str:
    """A short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:20]


def cached(kind: str, settings: object, build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills for these settings: built once, however many jobs ask."""
    entry = cache_folder() / kind / fingerprint(settings)
    draft = entry.with_suffix(".draft")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_suffix(".lock")):
            if not entry.exists():
                shutil.rmtree(draft, ignore_errors=True)  # left by a job that was killed
                draft.mkdir()
                try:
                    build(draft)
                    draft.rename(entry)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        cause = f"cannot be written ({error.strerror or error}); GRI_CACHE moves the cache"
        raise InputError(cause, entry) from None
    return entry
