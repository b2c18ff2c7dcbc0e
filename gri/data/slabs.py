"""The corpus as training sees it: a fixed sequence of slabs, each a shuffle of short stretches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from gri.data.corpus import Corpus

MAX_SLAB = 500_000  # ids
MIN_SLABS = 100  # so that the learning rate decays smoothly, and the losses get their turns
STRETCHES = 64  # in a slab, so that a text in chapters is still well mixed
SHORT_STRETCH = 16  # ids; a small text gets fewer stretches, since no window crosses their ends


@dataclass(frozen=True)
class Slab:
    ids: np.ndarray
    step: int
    steps: int
    words: float  # of the text that the step stands for, over all ranks
    seed: tuple[int, ...]  # for every random choice in this slab, so that a resumed run repeats

    @property
    def progress(self) -> float:
        return self.step / self.steps


@dataclass(frozen=True)
class Slabs:
    """One rank's share of all epochs, from the step that `start` gives when reading begins."""

    corpus: Corpus
    epochs: int
    seed: int
    start: Callable[[], int] = lambda: 0
    rank: int = 0
    ranks: int = 1
    last_step: int | None = None  # if the steps are not those of all the epochs
    epoch_steps: int | None = None  # if they are not to follow from the corpus

    @property
    def steps_per_epoch(self) -> int:
        needed = max(ceil(len(self.corpus) / MAX_SLAB / self.ranks), ceil(MIN_SLABS / self.epochs))
        return self.epoch_steps or needed

    @property
    def steps(self) -> int:
        return self.last_step or self.steps_per_epoch * self.epochs

    def __iter__(self) -> Iterator[Slab]:
        per_epoch = self.steps_per_epoch
        stretches = len(self.corpus) // (per_epoch * self.ranks * SHORT_STRETCH)
        shape = per_epoch, self.ranks, min(max(stretches, 1), STRETCHES)
        length = max(ceil(len(self.corpus) / np.prod(shape)), 1)
        steps, words = self.steps, self.corpus.tokens / per_epoch
        for step in range(self.start(), steps):
            epoch, turn = divmod(step, per_epoch)
            order = np.random.default_rng([self.seed, epoch]).permutation(np.prod(shape))
            ids = self.corpus.read(order.reshape(shape)[turn, self.rank] * length, length)
            yield Slab(ids, step, steps, words, (self.seed, step, self.rank))
