"""What a row of a sheet said when it was exported, kept in a cell of that row.

It tells an editor's work from ours, however the sheet was sorted, renamed or sent around.
"""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import NamedTuple, Self

from gri.core.errors import newer_format

FORMAT_VERSION = 1
COLUMN = "exported"
# Of any other cell, it is enough to know whether it has changed.
WHOLE = "headword", "translation", "senses", "alternatives", "forms", "verdict", "score", "count"
_OPENING = "gri:"
_LARGEST = 1 << 20  # bytes


class Stamp(NamedTuple):
    round: int  # of corrections
    is_reverse: bool
    cells: Mapping[str, str]  # those that are not empty; but for the `WHOLE` ones, their checksums

    @classmethod
    def of(cls, round: int, is_reverse: bool, cells: Mapping[str, str]) -> Self:
        return cls(round, is_reverse, {n: _kept(n, cell) for n, cell in cells.items() if cell})

    def has_changed(self, name: str, cell: str) -> bool:
        return (cell and _kept(name, cell)) != self.cells.get(name, "")

    def __str__(self) -> str:
        content = json.dumps([FORMAT_VERSION, *self], ensure_ascii=False, separators=(",", ":"))
        return _OPENING + base64.b64encode(zlib.compress(content.encode(errors="replace"))).decode()

    @staticmethod
    def is_one(cell: str) -> bool:
        return cell.startswith(_OPENING)

    @classmethod
    def read(cls, cell: str) -> Self:
        """A `ValueError` if it was typed over."""
        try:
            packed = base64.b64decode(cell.removeprefix(_OPENING), validate=True)
            content = zlib.decompressobj().decompress(packed, _LARGEST)
            version, round, is_reverse, cells = json.loads(content)
            if version > FORMAT_VERSION:
                raise newer_format(f"the column {COLUMN}")
            return cls(int(round), bool(is_reverse), {n: str(each) for n, each in cells.items()})
        except (ValueError, TypeError, AttributeError, zlib.error):
            raise ValueError(f"the cell under {COLUMN} was changed; empty it") from None


def _kept(name: str, cell: str) -> str:
    text = " ".join(cell.split())
    return text if name in WHOLE else f"{zlib.crc32(text.encode(errors='replace')):x}"
