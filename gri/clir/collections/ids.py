"""Ids of topics and documents. They are text, which two files may spell in two ways."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from gri.core.errors import InputError
from gri.core.printable import printable

T = TypeVar("T")

_NUMBERED = re.compile(r"(?:([^\W\d_]+)[-_]?)?(\d{1,40})(?:\.0)?")  # pandas may write 7 as 7.0
_SHOWN_CHARACTERS = 60


def identifier(text: str, kind: str, path: Path, line: int) -> str:
    name = unicodedata.normalize("NFC", text.strip())
    if not name:
        raise InputError(f"the {kind} has no id", path, line)
    if len(name.split()) > 1:
        cause = f"the id '{name[:_SHOWN_CHARACTERS]}' holds a space, which run files cannot"
        raise InputError(cause, path, line)
    if printable(name) != name:
        raise InputError(
            f"the id {name[:_SHOWN_CHARACTERS]!a} holds a control character", path, line
        )
    return name


def respellings(names: Iterable[str], ids: Iterable[str]) -> dict[str, str]:
    """The id that a name stands for, where they differ by leading zeros or a prefix of letters.

    No other name or id may have that number, and two different prefixes never match.

    >>> respellings(["7", "MB08", "train9"], ["C007", "8", "test9"])
    {'7': 'C007', 'MB08': '8'}
    """
    ours, theirs = _by_number(names), _by_number(ids)
    found = {}
    for number, spellings in ours.items():
        if len(spellings) == len(theirs.get(number, ())) == 1:
            (name, prefix), (other, its_prefix) = *spellings.items(), *theirs[number].items()
            if name != other and (prefix == its_prefix or not (prefix and its_prefix)):
                found[name] = other
    return found


def match_topics(by_topic: Mapping[str, T], ids: Collection[str]) -> dict[str, T]:
    """`by_topic` with its keys spelt as `ids` has them."""
    spelt = respellings(by_topic, ids)
    return {spelt.get(name, name): value for name, value in by_topic.items()}


def some(names: Collection[str], most: int = 8) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + more


def _by_number(names: Iterable[str]) -> dict[int, dict[str, str]]:
    """Number -> each name that has it -> its prefix."""
    numbers: dict[int, dict[str, str]] = defaultdict(dict)
    for name in names:
        if numbered := _NUMBERED.fullmatch(name):
            numbers[int(numbered[2])][name] = (numbered[1] or "").casefold()
    return numbers
