"""A sweep's jobs and their folders. It stands between Hydra's sweeper and its launcher."""

import logging
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from omegaconf import DictConfig

from gri.commands.config import Composer, quote
from gri.commands.sweeps import slurm
from gri.commands.sweeps.jobs import Task, check_settings, input_files
from gri.core.cache import fingerprint
from gri.core.errors import InputError
from gri.core.files import checksum
from gri.core.options import unquote
from gri.reporting.terminal import LEAK
from gri.runs.folder import RunFolder, describe
from gri.runs.identity import decisive, differences
from gri.runs.run import Run
from gri.runs.settings import plain

log = logging.getLogger(__name__)

_NAME_BYTES = 160  # file systems allow 255, and drafts and suffixes need the rest


@dataclass
class Job:
    overrides: list[str]
    folder: RunFolder
    done_before: bool = False
    refusal: str | None = None  # why it was not started

    def dev_p1(self) -> float | None:
        finished = self.folder.finished and not self.refusal
        return Run(self.folder.path).metrics.get("dev", {}).get("p1") if finished else None


class Ledger:
    launcher: Launcher

    def __init__(
        self, composer: Composer, config: DictConfig, root: Path, swept: list[str], searching: bool
    ) -> None:
        self.composer, self.root, self.swept, self.searching = composer, root, swept, searching
        self.on_slurm = slurm.is_launcher(config.hydra.launcher)
        self.task = Task(composer.name, composer.arguments, self.on_slurm)
        self.fixed = slurm.prepare(config) if self.on_slurm else []
        self.logs = root / ".submitit"
        self.jobs: dict[str, Job] = {}  # by the swept keys and their values
        self._stored: dict[Path, dict[str, Any]] = {}
        self._checksum = cache(checksum)

    def check(self, config: DictConfig) -> None:
        check_settings(self.composer.name, config, elsewhere=self.on_slurm)

    def prepare(self) -> None:
        """Make the sweep's folder, and see which runs it has."""
        RunFolder(self.root).create()
        for path in sorted(self.root.glob("*/config.yaml")):
            if config := RunFolder(path.parent).stored_config():
                self._stored[path.parent] = config

    def launch(self, batch: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        """What a sweeper calls. A job that fails has no score, and so does not end the sweep."""
        known = len(self.jobs)
        jobs = [self._job([*self.fixed, *overrides]) for overrides in batch]
        new = list(self.jobs.values())[known:]
        if len({job.refusal for job in self.jobs.values()}) == 1 and jobs[0].refusal:
            raise InputError(jobs[0].refusal)
        missing = [job for job in new if not job.done_before and not job.refusal]
        if not self.searching:
            log.info("%d of %d jobs to run in %s", len(missing), len(new), self.root)
        if missing:
            for job in missing:
                job.folder.error.unlink(missing_ok=True)
            with slurm.watching(self.logs) if self.on_slurm else nullcontext():
                self.launcher.launch([job.overrides for job in missing], initial_job_idx)
        if self.searching and any(job.folder.finished and job.dev_p1() is None for job in jobs):
            raise InputError("the search maximises dev P@1, so it needs data.dev=")
        return [JobReturn(status=JobStatus.COMPLETED, _return_value=job.dev_p1()) for job in jobs]

    def failures(self) -> dict[str, str]:
        return {
            job.folder.path.name: job.refusal or self._cause(job.folder)
            for job in self.jobs.values()
            if job.refusal or not job.folder.finished
        }

    def print_summary(self) -> None:
        width = max(len(job.folder.path.name) for job in self.jobs.values())
        print(f"{'job':{width}}  dev P@1")
        for job in self.jobs.values():
            score, notes = job.dev_p1(), ["done before"] * job.done_before
            if job.refusal or not job.folder.finished:
                notes = ["failed"]
            elif Run(job.folder.path).metrics["saw_test_dictionary"]:
                notes.append(LEAK)
            shown = "" if score is None else f"{100 * score:.1f}"
            print(f"{job.folder.path.name:{width}}  {shown:>7}  {', '.join(notes)}".rstrip())

    def _job(self, overrides: list[str]) -> Job:
        swept = [each for each in overrides if each.partition("=")[0] in self.swept]
        key = " ".join(swept)
        if key not in self.jobs:  # a search may propose the same values twice
            self.jobs[key] = self._plan(overrides, self.root / folder_name(swept))
        return self.jobs[key]

    def _plan(self, overrides: list[str], named: Path) -> Job:
        config = self.composer.run(overrides)
        self.check(config)
        try:
            files = input_files(self.composer.name, config)
            checksums = {key: self._checksum(path) for key, path in files.items()}
        except InputError as error:
            return Job(overrides, RunFolder(self._free(named, overrides)), refusal=str(error))
        described = describe(plain(config), checksums)
        multirun = self.composer.arguments.multirun
        folder = RunFolder(self._place(described, named) if multirun else self.root)
        folder.permitted_changes(described)
        overrides = [each for each in overrides if not each.startswith("out=")]
        if multirun and "group" in config.logger and config.logger.group is None:
            overrides.append(f"logger.group={quote(self.root.resolve().name)}")
        return Job([*overrides, f"out={quote(str(folder.path))}"], folder, folder.finished)

    def _place(self, described: dict[str, Any], named: Path) -> Path:
        """The folder that has this run already, whichever keys were swept then, or a free one."""
        taken = {job.folder.path for job in self.jobs.values()}
        for path in sorted(self._stored.keys() - taken, key=lambda path: (path != named, path)):
            if RunFolder(path).holds_work and not differences(self._stored[path], described):
                return path
        return self._free(named, decisive(described))

    def _free(self, named: Path, identity: object) -> Path:
        taken = any(job.folder.path == named for job in self.jobs.values())
        if not taken and not RunFolder(named).holds_work:
            return named
        return self._free(named.with_name(f"{named.name}-{fingerprint(identity)[:6]}"), identity)

    def _cause(self, folder: RunFolder) -> str:
        if folder.error.exists():
            return folder.error.read_text(encoding="utf-8").strip()
        return "it ended without a result" + f"; see the logs in {self.logs}" * self.logs.exists()


def folder_name(swept: Sequence[str]) -> str:
    """As in `alpha=0.5,loss=l2`: sorted, short, and safe in a path and in an override."""
    parts = []
    for key, _, value in sorted(each.lstrip("+").partition("=") for each in swept):
        value = Path(unquote(value)).name
        if re.fullmatch(r"\d*\.\d{7,}", value):  # a sampled value, or a rounding error of range()
            value = f"{float(value):.4g}"
        parts.append("=".join(re.sub(r"[^\w.+-]+", "-", each).strip("-") for each in (key, value)))
    return ",".join(parts).encode()[:_NAME_BYTES].decode(errors="ignore") or "run"
