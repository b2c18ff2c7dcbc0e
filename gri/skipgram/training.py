"""Running a `SkipGramModule` under Lightning."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import Logger

from gri.data.corpus import Corpus
from gri.data.module import CorpusDataModule
from gri.skipgram.checkpoints import Checkpoints
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import SkipGramModule
from gri.skipgram.progress import Progress


def fit(
    module: SkipGramModule,
    corpus: Corpus,
    hardware: Hardware | None = None,
    callbacks: Sequence[Callback] = (),
    loggers: Sequence[Logger] = (),
    checkpoint: Path | None = None,
    title: str = "Train",
) -> int:
    """Train to the end, from `checkpoint` if it exists. Returns the step that was resumed from."""
    hardware, settings = hardware or Hardware(), module.settings
    saving = [Checkpoints(checkpoint, hardware.checkpoint_minutes)] if checkpoint else []
    resumed = checkpoint if checkpoint and checkpoint.exists() else None
    step = torch.load(resumed, mmap=True)["state_dict"]["steps_done"].item() if resumed else 0
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        trainer = Trainer(
            max_epochs=1,  # the slabs run through all of our epochs
            callbacks=[Progress(title), *callbacks, *saving],
            logger=list(loggers) or False,
            log_every_n_steps=1,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            **hardware.trainer_arguments(),
        )
        data = CorpusDataModule(
            corpus, settings.epochs, settings.seed, lambda: int(module.steps_done)
        )
        trainer.fit(module, datamodule=data, ckpt_path=resumed, weights_only=True)
    return step
