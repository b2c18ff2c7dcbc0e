"""Where a run's curves go: always `history.csv`, and the `logger` group's service besides."""

import csv
import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from gri.core.files import write_text
from gri.runs.run import Run

log = logging.getLogger(__name__)

_REWRITE_SECONDS = 30


class History(Logger, Callback):
    """One row a step in a CSV file, which is written whole before each checkpoint.

    A resumed run keeps the earlier rows, and replaces those of the steps that it takes again.
    """

    name = "history"
    version = 1

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.written = path, monotonic()
        self.rows, self.changed = _read_rows(path)  # a damaged file is written anew

    def log_hyperparams(self, *_: Any, **__: Any) -> None:
        """They are in `config.yaml`."""

    def log_metrics(self, metrics: dict[str, float], step: int | None = None) -> None:
        self.rows.setdefault(step or 0, {}).update(metrics)
        self.changed = True

    def save(self) -> None:
        """Lightning asks for this after every step."""
        if monotonic() - self.written > _REWRITE_SECONDS:
            self.write()

    def on_save_checkpoint(self, *_: Any, **__: Any) -> None:
        self.write()  # first, so that no resumed run has a gap in its curves

    def write(self) -> None:
        if not self.changed:
            return
        text = io.StringIO()
        names = sorted({name for row in self.rows.values() for name in row})
        writer = csv.DictWriter(text, ["step", *names], lineterminator="\n")
        writer.writeheader()
        for step, row in sorted(self.rows.items()):
            writer.writerow({name: f"{value:.7g}" for name, value in row.items()} | {"step": step})
        self.changed, self.written = False, monotonic()
        write_text(self.path, text.getvalue())

    def finalize(self, status: str) -> None:
        self.write()


def _read_rows(path: Path) -> tuple[dict[int, dict[str, float]], bool]:
    """The rows up to the first damaged one, and whether there was any damage."""
    rows: dict[int, dict[str, float]] = {}
    try:
        with path.open(encoding="utf-8", newline="") as stream:
            table = csv.reader(stream)
            first, *names = next(table, [])
            if first != "step":
                raise ValueError
            for step, *cells in table:
                pairs = zip(names, cells, strict=True)
                rows[int(step)] = {name: float(cell) for name, cell in pairs if cell}
    except FileNotFoundError:
        pass
    except (ValueError, csv.Error):
        log.warning("%s is damaged, so the curves will have a gap", path)
        return rows, True
    return rows, False


@dataclass
class Tracker:
    """`logger=csv`, which sends nothing anywhere."""

    loggers: list[Logger] = field(default_factory=list, init=False)

    @contextmanager
    def tracking(self, folder: Path, config: dict[str, Any]) -> Iterator[None]:
        self.loggers = [History(folder / "history.csv")]
        yield

    def publish(self, run: Run) -> None:
        """Send a finished run's results to the service. The folder already has them."""
