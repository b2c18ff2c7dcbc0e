"""The Lightning module: two tables of vectors, an engine to train them, and perhaps a graph."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass
from hashlib import sha256
from math import ceil, isfinite
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from gri.core.arrays import ROW_MULTIPLE, aligned_zeros
from gri.core.errors import Diverged
from gri.data.ngrams import NgramVectors
from gri.data.slabs import Slab
from gri.skipgram.descent import MAX_MOVE
from gri.skipgram.subwords import Pieces

if TYPE_CHECKING:
    from gri.graph.convolution import AttentiveGCN

CHECKPOINT_VERSION = 2


@dataclass(frozen=True)
class SkipGram:
    """The settings that decide what plain skip-gram learns."""

    dim: int = 300
    window: int = 5
    negatives: int = 10
    sample: float = 1e-3
    epochs: int = 5
    seed: int = 1


class Engine(ABC):
    """The arithmetic of a training step."""

    @abstractmethod
    def identity(self) -> list[str | float]:
        """The name and the settings that decide what plain skip-gram learns with this engine."""

    @abstractmethod
    def prepare(self, module: "SkipGramModule") -> list[Optimizer]:
        """Get ready to train a module that is on its device, and make its optimizers."""

    @abstractmethod
    def step(self, module: "SkipGramModule", slab: Slab) -> dict[str, float]:
        """Train on one slab. Returns `loss/skipgram`, and `loss/isomorphism` if there is one."""


class SkipGramModule(LightningModule):
    """Minimises alpha · skip-gram loss + (1 − alpha) · `penalty()`.

    A loss callback sets `penalty`; without one this is plain skip-gram.
    """

    steps_done: Tensor
    held: Tensor

    def __init__(
        self,
        counts: np.ndarray,
        settings: SkipGram,
        engine: Engine,
        alpha: float = 1.0,
        convolution: "AttentiveGCN | None" = None,
        pieces: Pieces | None = None,
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.counts, self.settings, self.engine, self.alpha = counts, settings, engine, alpha
        self.convolution = convolution
        self.pieces = pieces or Pieces.whole_words(len(counts))
        self.penalty: Callable[[], Tensor] | None = None
        self.max_move = MAX_MOVE
        self.loss_weights: list[nn.Parameter] = []

        # Rows are padded to whole cache lines. The padding starts at zero, so it stays zero.
        dim, width = settings.dim, ceil(settings.dim / ROW_MULTIPLE) * ROW_MULTIPLE
        inputs = torch.from_numpy(aligned_zeros(self.pieces.table_rows, width))
        generator = torch.Generator().manual_seed(settings.seed)
        inputs[:, :dim].uniform_(-1 / dim, 1 / dim, generator=generator)
        self.inputs = nn.Parameter(inputs)
        self.contexts = nn.Parameter(torch.from_numpy(aligned_zeros(len(counts), width)))
        self.register_buffer("held", torch.zeros(len(counts), dtype=torch.bool))
        self.register_buffer("steps_done", torch.tensor(0))

    def forward(self, words: Tensor) -> Tensor:
        """The vectors (n, dim) of the given rows of the vocabulary."""
        return self.pieces.compose(self.inputs, words)[:, : self.settings.dim]

    @torch.no_grad()
    def word_vectors(self) -> Tensor:
        return self(torch.arange(len(self.counts), device=self.device)).contiguous()

    def ngram_vectors(self) -> NgramVectors | None:
        if not self.pieces.ngrams:
            return None
        rows = self.inputs.detach()[len(self.counts) :, : self.settings.dim]
        return NgramVectors(self.pieces.ngrams, rows.half().cpu())

    def graph_parameters(self) -> list[nn.Parameter]:
        return list(self.convolution.parameters()) if self.convolution else []

    def train_loss_weights(self, weights: list[nn.Parameter], lr: float) -> None:
        """Have the engine train a loss's own weights too. Call it as fitting starts."""
        for weight in weights:
            weight.data = weight.data.to(self.device)
        self.loss_weights = weights
        self.trainer.optimizers = [*self.trainer.optimizers, Adam(weights, lr)]

    def identity(self) -> dict[str, str | float]:
        """The text and the settings that a checkpoint of this module must come from."""
        counts = sha256(np.asarray(self.counts, dtype=np.int64).tobytes()).hexdigest()
        return {"counts": counts, "alpha": self.alpha, **asdict(self.settings)}

    def configure_optimizers(self) -> list[Optimizer]:
        return self.engine.prepare(self)

    def training_step(self, slab: Slab) -> None:
        losses = self.engine.step(self, slab)
        if not all(map(isfinite, losses.values())):
            raise Diverged(
                f"the loss is no longer a number at step {slab.step + 1} of {slab.steps}; "
                "lower engine.lr or raise alpha"
            )
        self.steps_done += 1
        self.trainer.callback_metrics.pop("loss/isomorphism", None)  # not every step has one
        self.record(losses)

    def record(self, values: dict[str, float]) -> None:
        """As `log_dict`, which takes longer than a small slab's training."""
        self.trainer.callback_metrics.update({k: torch.tensor(v) for k, v in values.items()})

    def transfer_batch_to_device(self, slab: Slab, *_: Any) -> Slab:
        return slab  # each engine moves what it needs

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint |= {"format_version": CHECKPOINT_VERSION, "identity": self.identity()}
