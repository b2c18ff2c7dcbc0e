"""`gri` in a process of its own, which can be made to meet an accident at a chosen point.

The processes are forked from one that has loaded torch and the kernels, which saves seconds each.
"""

import json
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gri.cli import main

QUICK = "threads=1", "dim=16", "epochs=2", "checks=1", "experiment=baseline"
RESULTS = "source.vec", "target.vec", "lexicon.tsv", "outcomes.json"
PATIENCE = 600  # seconds, against a hang

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.runs.warm"])


def small_task(folder):
    """The keys of a quick run on the start of the toy texts, copied out of the cache."""
    from gri.data.sources.toy import toy

    keys = ["data=files", *QUICK, "min_count=3"]
    for name in ("source_text", "target_text", "train", "dev", "test"):
        lines = getattr(toy(), name).read_text("utf-8").splitlines(keepends=True)
        (folder / f"{name}.txt").write_text("".join(lines[:600]), "utf-8")
        keys.append(f"data.{name}={folder / name}.txt")
    return keys


def changed(keys, *changes):
    """`keys`, with `changes` in place of those that they name too."""
    return list({key.partition("=")[0]: key for key in (*keys, *changes)}.values())


def vectors_of(run, folder):
    """The keys of copies of a run's vector files. Where they lie, they are known to be mapped."""
    folder.mkdir(exist_ok=True)
    return [f"{side}={shutil.copy(run / f'{side}.vec', folder)}" for side in ("source", "target")]


def results(folder):
    return {name: (folder / name).read_bytes() for name in RESULTS}


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text("utf-8"))


@dataclass(frozen=True)
class Accident:
    """What happens at the `number`th event of a stage: a signal, or `full disk`.

    An event is the stage's start, or opening, renaming or removing a file in the process's folder.
    Each step of training opens the corpus.
    """

    what: int | str
    stage: str
    number: int

    def happen(self, logs):
        (logs / "accident").touch()
        if self.what == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        else:
            os.kill(os.getpid(), self.what)


class Gri:
    """Runs in `folder`, with the cache in `folder/cache`."""

    def __init__(self, folder, *arguments, accident=None, env=None):
        folder.mkdir(exist_ok=True)
        self.logs = Path(tempfile.mkdtemp(prefix="logs-", dir=folder))
        env = os.environ | {"GRI_CACHE": str(folder / "cache")} | (env or {})
        job = folder, self.logs, list(arguments), accident, env
        self.process = _CONTEXT.Process(target=_run, args=job)
        self.process.start()

    def wait(self):
        self.process.join(PATIENCE)
        self.process.kill()
        self.status = self.process.exitcode
        self.out, self.err = ((self.logs / name).read_text("utf-8") for name in ("out", "err"))
        assert "Traceback" not in self.err, self.err
        return self

    def wait_until_stopped(self):
        while not (self.logs / "accident").exists():
            assert self.process.is_alive()
            self.process.join(0.05)

    def succeed(self):
        assert self.wait().status == 0, self.err
        return self

    def fail(self):
        """The last line of a command that ends with a message."""
        assert self.wait().status == 1, self.err
        return self.err.splitlines()[-1]

    @property
    def events(self):
        """How many each stage had."""
        return json.loads((self.logs / "events").read_text())


def _run(folder, logs, arguments, accident, env):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    for number, name in ((1, "out"), (2, "err")):
        os.dup2(os.open(logs / name, os.O_WRONLY | os.O_CREAT), number)
    events = _count_events(folder, logs, accident)
    main(arguments)
    (logs / "events").write_text(json.dumps(events))


def _count_events(folder, logs, accident):
    from gri.runs.folder import RunFolder

    events, stages, timed = {}, ["between"], RunFolder.stage

    def count():
        number = events[stages[-1]] = events.get(stages[-1], 0) + 1
        if accident and (stages[-1], number) == (accident.stage, accident.number):
            accident.happen(logs)

    def audit(event, arguments):
        if event in ("open", "os.rename", "os.remove") and isinstance(arguments[0], str | Path):
            path = folder / arguments[0]
            if path.is_relative_to(folder):
                count()

    @contextmanager
    def stage(self, name):
        stages.append(name)
        count()
        with timed(self, name):
            yield
        stages.pop()

    RunFolder.stage = stage
    sys.addaudithook(audit)
    return events
