"""What to say when an optional part's packages are not installed."""

import re
import shlex
from importlib.metadata import requires

from gri.core.errors import InputError


def missing_extra(use: str, extra: str) -> InputError:
    """It names the packages, which is right however gri itself was installed."""
    listed = (each.partition(";") for each in requires("gri") or ())
    packages = [name for name, _, marker in listed if re.search(f"extra == .{extra}.", marker)]
    return InputError(f"{use} needs the `{extra}` extra: pip install {shlex.join(packages)}")
