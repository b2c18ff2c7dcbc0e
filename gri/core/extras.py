"""What to say when an optional part's packages are not installed."""

from gri.core.errors import InputError
from gri.core.release import DISTRIBUTION


def missing_extra(use: str, extra: str) -> InputError:
    """pip finds the distribution installed, from whatever source, and adds only the extra."""
    return InputError(f"{use} needs the `{extra}` extra: pip install '{DISTRIBUTION}[{extra}]'")
