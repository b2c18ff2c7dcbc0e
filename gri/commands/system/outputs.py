"""What a sweep has to know about the results of a command's jobs."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gri.core.errors import InputError

NO_RESULT = "it ended without a result"


@dataclass(frozen=True)
class Place:
    """Where a job writes."""

    path: Path
    done_before: bool = False
    refusal: str | None = None  # why it cannot start, though other jobs may
    overrides: tuple[str, ...] = ()  # that it gets for being a job of a sweep
    small: bool = False  # threads would not speed it up, and it may run in a fork, beside others


class Outputs:
    """Each job writes a file with this suffix, or with no suffix a folder, and is always run.

    A subclass may find jobs that are done, and give each a score for the table and for Optuna.
    """

    score_name: str | None = None

    def __init__(self, suffix: str = "") -> None:
        self.suffix = suffix

    def check(self, settings: Any, elsewhere: bool) -> None:
        """Raise what is wrong with a job's settings, before anything is written."""

    def place(self, settings: Any, named: Path, taken: Collection[Path] | None) -> Place:
        """`taken` has the other jobs' paths. It is None for a lone job, which must take `named`."""
        return Place(named)

    def begin(self, path: Path) -> None:
        """Before the launch, since a job that is killed cannot say that it failed."""
        self._write_cause(path, NO_RESULT)

    def end(self, path: Path, cause: str | None) -> None:
        """In the job, with the cause if it failed."""
        if cause:
            with suppress(InputError):  # the cause may be that nothing can be written here
                self._write_cause(path, cause)
        else:
            self._cause_file(path).unlink(missing_ok=True)

    def failure(self, path: Path) -> str | None:
        cause = self._cause_file(path)
        if cause.exists():
            return cause.read_text(encoding="utf-8").strip()
        return None if path.exists() else NO_RESULT

    def score(self, path: Path) -> float | None:
        """Of a job that did not fail, as a fraction; higher is better."""
        return None

    def notes(self, path: Path) -> list[str]:
        return []

    def next_command(self, root: Path) -> str | None:
        """A line to print after the sweep's table."""
        return None

    def _cause_file(self, path: Path) -> Path:
        return path.with_name(f"{path.name}.error.txt")

    def _write_cause(self, path: Path, cause: str) -> None:
        from gri.core.files import write_text  # late, so that help loads no compressors

        write_text(self._cause_file(path), cause + "\n")
