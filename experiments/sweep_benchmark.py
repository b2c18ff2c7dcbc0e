"""How long a sweep of small jobs takes, where starting up and drawing pages matter most."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from pydantic import PositiveInt

from experiments.script import run_script
from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.options import Options

SWEEP = "alpha=0.3,0.5,0.7,0.9", "thr=0.4,0.5", "loss=l2,proc"


class SweepBenchmark(Options):
    """usage: python -m experiments.sweep_benchmark other=FOLDER

    Time a 16-job toy sweep in this checkout and in another, in turn. One run comes first in each,
    so that neither pays for compiling its kernel or training the target.
    """

    other: Path
    """a checkout of another release"""
    repeats: PositiveInt = 3
    threads: PositiveInt | None = None


def timed(checkout: Path, scratch: Path, *arguments: str) -> tuple[float, float]:
    """Seconds of wall time and of CPU time for `gri train`, from the start of its process."""
    paths = os.pathsep.join(filter(None, [str(checkout), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": paths, "GRI_CACHE": str(scratch / "cache")}
    scratch.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=scratch) as out:
        command = [sys.executable, "-m", "gri", "train", "data=toy", *arguments, f"out={out}"]
        used, began = _cpu_seconds(), perf_counter()
        ended = subprocess.run(
            command, cwd=scratch, env=environment, capture_output=True, text=True
        )
        seconds = perf_counter() - began, _cpu_seconds() - used
    if ended.returncode:
        raise InputError(f"gri failed:\n{ended.stderr}", checkout)
    return seconds


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def benchmark(options: SweepBenchmark) -> None:
    checkouts = {"other": options.other.expanduser().resolve(), "this": Path(__file__).parents[1]}
    if not (checkouts["other"] / "gri" / "__main__.py").exists():
        raise InputError("this is not a checkout of gri", options.other)
    keys = [f"threads={options.threads}"] if options.threads else []
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in checkouts}
    with TemporaryDirectory() as scratch:
        for name, checkout in checkouts.items():
            timed(checkout, Path(scratch, name), *keys)
        for _ in range(options.repeats):
            for name, checkout in checkouts.items():
                samples[name].append(timed(checkout, Path(scratch, name), "-m", *SWEEP, *keys))
    theirs, ours = ([*map(median, zip(*each, strict=True))] for each in samples.values())
    print(f"| Median of {options.repeats} | Other | This | Share |\n|---|---|---|---|")
    for name, other, this in zip(("Wall time", "CPU time"), theirs, ours, strict=True):
        print(f"| {name} | {other:.1f} s | {this:.1f} s | {this / other:.2f} |")


main = Command("sweep_benchmark", SweepBenchmark, benchmark)

if __name__ == "__main__":
    run_script(main)
