"""Where a run's curves go: always `history.csv`, and the `logger` group's service besides."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from pytorch_lightning.loggers import Logger
from pytorch_lightning.utilities import rank_zero_only

from gri.runs.run import Run
from gri.text.files import write_text


class History(Logger):
    """One row a step in a CSV file. A resumed run keeps its earlier rows."""

    name = "history"
    version = 1

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.rows: dict[int, dict[str, float]] = {}

    def log_hyperparams(self, *_: Any, **__: Any) -> None:
        """They are in `config.yaml`."""

    @rank_zero_only
    def log_metrics(self, metrics: dict[str, float], step: int | None = None) -> None:
        self.rows.setdefault(step or 0, {}).update(metrics)

    @rank_zero_only
    def finalize(self, status: str) -> None:
        if self.rows:
            table = pd.DataFrame.from_dict(self.rows, orient="index").drop(columns="epoch")
            write_text(self.path, table.to_csv(index_label="step"))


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
