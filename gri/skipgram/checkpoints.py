"""Saving a run as it trains, so that it can be resumed."""

from pathlib import Path
from time import monotonic
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

from gri.data.slabs import Slab
from gri.text.files import writing


class Checkpoints(Callback):
    """Saves every so many minutes, and at the end."""

    def __init__(self, path: Path, minutes: float) -> None:
        self.path, self.seconds, self.saved = path, 60 * minutes, monotonic()

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, slab: Slab, index: int
    ) -> None:
        if slab.step + 1 == slab.steps or monotonic() - self.saved > self.seconds:
            with writing(self.path) as draft:
                trainer.save_checkpoint(draft, weights_only=False)
            self.saved = monotonic()
