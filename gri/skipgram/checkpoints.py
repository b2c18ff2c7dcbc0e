"""Saving a run as it trains, so that it can be resumed."""

import logging
import pickle
import sys
import zipfile
from pathlib import Path
from time import monotonic
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins import TorchCheckpointIO

from gri.core.errors import Diverged, InputError, newer_format
from gri.core.files import writing
from gri.data.slabs import Slab
from gri.skipgram.datamodule import CorpusDataModule
from gri.skipgram.module import CHECKPOINT_VERSION, SkipGramModule
from gri.skipgram.signals import SIGNALS, HeldSignals

log = logging.getLogger(__name__)

BYTES_A_SECOND = 5_000_000  # of training; at 250 MB/s, saving then takes 2% of the time
SMALL = 50_000_000  # bytes, which are saved after every epoch however short

_ADVICE = "delete it, and the same command trains from the start"


class Checkpoints(Callback):
    """Saves after an epoch if that is cheap, every so many minutes, and at a signal or the end."""

    def __init__(
        self, path: Path, minutes: float, signals: HeldSignals, origin: dict[str, Any] | None = None
    ) -> None:
        """`origin` is kept in the checkpoint, for the caller to tell which run made it."""
        self.path, self.seconds, self.signals, self.origin = path, 60 * minutes, signals, origin
        self.saved, self.steps, self._first_step = monotonic(), 0, sys.maxsize

    def setup(self, trainer: Trainer, module: LightningModule, stage: str) -> None:
        trainer.strategy.checkpoint_io = _WholeFiles()

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.signals.hold()  # Lightning has just taken SIGTERM, and would exit without saving

    def on_train_batch_start(
        self, trainer: Trainer, module: LightningModule, slab: Slab, index: int
    ) -> None:
        """By now the last step is logged and validated, so a resumed run misses nothing of it."""
        self.steps, self._first_step = slab.steps, min(self._first_step, slab.step)
        if slab.step > self._first_step:
            waited, size = monotonic() - self.saved, sum(x.nbytes for x in module.parameters())
            is_cheap = size <= max(SMALL, BYTES_A_SECOND * waited)
            ends_epoch = slab.step % trainer.num_training_batches == 0
            self._save_if_due(trainer, module, waited > self.seconds or (ends_epoch and is_cheap))

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        self.steps = trainer.global_step  # all that there will be, if it has stopped early
        self._save_if_due(trainer, module, True)

    def on_save_checkpoint(
        self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        checkpoint |= {"steps": self.steps, "ranks": trainer.world_size, "origin": self.origin}

    def on_load_checkpoint(
        self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        if (ranks := checkpoint["ranks"]) != trainer.world_size:
            cause = f"this run needs trainer.devices × trainer.num_nodes = {ranks}, as before"
            raise InputError(cause, self.path)
        data: CorpusDataModule = vars(trainer)["datamodule"]
        step = int(checkpoint["state_dict"]["steps_done"])
        _set_progress(checkpoint, step, data.slabs().steps_per_epoch)

    def _save_if_due(self, trainer: Trainer, module: LightningModule, is_due: bool) -> None:
        assert isinstance(module, SkipGramModule)
        # Clocks and signals differ between ranks, and all must save together.
        mine = [is_due, *(number in self.signals.pending for number in SIGNALS)]
        votes = torch.tensor(mine, dtype=torch.int32, device=module.device)
        due, *arrived = trainer.strategy.reduce(votes, reduce_op="sum").tolist()
        if due or any(arrived):
            self._save(trainer, module)
        if any(arrived) and trainer.is_global_zero:
            done = trainer.global_step
            log.warning("Saved at step %d of %d; the same command resumes", done, self.steps)
        self.signals.deliver(number for number, vote in zip(SIGNALS, arrived, strict=True) if vote)

    def _save(self, trainer: Trainer, module: SkipGramModule) -> None:
        weights = *module.parameters(), *module.loss_weights
        if not all(each.detach().sum().isfinite() for each in weights):
            place = f"step {int(module.steps_done)} of {self.steps}"
            raise Diverged(f"the weights are no longer numbers at {place}; lower engine.lr")
        trainer.save_checkpoint(self.path, weights_only=False)  # False: with the optimizers
        self.saved = monotonic()


def _set_progress(checkpoint: dict[str, Any], step: int, epoch_steps: int) -> None:
    """Have Lightning's loops stand at the end of this step, from which they resume exactly.

    Its own counts are of a step that had begun. Before version 3, all the steps were one epoch.
    """

    def counts(begun: int, *done: str) -> dict[str, int]:
        stages = "ready", "started", "processed", "completed"
        return {stage: begun - (stage not in done) for stage in stages}

    epoch, turn = divmod(step - 1, epoch_steps)
    epochs, loop = counts(epoch + 1, "ready", "started"), checkpoint["loops"]["fit_loop"]
    loop["epoch_progress"] = {"total": epochs, "current": epochs}
    loop["epoch_loop.batch_progress"] = {
        "total": counts(step, "ready", "started", "processed"),
        "current": counts(turn + 1, "ready", "started", "processed"),
        "is_last_batch": turn + 1 == epoch_steps,
    }
    loop["epoch_loop.state_dict"] = {"_batches_that_stepped": step - 1}
    taken = {"ready": step, "completed": step}
    loop["epoch_loop.manual_optimization.optim_step_progress"] = {"total": taken, "current": taken}
    checkpoint |= {"epoch": epoch, "global_step": step}


def open_checkpoint(path: Path) -> dict[str, Any]:
    """A checkpoint that is whole, with its tensors mapped from the file. No code in it is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():  # torch writes each tensor's CRC, but never checks it
                raise zipfile.BadZipFile
        checkpoint = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        if checkpoint["format_version"] > CHECKPOINT_VERSION:
            raise newer_format(path)
        ours = {"steps", "ranks"} <= checkpoint.keys() and "steps_done" in checkpoint["state_dict"]
    except (
        *(OSError, EOFError, RuntimeError, zipfile.BadZipFile, pickle.UnpicklingError),
        *(AttributeError, LookupError, TypeError, ValueError),
    ):
        raise InputError(f"the checkpoint is damaged; {_ADVICE}", path) from None
    if not ours:
        raise foreign_checkpoint(path)
    return checkpoint


def read_checkpoint(path: Path, module: SkipGramModule) -> dict[str, Any]:
    """A checkpoint of this module. One of version 1 can be held only to the module's shapes."""
    checkpoint = open_checkpoint(path)
    shapes = {name: tensor.shape for name, tensor in checkpoint["state_dict"].items()}
    fits = all(shapes.get(name) == now.shape for name, now in module.state_dict().items())
    if not fits or not checkpoint.get("identity", {}).items() <= module.identity().items():
        raise foreign_checkpoint(path)
    return checkpoint


def foreign_checkpoint(path: Path, cause: str = "is from another run") -> InputError:
    return InputError(f"this checkpoint {cause}; {_ADVICE}", path)


def trim_checkpoint(path: Path) -> None:
    """Drop the tables of vectors from a checkpoint whose training has ended."""
    checkpoint = open_checkpoint(path)
    for table in ("inputs", "contexts"):
        checkpoint["state_dict"].pop(table, None)
    checkpoint |= {"optimizer_states": [], "counts": None, "pieces": None, "trimmed": True}
    _WholeFiles().save_checkpoint(checkpoint, path)


class _WholeFiles(TorchCheckpointIO):
    """Unlike Lightning's own, it holds no second copy in memory, and waits for the disk."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        with writing(path) as draft, draft.open("wb") as stream:
            try:
                torch.save(checkpoint, stream)
            except RuntimeError as error:  # torch hides a full disk behind an error of its own
                raise (error.__context__ or error) from None
