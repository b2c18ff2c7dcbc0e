"""`logger=wandb`: one wandb run for each run folder, online where it can be, and else offline."""

import logging
import os
import shlex
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from typing import Any, Literal

import requests
import wandb
from pydantic import ConfigDict, validate_call
from pytorch_lightning.loggers import WandbLogger

from gri.core.errors import InputError
from gri.core.files import write_text
from gri.reporting.tracking import Tracker
from gri.reporting.wandb_panels import publish
from gri.runs.folder import WANDB_ID
from gri.runs.identity import flatten
from gri.runs.run import Run

log = logging.getLogger(__name__)

# wandb's own step can only rise, but a resumed run repeats the steps since its checkpoint.
STEP = "trainer/global_step"
PROBE_SECONDS, START_SECONDS = 5, 30
# wandb fixes its wait at the end when a run starts, and Ctrl-C and SLURM cannot wait long. So that
# wait is short, and a finished run first waits longer for its one large file, the lexicon.
PARTING_SECONDS, UPLOAD_SECONDS = 10, 300


class WandbTracker(Tracker):
    @validate_call(config=ConfigDict(coerce_numbers_to_str=True))
    def __init__(
        self,
        project: str | None = None,
        entity: str | None = None,
        group: str | None = None,
        tags: tuple[str, ...] = (),
        offline: bool = False,
    ) -> None:
        super().__init__()
        self.project = project or default_project()
        self.entity, self.group, self.tags, self.offline = entity, group, tags, offline
        try:
            wandb.Settings(project=self.project, run_tags=tags)
        except (wandb.Error, ValueError) as error:
            raise InputError(f"logger=wandb: {_first_line(error)}") from None

    @contextmanager
    def tracking(self, folder: Path, config: dict[str, Any]) -> Iterator[None]:
        with super().tracking(folder, config):
            self.run = self._start(folder, flat_config(config))
            self.needs_sync, status = self.run.offline, 1
            try:
                self.run.define_metric("*", step_metric=STEP)
                self.loggers.append(WandbLogger(experiment=self.run))
                yield
                status = 0
            finally:  # or the next job of a sweep would log into this run
                self._finish(folder, status)

    def publish(self, run: Run) -> None:
        try:
            lexicon = publish(run, self.run)
            if not self.run.offline and not self.run.disabled:
                lexicon.wait(timeout=ceil(session_settings().finish_timeout or UPLOAD_SECONDS))
        except (wandb.Error, OSError, ValueError) as error:
            self.needs_sync = True
            cause = _first_line(error)
            log.warning("wandb did not take the results, which are in %s: %s", run.path, cause)

    def _start(self, folder: Path, config: dict[str, Any]) -> wandb.Run:
        def start(mode: Literal["online", "offline"] | None) -> wandb.Run:
            return wandb.init(
                project=self.project,
                entity=self.entity,
                group=self.group,
                tags=self.tags or None,
                name=folder.resolve().name,
                id=_run_id(folder),
                resume="allow",
                dir=folder,
                config=config,
                mode=mode,
                reinit="create_new",  # a notebook's own run is left as it is
                settings=wandb.Settings(
                    console="off",
                    silent=True,
                    init_timeout=START_SECONDS,
                    finish_timeout=settings.finish_timeout or PARTING_SECONDS,
                    finish_timeout_raises=True,
                ),
            )

        settings = session_settings()
        if settings.mode == "disabled":
            return start(None)
        asked = self.offline or settings.mode in ("offline", "dryrun")
        reason = "as asked" if asked else obstacle(settings.base_url)
        if not reason:
            try:
                run = start("online")
                log.info("wandb: %s", run.url)
                return run
            except wandb.Error as error:
                reason = _first_line(error)
        log.info("wandb logs offline (%s)", reason)
        return start("offline")

    def _finish(self, folder: Path, status: int) -> None:
        try:
            self.run.finish(status)
        except Exception as error:  # a time-out, or the death of wandb's own process
            log.warning("wandb did not finish its upload: %s", _first_line(error))
            self.needs_sync = True
        if self.needs_sync:
            place = shlex.quote(str(folder / "wandb"))
            log.info("To upload this run: wandb sync %s/*run-*-%s", place, self.run.id)


def default_project() -> str:
    return os.environ.get("WANDB_PROJECT") or "gri"


def session_settings() -> wandb.Settings:
    """The user's wandb settings. Its crash reports, which even an offline run sends, are off."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    return wandb.setup().settings


def obstacle(address: str) -> str | None:
    """Why the service cannot be used. wandb itself would prompt, or retry for minutes."""
    try:
        if not _has_key():
            return "there is no key; `wandb login` stores one"
        requests.head(address, timeout=PROBE_SECONDS)
    except wandb.Error as error:
        return _first_line(error)
    except requests.RequestException:
        return f"{address} does not answer"
    return None


def _has_key() -> bool:
    if wandb.run:  # a notebook's own run, beside which `login` does nothing and answers False
        return True
    settings = session_settings()
    was_silent, settings.silent = (
        settings.silent,
        True,
    )  # or it asks the service for a name to greet
    try:
        return wandb.login(verify=False, prompt=False)
    finally:
        settings.silent = was_silent


def flat_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """`loss` is the chosen file, and `loss/init` one of its keys: to wandb a dot means nesting."""
    own = {key: value for key, value in config.items() if key not in ("choices", "logger")}
    keys = {key.replace(".", "/"): value for key, value in flatten(own).items() if "._" not in key}
    return keys | config.get("choices", {})


def _run_id(folder: Path) -> str:
    path = folder / WANDB_ID
    known = path.read_bytes().strip() if path.exists() else b""
    if known.isalnum():
        return known.decode()
    write_text(path, (fresh := uuid.uuid4().hex[:12]) + "\n")
    return fresh


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
