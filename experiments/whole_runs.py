"""A whole `gri train` on the files that a benchmark was given."""

from pathlib import Path
from typing import Any

from pydantic import PositiveInt

import gri
from gri.core.options import Options


class Corpora(Options):
    source: Path
    """the source corpus"""
    target: Path
    """the target corpus"""
    dictionary: Path
    """word pairs, from which train and dev are cut"""
    epochs: PositiveInt = 5
    """of the whole runs"""


def whole_run(options: Corpora, out: Path, *overrides: str) -> dict[str, Any]:
    """Its `metrics.json`."""
    keys = {key.partition("=")[0]: key for key in (f"epochs={options.epochs}", *overrides)}
    run = gri.train(
        "data=files",
        f"data.source_text={options.source}",
        f"data.target_text={options.target}",
        f"data.dictionary={options.dictionary}",
        "split=muse",
        f"out={out}",
        *keys.values(),
    )
    assert run
    return run.metrics
