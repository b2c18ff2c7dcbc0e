"""No command replaces a file that it did not write, or that has changed since it wrote it.

Each file that a user sees has a receipt, in a hidden folder beside it. The receipt says which
command wrote the file, and with what checksum.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gri.core.errors import InputError
from gri.core.files import check_writable, checksum, write_text, writing

FORMAT_VERSION = 1
RECEIPTS = ".gri"
_ADVICE = "move it, or choose another out="


@dataclass(frozen=True)
class OwnFile:
    """A file that `command` is to write. With a `job`, only the same job may write it again."""

    path: Path
    command: str
    job: str | None = None

    def check(self) -> None:
        """Before the long work: refuse what could not be written at its end."""
        self.require_replaceable()
        check_writable(self.path.parent, self.path)

    def require_replaceable(self) -> None:
        if obstacle := self.obstacle():
            raise InputError(obstacle, self.path)

    def obstacle(self) -> str | None:
        """Why the file that is there must be kept, if it must."""
        if self.path.is_dir():
            return "this is a folder, where a file is to be written; choose another out="
        if not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size):
            return None
        receipt = self.receipt()
        if receipt.get("command") != self.command or not self.path.is_file():
            return f"this would be overwritten, and this command did not write it; {_ADVICE}"
        if receipt.get("job") != self.job:
            other = f"`gri {self.command}` with other keys or files"
            return f"this is the result of {other}. Choose another out=, or delete this one"
        if checksum(self.path) in receipt.get("sha256", ()) or self.is_spent(receipt):
            return None
        return f"this has changed since gri wrote it, and would be overwritten; {_ADVICE}"

    def notes(self, written: Path) -> dict[str, Any]:
        """For a subclass: what the receipt must hold for `is_spent`."""
        return {}

    def is_spent(self, receipt: dict[str, Any]) -> bool:
        """For a subclass: whether all that was changed in the file is safe elsewhere."""
        return False

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """As `files.writing`. The file is checked last, since it may be saved during the work."""
        with writing(self._target) as draft:
            yield draft
            written, notes = checksum(draft), self.notes(draft)
            self.require_replaceable()
            # A kill between the receipt and the rename leaves the earlier file, so both are named.
            earlier = [checksum(self.path)] if self.path.exists() else []
            self._record([written, *set(earlier) & set(self.receipt().get("sha256", ()))], notes)

    def write_text(self, text: str) -> None:
        with self.writing() as draft:
            write_text(draft, text)

    def adopt(self) -> None:
        """Give a receipt to a file that an earlier release, which kept none, is known to own."""
        if self.path.is_file() and not self.receipt():
            self._record([checksum(self.path)], {})

    def remove(self) -> None:
        """Delete the file, unless it must be kept."""
        if not self.obstacle():
            self.path.unlink(missing_ok=True)
            self._receipt_path.unlink(missing_ok=True)

    def receipt(self) -> dict[str, Any]:
        """Empty if there is none that this release can read."""
        try:
            stored = json.loads(self._receipt_path.read_bytes())
            return stored if stored["format_version"] <= FORMAT_VERSION else {}
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    def _record(self, checksums: list[str], notes: dict[str, Any]) -> None:
        receipt = {"format_version": FORMAT_VERSION, "command": self.command, "job": self.job}
        receipt |= {"sha256": list(dict.fromkeys(checksums)), **notes}
        with suppress(OSError):  # it is there already, or writing will give the cause
            (folder := self._receipt_path.parent).mkdir()
            shutil.copymode(folder.parent, folder)  # whoever may write there needs it too
        write_text(self._receipt_path, json.dumps(receipt) + "\n")

    @property
    def _target(self) -> Path:
        """A link is written through, and stays a link."""
        return self.path.resolve() if self.path.is_symlink() else self.path

    @property
    def _receipt_path(self) -> Path:
        return self._target.parent / RECEIPTS / f"{self._target.name}.receipt"
