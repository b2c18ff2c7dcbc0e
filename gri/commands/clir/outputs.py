"""Checks of out=, before the long work starts."""

from pathlib import Path
from tempfile import TemporaryFile

from gri.core.errors import InputError
from gri.core.options import Options


def check_output(path: Path, options: Options) -> None:
    """Fail now, and not after the indexing, if the file cannot or should not be written."""
    if path.is_dir():
        raise InputError("this is a folder; out= names a file", path)
    for key, value in options:
        if key != "out" and isinstance(value, Path) and value.resolve() == path.resolve():
            raise InputError(f"out= would overwrite {key}=", path)
    check_writable(path.parent)


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror})", folder) from None
