"""The standard streams of a command, or of a job on a compute node."""

import io
import logging
import sys
from typing import Any, TextIO

from gri.core.printable import printable


class PrintableStream:
    """A stream through which no text of a user's files can command the terminal."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(printable(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _PrintableNotes(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def set_up_streams() -> None:
    """Write UTF-8 whatever the locale, and send gri's notes to standard error."""
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableNotes("%(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("gri").setLevel(logging.INFO)
