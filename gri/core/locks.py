"""File locks, which some clusters' disks do not have."""

import errno
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock

_UNSUPPORTED = errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP


def acquire(path: Path, seconds: float = -1) -> AbstractContextManager[object] | None:
    """The held lock, which a kill releases, or None on a disk without locks.

    Raises `filelock.Timeout` after so many `seconds`.
    """
    try:
        return FileLock(path, fallback_to_soft=False).acquire(seconds, poll_interval=0.2)
    except OSError as error:
        if error.errno in _UNSUPPORTED:
            return None
        raise
