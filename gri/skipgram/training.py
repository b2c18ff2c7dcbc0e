"""Running a `SkipGramModule` under Lightning."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import Logger

from gri.data.corpus import Corpus
from gri.data.module import CorpusDataModule
from gri.skipgram.checkpoints import Checkpoints, read_checkpoint
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import SkipGramModule
from gri.skipgram.progress import Curves, Progress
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
) -> int:
    """Train to the end, from `checkpoint` if it exists. Returns the step that was resumed from."""
    hardware = hardware or Hardware()
    callbacks = [Progress(title), *callbacks, Curves()]
    if checkpoint is None:
        _run(module, corpus, hardware, callbacks, loggers, None)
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
        _run(module, corpus, hardware, callbacks, loggers, checkpoint if step else None)
    return step


def _run(
    module: SkipGramModule,
    corpus: Corpus,
    hardware: Hardware,
    callbacks: list[Callback],
    loggers: Sequence[Logger],
    resumed: Path | None,
) -> None:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    settings = module.settings
    data = CorpusDataModule(corpus, settings.epochs, settings.seed, lambda: int(module.steps_done))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        trainer = Trainer(
            max_epochs=1,  # the slabs run through all of our epochs
            callbacks=callbacks,
            logger=list(loggers) or False,
            log_every_n_steps=0,  # `Curves` logs instead
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            **hardware.trainer_arguments(),
        )
        try:
            trainer.fit(module, datamodule=data, ckpt_path=resumed, weights_only=True)
        except SystemExit as stop:  # Lightning's answer to Ctrl-C, which suits no notebook or sweep
            if isinstance(stop.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise
