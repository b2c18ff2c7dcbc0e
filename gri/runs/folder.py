"""A run's folder while it is being written. `metrics.json` comes last, and marks it finished."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any

import yaml
from filelock import FileLock, Timeout

from gri import __version__
from gri.text.errors import InputError
from gri.text.files import checksum, write_text

FORMAT_VERSION = 1
_LIBRARIES = "torch", "pytorch-lightning", "torch-geometric", "numba", "numpy", "scikit-learn"
# These change where and how fast a run goes, and not what it is.
_INCIDENTAL = "out", "threads", "logger", "trainer", "versions", "data", "source", "target"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = path / "last.ckpt"
        self.seconds: dict[str, float] = {}

    @property
    def finished(self) -> bool:
        return (self.path / "metrics.json").exists()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self.seconds[name] = round(perf_counter() - began, 3)

    @contextmanager
    def claim(self, config: dict[str, Any], inputs: Mapping[str, Path]) -> Iterator[None]:
        """Hold the folder for this run, which is new there or the same as before."""
        described = {
            "format_version": FORMAT_VERSION,
            **config,
            "checksums": {name: checksum(path) for name, path in inputs.items()},
            "versions": {"gri": __version__, **{name: version(name) for name in _LIBRARIES}},
        }
        path = self.path / "config.yaml"
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / ".lock", timeout=0):
                if path.exists():
                    before = yaml.safe_load(path.read_text(encoding="utf-8"))
                    for key in described:
                        if key not in _INCIDENTAL and before.get(key) != described[key]:
                            cause = f"holds a run with another {key}; choose another out="
                            raise InputError(cause, self.path)
                else:
                    write_text(path, yaml.safe_dump(described, allow_unicode=True, sort_keys=False))
                yield
        except Timeout:
            raise InputError(
                "another run is writing here; choose another out=", self.path
            ) from None

    def finish(self, metrics: dict[str, Any]) -> None:
        write_text(self.path / "metrics.json", json.dumps(metrics, indent=2) + "\n")
