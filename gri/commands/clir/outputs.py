"""Checks of out=, before the long work starts."""

from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import check_writable
from gri.core.options import Options


def check_output(path: Path, options: Options) -> None:
    """Fail now, and not after the indexing, if the file cannot or should not be written."""
    if path.is_dir():
        raise InputError("this is a folder; out= names a file", path)
    for key, value in options:
        if key != "out" and isinstance(value, Path) and value.resolve() == path.resolve():
            raise InputError(f"out= would overwrite {key}=", path)
    check_writable(path.parent)
