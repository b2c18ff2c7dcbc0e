"""`logger=wandb`: one wandb run for each run folder, online where it can be, and else offline."""

import logging
import os
import shlex
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import requests
import wandb
from pydantic import ConfigDict, validate_call
from pytorch_lightning.loggers import WandbLogger
from wandb.sdk.lib.wbauth import authenticate_session

from gri.core.errors import InputError
from gri.core.files import write_text
from gri.reporting.tracking import Tracker
from gri.reporting.wandb.panels import publish
from gri.runs.folder import WANDB_ID
from gri.runs.identity import flatten
from gri.runs.run import Run

log = logging.getLogger(__name__)

# wandb's own step can only rise, but a resumed run repeats the steps since its checkpoint.
STEP = "trainer/global_step"
PROBE_SECONDS, START_SECONDS, UPLOAD_SECONDS, PARTING_SECONDS = 5, 30, 300, 5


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
            status = 1
            try:
                self.run.define_metric("*", step_metric=STEP)
                self.loggers.append(WandbLogger(experiment=self.run))
                yield
                status = 0
            finally:  # or the next job of a sweep would log into this run
                self._finish(folder, status)

    def publish(self, run: Run) -> None:
        try:
            publish(run, self.run)
        except (wandb.Error, OSError) as error:
            log.warning("wandb did not take the results, which are in %s: %s", run.path, error)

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
                    finish_timeout=UPLOAD_SECONDS,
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
        offline = self.run.offline
        if status:  # Ctrl-C and SLURM do not wait for a slow upload
            self.run._settings.finish_timeout = PARTING_SECONDS
        try:
            self.run.finish(status)
        except wandb.Error as error:
            log.warning("wandb did not finish its upload: %s", _first_line(error))
            offline = True
        if offline:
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
        if not authenticate_session(host=address, source="gri", prompt=False):
            return "there is no key; `wandb login` stores one"
        requests.head(address, timeout=PROBE_SECONDS)
    except wandb.Error as error:
        return _first_line(error)
    except requests.RequestException:
        return f"{address} does not answer"
    return None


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
    return str(error).strip().partition("\n")[0]
