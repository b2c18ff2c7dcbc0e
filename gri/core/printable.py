"""Users' text, without the characters that would command a terminal or reorder what is shown."""

import re

# Controls but for tab, line feed and U+0085, which real words hold; bidi overrides and isolates.
_UNPRINTABLE = re.compile(
    r"\x1b\[[\d;?]*[A-Za-z]|"  # the commonest sequences go whole
    r"[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]"
)


def printable(text: str) -> str:
    r"""
    >>> printable("\x1b[2Jdog\u202e\a")
    'dog'
    """
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    """`printable`, with one space between words. Some controls are spaces too."""
    return " ".join(filter(None, map(printable, text.split())))
