"""The standard streams of a command, or of a job on a compute node."""

import io
import logging
import sys


def set_up_streams() -> None:
    """Write UTF-8 whatever the locale, and send gri's notes to standard error."""
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gri").setLevel(logging.INFO)
