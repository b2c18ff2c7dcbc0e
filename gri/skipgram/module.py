"""The Lightning module: two tables of vectors, an engine to train them, and perhaps a graph."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from inspect import signature
from math import ceil, isfinite
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from gri.core.arrays import ROW_MULTIPLE, aligned_zeros
from gri.core.errors import Diverged, InputError, newer_format
from gri.data.ngrams import NgramVectors
from gri.data.slabs import Slab
from gri.skipgram.descent import MAX_MOVE
from gri.skipgram.subwords import Pieces

Check = Callable[[Tensor], dict[str, float]]  # from the word vectors to what validation logs

CHECKPOINT_VERSION = 3
# A stored file never chooses which code is run, so a checkpoint brings back these parts alone.
_OWN_PARTS = (
    "gri.skipgram.fused:FusedEngine",
    "gri.skipgram.exact:ExactEngine",
    "gri.graph.convolution:AttentiveGCN",
)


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

    A loss callback sets `penalty`; without one this is plain skip-gram. A step is one slab of the
    corpus, and the rate falls to 0 over the Trainer's `max_epochs` or `max_steps`.
    """

    steps_done: Tensor
    held: Tensor

    def __init__(
        self,
        counts: np.ndarray,
        settings: SkipGram,
        engine: Engine,
        alpha: float = 1.0,
        convolution: nn.Module | None = None,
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

    def setup(self, stage: str) -> None:
        if stage != "fit":
            return
        trainer, own = self.trainer, self.settings.epochs
        if trainer.precision != "32-true":
            raise InputError(f"precision={trainer.precision}: the engines work in 32 bits")
        if (epochs := trainer.max_epochs or 0) > 0:
            is_new = not (self.steps_done or trainer.ckpt_path)
            if is_new and own not in (epochs, SkipGram.epochs):
                cause = f"the module has {own} epochs, and the Trainer {epochs}"
                raise InputError(f"{cause}; say them once, as the Trainer's max_epochs")
            self.settings = replace(self.settings, epochs=epochs)
        elif trainer.max_steps < 0:
            trainer.fit_loop.max_epochs = own

    def on_fit_start(self) -> None:
        for logger in self.loggers:
            logger.log_hyperparams({"alpha": self.alpha, **asdict(self.settings)})

    def on_train_start(self) -> None:
        if (done := int(self.steps_done)) != self.global_step:
            advice = "go on with `ckpt_path=`, since the learning rate follows the Trainer's steps"
            raise InputError(f"this module has had {done} steps under another Trainer; {advice}")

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
        # Lightning counts a step when an optimizer that it has wrapped takes one. The engine has
        # used up the gradients, so this one moves nothing.
        wrapped = self.optimizers()
        (wrapped[-1] if isinstance(wrapped, list) else wrapped).step()
        self._log_losses(losses, slab)

    def validation_step(self, check: Check) -> None:
        self.log_dict(check(self.word_vectors()), batch_size=1, sync_dist=True)

    def transfer_batch_to_device(self, batch: Any, *_: Any) -> Any:
        return batch  # each engine moves what it needs

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Plain values and tensors alone, so that loading it runs no code."""
        checkpoint |= {
            "format_version": CHECKPOINT_VERSION,
            "identity": self.identity(),
            "counts": torch.tensor(np.asarray(self.counts)),
            "engine": _described(self.engine, vars(self.engine)),
            "convolution": self.convolution and _described(self.convolution, asdict(self.settings)),
            "pieces": self.pieces.state_dict(),
        }

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls, checkpoint_path: str | Path, map_location: Any = "cpu", **arguments: Any
    ) -> Self:
        """`arguments` replace the stored ones. Give your own engine or convolution again."""
        stored = torch.load(checkpoint_path, "cpu", weights_only=True)
        if stored.get("format_version", 0) > CHECKPOINT_VERSION:
            raise newer_format(checkpoint_path)
        if not isinstance(stored.get("counts"), Tensor):
            cause = "this checkpoint only resumes its run, whose vectors are in embeddings/"
            raise InputError(cause, checkpoint_path)
        identity = stored["identity"]
        defaults = {
            "counts": stored["counts"].numpy(),
            "settings": SkipGram(**{key: identity[key] for key in asdict(SkipGram())}),
            "alpha": identity["alpha"],
            "pieces": Pieces.from_state_dict(stored["pieces"]),
        }
        for part in {"engine", "convolution"} - arguments.keys():
            defaults[part] = stored[part] and _made(part, *stored[part])
        module = cls(**defaults | arguments)
        module.load_state_dict(stored["state_dict"])
        return module.to(map_location or "cpu")

    def _log_losses(self, losses: dict[str, float], slab: Slab) -> None:
        """Some steps have no isomorphism loss, and `log` would give the loggers its last again."""
        for name, value in losses.items():
            is_sparse = name == "loss/isomorphism"
            self.log(name, value, prog_bar=True, logger=False if is_sparse else None, batch_size=1)
            for logger in self.loggers if is_sparse and self.trainer.is_global_zero else ():
                logger.log_metrics({name: value}, slab.step)


def _described(part: object, values: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A part's name and, if it is gri's own, those of the `values` that it is made from."""
    name = f"{type(part).__module__}:{type(part).__qualname__}"
    keys = signature(type(part)).parameters if name in _OWN_PARTS else ()
    return name, {key: values[key] for key in keys}


def _made(what: str, name: str, keys: dict[str, Any]) -> Any:
    if name not in _OWN_PARTS:
        raise InputError(f"this checkpoint's {what} is {name}; give it as `{what}=`")
    return resolve_name(name)(**keys)
