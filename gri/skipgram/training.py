"""Running a `SkipGramModule` under Lightning."""

import logging
import warnings
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import Checkpoint, ProgressBar
from pytorch_lightning.loggers import Logger

from gri.data.corpus import Corpus
from gri.data.slabs import Slabs
from gri.skipgram.checkpoints import Checkpoints, read_checkpoint
from gri.skipgram.datamodule import CorpusDataModule
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Check, SkipGramModule
from gri.skipgram.progress import Progress
from gri.skipgram.signals import HeldSignals

log = logging.getLogger(__name__)


def fit(
    module: SkipGramModule,
    corpus: Corpus,
    hardware: Hardware | None = None,
    callbacks: Sequence[Callback] = (),
    loggers: Sequence[Logger] = (),
    checkpoint: Path | None = None,
    title: str = "Train",
    origin: dict[str, Any] | None = None,
    check: Check | None = None,
    checks: int = 1,
) -> int:
    """Train to the end, from `checkpoint` if it exists. Returns the step that was resumed from.

    The `check` is logged so many times, at even intervals.
    """
    hardware = hardware or Hardware()
    callbacks = [Progress(title), *callbacks, *(x for x in loggers if isinstance(x, Callback))]
    data = CorpusDataModule(corpus, check if checks else None)
    if checkpoint is None:
        _run(module, data, hardware, callbacks, loggers, checks, None)
        return 0

    step = 0
    if checkpoint.exists():
        stored = read_checkpoint(checkpoint, module)
        step = int(stored["state_dict"]["steps_done"])
        if hardware.is_leader:
            log.info("%s: resuming from step %d of %d", title, step, stored["steps"])
        if step == stored["steps"]:
            module.load_state_dict(stored["state_dict"])
            return step
        del stored  # it maps the file, which is about to be replaced
    with HeldSignals() as signals:
        callbacks.append(Checkpoints(checkpoint, hardware.checkpoint_minutes, signals, origin))
        _run(module, data, hardware, callbacks, loggers, checks, checkpoint)
    return step


def _run(
    module: SkipGramModule,
    data: CorpusDataModule,
    hardware: Hardware,
    callbacks: list[Callback],
    loggers: Sequence[Logger],
    checks: int,
    checkpoint: Path | None,
) -> None:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    epochs = module.settings.epochs
    steps = Slabs(data.corpus, epochs, 0, ranks=hardware.ranks).steps
    if (most := hardware.arguments.get("max_steps", -1)) > 0:
        steps = min(steps, most)
    ours: dict[str, Any] = {
        "max_epochs": epochs,
        "val_check_interval": max(1, steps // max(checks, 1)),
        "check_val_every_n_epoch": None,
        "num_sanity_val_steps": 0,
        "log_every_n_steps": 1,
        "default_root_dir": checkpoint and checkpoint.parent,
        "enable_checkpointing": any(isinstance(each, Checkpoint) for each in callbacks),
        "enable_progress_bar": any(isinstance(each, ProgressBar) for each in callbacks),
        "enable_model_summary": False,
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        arguments = ours | hardware.arguments | hardware.trainer_arguments()
        trainer = Trainer(callbacks=callbacks, logger=list(loggers) or False, **arguments)
        resumed = checkpoint if checkpoint and checkpoint.exists() else None
        try:
            trainer.fit(module, datamodule=data, ckpt_path=resumed, weights_only=True)
        except SystemExit as stop:  # Lightning's answer to Ctrl-C, which suits no notebook or sweep
            if isinstance(stop.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise
        finally:
            # Lightning lends each callback two methods of the module, which keep its tables alive.
            for callback, name in product(callbacks, ("log", "log_dict")):
                vars(callback).pop(name, None)
