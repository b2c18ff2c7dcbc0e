"""The error that users see without a traceback."""

from pathlib import Path

from gri.core.printable import printable
from gri.core.release import DISTRIBUTION


class InputError(Exception):
    """A fault in a file or a setting that the user can mend."""

    def __init__(self, cause: str, path: str | Path | None = None, line: int | None = None) -> None:
        place = f"{path}, line {line}" if line else path
        super().__init__(printable(f"{place}: {cause}" if place else cause))


class TooLarge(InputError):
    """An input is over one of the limits."""


class Diverged(InputError):
    """Training gave numbers that are not finite."""


def newer_format(path: str | Path) -> InputError:
    """For a stored file whose format this release does not know."""
    return InputError(f"a newer gri wrote this file; upgrade {DISTRIBUTION} to open it", path)
