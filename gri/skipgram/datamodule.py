"""The DataModule that serves a corpus to a `SkipGramModule`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from pytorch_lightning import LightningDataModule

from gri.data.corpus import Corpus
from gri.data.slabs import Slabs
from gri.skipgram.module import Check, SkipGramModule


@dataclass(frozen=True)
class Batches:
    """A loader of the first `count` of some batches, which are ready as they are."""

    batches: Callable[[], Iterable[Any]]
    count: int

    def __iter__(self) -> Iterator[Any]:
        return islice(self.batches(), self.count)

    def __len__(self) -> int:
        return self.count


class CorpusDataModule(LightningDataModule):
    """A batch is a slab of the corpus. Validation is one batch: the `check`, if there is one.

    The Trainer says how many steps there are, and the module which of them comes next.
    """

    def __init__(self, corpus: Corpus, check: Check | None = None) -> None:
        super().__init__()
        self.corpus, self.check = corpus, check
        self._epoch_steps: int | None = None

    def setup(self, stage: str) -> None:
        if stage == "fit":  # a checkpoint is loaded after this
            self._epoch_steps = None

    def slabs(self) -> Slabs:
        trainer = self.trainer
        assert trainer
        module = trainer.lightning_module
        assert isinstance(module, SkipGramModule)
        slabs = Slabs(
            self.corpus,
            module.settings.epochs,
            module.settings.seed,
            lambda: int(module.steps_done),
            trainer.global_rank,
            trainer.world_size,
            epoch_steps=self._epoch_steps,
        )
        ends_by_steps = trainer.max_epochs == -1 or trainer.max_steps < slabs.steps
        if trainer.max_steps > 0 and ends_by_steps:
            return replace(slabs, last_step=trainer.max_steps)
        return slabs

    def train_dataloader(self) -> Batches:
        slabs = self.slabs()
        self._epoch_steps = slabs.steps_per_epoch
        return Batches(lambda: slabs, slabs.steps_per_epoch)

    def val_dataloader(self) -> list[Batches]:
        return [Batches(lambda: [self.check], 1)] if self.check else []

    def state_dict(self) -> dict[str, Any]:
        """A small text's slabs depend on the epochs, which a resumed Trainer may have more of."""
        return {"epoch_steps": self._epoch_steps}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._epoch_steps = state_dict["epoch_steps"]
