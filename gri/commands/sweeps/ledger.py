"""A sweep's jobs and where they write. It stands between Hydra's sweeper and its launcher."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from omegaconf import DictConfig

from gri.commands.sweeps import forks, slurm
from gri.commands.sweeps.jobs import JobFunction
from gri.commands.sweeps.loader import JobLoader
from gri.commands.system.outputs import NO_RESULT, Outputs, Place
from gri.commands.system.overrides import as_typed, quote
from gri.core.cache import fingerprint, keeping_inputs
from gri.core.errors import InputError
from gri.core.interpolation import literal
from gri.core.options import unquote

log = logging.getLogger(__name__)

_NAME_BYTES = 160  # file systems allow 255, and drafts and suffixes need the rest


@dataclass(frozen=True)
class Job:
    overrides: list[str]
    place: Place


class Ledger:
    launcher: Launcher

    def __init__(
        self, loader: JobLoader, outputs: Outputs, config: DictConfig, root: Path, swept: list[str]
    ) -> None:
        self.loader, self.outputs, self.root, self.swept = loader, outputs, root, swept
        self.searching = is_search(config)
        self.on_slurm = slurm.is_launcher(config.hydra.launcher)
        self.is_basic = config.hydra.launcher._target_.endswith(".BasicLauncher")
        self.function = JobFunction(loader.composer, outputs, self.on_slurm)
        self.fixed = slurm.prepare(config) if self.on_slurm else []
        self.jobs_per_worker = slurm.take_jobs_per_worker(config.hydra.launcher)
        self.logs = Path(config.hydra.sweep.dir) / ".submitit"
        self.jobs: dict[str, Job] = {}  # by the swept keys and their values

    def launch(self, batch: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        """What a sweeper calls. A job that fails has no score, and so does not end the sweep."""
        known = len(self.jobs)
        jobs = [self._job([*self.fixed, *overrides]) for overrides in batch]
        new = list(self.jobs.values())[known:]
        if len({job.place.refusal for job in self.jobs.values()}) == 1 and jobs[0].place.refusal:
            raise InputError(jobs[0].place.refusal)
        missing = [job for job in new if not job.place.done_before and not job.place.refusal]
        if not self.searching:
            log.info("%d of %d jobs to run in %s", len(missing), len(new), self.root)
        if missing:
            self._start(missing, initial_job_idx)
        unscored = [job for job in jobs if not self._cause(job) and self._score(job) is None]
        if self.searching and unscored:
            raise InputError(
                f"the search maximises {self.outputs.score_name}, so it needs data.dev="
            )
        return [
            JobReturn(status=JobStatus.COMPLETED, _return_value=self._score(job)) for job in jobs
        ]

    def failures(self) -> dict[str, str]:
        causes = {job.place.path.name: self._cause(job) for job in self.jobs.values()}
        return {name: cause for name, cause in causes.items() if cause}

    def print_summary(self) -> None:
        heading = self.outputs.score_name or ""
        rows = [("job", heading, "")]
        for job in self.jobs.values():
            place, score = job.place, self._score(job)
            if self._cause(job):
                notes = ["failed"]
            else:
                notes = ["done before"] * place.done_before + self.outputs.notes(place.path)
            shown = "" if score is None else f"{100 * score:.1f}"
            rows.append((place.path.name, shown, ", ".join(notes)))
        width = max(len(name) for name, *_ in rows)
        for name, shown, noted in rows:
            print(f"{name:{width}}  {shown:>{len(heading)}}  {noted}".rstrip())

    def _start(self, jobs: list[Job], initial_job_idx: int) -> None:
        for job in jobs:
            self.outputs.begin(job.place.path)
        size = self.jobs_per_worker
        workers = [jobs[start : start + size] for start in range(0, len(jobs), size)]
        for first, *rest in workers:
            self.function.followers[first.place.path] = [job.overrides for job in rest]
        if self.is_basic and all(job.place.small for job in jobs):
            count = forks.worker_count(len(jobs))
            if count > 1:
                log.info("They are small, so %d run at a time, on one thread each", count)
                batch = [job.overrides for job in jobs]
                forks.launch_in_forks(self.launcher.launch, batch, initial_job_idx, count)
                return
        with slurm.watching(self.logs) if self.on_slurm else keeping_inputs():
            self.launcher.launch([first.overrides for first, *_ in workers], initial_job_idx)

    def _job(self, overrides: list[str]) -> Job:
        swept = [each for each in overrides if each.partition("=")[0] in self.swept]
        key = " ".join(swept)
        if key not in self.jobs:  # a search may propose the same values twice
            self.jobs[key] = self._plan(overrides, swept)
        return self.jobs[key]

    def _plan(self, overrides: list[str], swept: list[str]) -> Job:
        settings = self.loader.settings(overrides)
        self.outputs.check(settings, elsewhere=self.on_slurm)
        if self.loader.composer.arguments.multirun:
            taken = {job.place.path for job in self.jobs.values()}
            name, suffix = folder_name(swept), self.outputs.suffix
            if self.root / f"{name}{suffix}" in taken:  # as by two files of one name
                name += f"-{fingerprint(swept)[:6]}"
            place = self.outputs.place(settings, self.root / f"{name}{suffix}", taken)
        else:
            place = self.outputs.place(settings, self.root, None)
        kept = [each for each in overrides if not each.startswith("out=")]
        return Job([*kept, *place.overrides, f"out={quote(literal(str(place.path)))}"], place)

    def _cause(self, job: Job) -> str | None:
        cause = job.place.refusal or self.outputs.failure(job.place.path)
        has_logs = cause == NO_RESULT and self.logs.exists()
        return f"{cause}; see the logs in {self.logs}" if has_logs else cause

    def _score(self, job: Job) -> float | None:
        return None if self._cause(job) else self.outputs.score(job.place.path)


def is_search(config: DictConfig) -> bool:
    return "direction" in config.hydra.sweeper


def folder_name(swept: Sequence[str]) -> str:
    """As in `alpha=0.5,loss=l2`: sorted, short, and safe in a path and in an override."""
    parts = []
    for key, _, value in sorted(each.lstrip("+").partition("=") for each in swept):
        value = Path(unquote(value)).name
        if re.fullmatch(r"\d*\.\d{7,}", value):  # a sampled value, or a rounding error of range()
            value = f"{float(value):.4g}"
        parts.append(f"{_safe(as_typed(key))}={_safe(value)}")
    return ",".join(parts).encode()[:_NAME_BYTES].decode(errors="ignore") or "run"


def _safe(text: str) -> str:
    return "-".join(re.findall(r"[\w.+-]+", text))
