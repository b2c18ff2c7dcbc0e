"""What training shows as it goes: a bar with the speed and the time left."""

from time import perf_counter
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

from gri.core.console import progress_bar
from gri.data.slabs import Slab


class Progress(Callback):
    def __init__(self, title: str) -> None:
        self.title, self.bar = title, progress_bar()
        self.words = self.seconds = self.began = 0.0

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.task = self.bar.add_task(self.title, total=None, note="")
        if trainer.is_global_zero:
            self.bar.start()

    def on_train_batch_start(self, *_: Any) -> None:
        self.began = perf_counter()

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, slab: Slab, index: int
    ) -> None:
        seconds = perf_counter() - self.began
        module.log("words_per_second", slab.words / seconds, batch_size=1)
        self.words, self.seconds = self.words + slab.words, self.seconds + seconds
        note = f"{self.words / self.seconds:,.0f} words/s"
        self.bar.update(self.task, total=slab.steps, completed=slab.step + 1, note=note)

    def on_train_end(self, *_: Any) -> None:
        self.bar.stop()

    def on_exception(self, *_: Any) -> None:
        self.bar.stop()
