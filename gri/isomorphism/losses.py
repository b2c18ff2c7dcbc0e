"""The isomorphism losses, as Lightning callbacks. A new one overrides `distance`."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any

import torch
from pydantic import Field, PositiveInt
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.normalize import unit_center_unit
from gri.geometry.procrustes import procrustes
from gri.graph.similarity import Graph
from gri.isomorphism.measures import SPECTRUM_SHARE
from gri.isomorphism.weights import trainable_weights
from gri.skipgram.descent import MAX_MOVE
from gri.skipgram.module import SkipGramModule

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reference:
    """What the source space is to be shaped like."""

    target: Vectors
    seeds: Tensor  # (n, 2) source and target rows
    contexts: Tensor | None = None  # the target's context vectors, where we trained it
    graph: Graph | None = None


class IsomorphismLoss(Callback, ABC):
    """Gives the module its `penalty`, which every engine weighs by 1 − alpha.

    With `init`, each seed word starts at the mean of its translations' normalised vectors, as in
    IsoVec. Any `nn.Parameter` or `nn.Module` among its attributes is trained by Adam, and kept in
    the checkpoint.
    """

    max_move = MAX_MOVE  # of a row's length, in one step of the fused engine
    weights_lr = 1e-3  # as for the convolution; the exact engine sets its own rate
    _stored_weights: Mapping[str, Tensor] = MappingProxyType({})

    def __init__(self, reference: Reference, init: bool = False) -> None:
        self.reference, self.init = reference, init

    @abstractmethod
    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        """A scalar from the normalised rows (n, d) of the two sides of `pairs`."""

    def pairs(self, module: SkipGramModule) -> Tensor:
        """The source and target rows (n, 2) that are compared."""
        return self.reference.seeds

    def prepare(self, module: SkipGramModule) -> None:
        """Set weights before the first step. A resumed run has them from its checkpoint."""
        if self.init:
            self._copy_to_seeds(unit_center_unit(self.reference.target.matrix), module.inputs)

    def on_fit_start(self, trainer: Trainer, module: LightningModule) -> None:
        assert isinstance(module, SkipGramModule)
        if not module.steps_done:
            self.prepare(module)
        elif self._stored_weights:
            self._restore_weights(module)
        if module.alpha == 1:
            return
        module.max_move = self.max_move
        if weights := trainable_weights(self, module):
            module.train_loss_weights(list(weights.values()), self.weights_lr)
        pairs, graph = self.pairs(module).cpu(), self.reference.graph
        target = unit_center_unit(self.reference.target.matrix)[pairs[:, 1]].to(module.device)
        words = pairs[:, 0].contiguous()
        if graph:
            graph = graph.including(words).to(module.device)
        words = words.to(module.device)
        module.penalty = lambda: self.distance(_source_rows(module, words, graph), target)

    def on_save_checkpoint(
        self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        weights = trainable_weights(self, module).items()
        checkpoint["loss_weights"] = {name: weight.detach() for name, weight in weights}

    def on_load_checkpoint(
        self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        self._stored_weights = checkpoint.get("loss_weights", {})  # version 1 has none

    def _restore_weights(self, module: SkipGramModule) -> None:
        made_by_prepare = self._stored_weights.keys() - trainable_weights(self, module).keys()
        if made_by_prepare:
            trained = deepcopy(module.state_dict())
            self.prepare(module)
            module.load_state_dict(trained)
        for name, weight in trainable_weights(self, module).items():
            weight.detach().copy_(self._stored_weights[name])

    @torch.no_grad()
    def _copy_to_seeds(self, target_rows: Tensor, table: Tensor) -> Tensor:
        """Set each seed word's row to the mean of its translations' rows. Returns the words."""
        sources, targets = self.reference.seeds.to(table.device).T
        words, place = sources.unique(return_inverse=True)
        rows = target_rows.to(table.device)[targets]
        sums = rows.new_zeros(len(words), rows.shape[1]).index_add_(0, place, rows)
        means = sums / place.bincount()[:, None]
        table[words, : means.shape[1]] = means
        return words


def _source_rows(module: SkipGramModule, words: Tensor, graph: Graph | None) -> Tensor:
    """U_m with a graph and U without, normalised over these rows as in IsoVec."""
    if graph is None or module.convolution is None:
        return unit_center_unit(module(words))
    convolved = module.convolution(unit_center_unit(module(graph.words)), graph)
    return unit_center_unit(convolved.index_select(0, torch.searchsorted(graph.words, words)))


class L2(IsomorphismLoss):
    """‖U − V‖ / N."""

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        return (source - target).norm() / len(source)


class Procrustes(IsomorphismLoss):
    """‖U W − V‖ / N at the best rotation W.

    W is solved at a slab's first step, so that a resumed run repeats, and then after each
    `rotation_every`. Only the exact engine takes several steps on a slab.
    """

    rotation_every, _steps = 1, 0  # for a subclass with a constructor of its own

    def __init__(
        self, reference: Reference, init: bool = False, rotation_every: PositiveInt = 1
    ) -> None:
        super().__init__(reference, init)
        self.rotation_every = rotation_every

    def on_train_batch_start(self, *_: Any, **__: Any) -> None:
        self._steps = 0

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        # W minimises this very loss, so the gradient through it is zero, and an SVD's is unstable.
        if self._steps % self.rotation_every == 0:
            self._rotation = procrustes(source.detach(), target)
        self._steps += 1
        return (source @ self._rotation - target).norm() / len(source)


class Anchor(Procrustes):
    """Ours: the Procrustes loss, with each seed's context vector held at its translations'.

    The other losses move only the seeds. A context is shared by every word that occurs beside it,
    so this one shapes the words that are to be translated.
    """

    def prepare(self, module: SkipGramModule) -> None:
        super().prepare(module)
        if self.reference.contexts is None:
            log.warning("Ready-made target vectors have no contexts, so loss=anchor is loss=proc")
        else:
            module.held[self._copy_to_seeds(self.reference.contexts, module.contexts)] = True


class RelationalSimilarity(IsomorphismLoss):
    """IsoVec's RSIM: 1 − Pearson's r of the two cosine matrices, their diagonals set to 0."""

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        # Sums over the n × n matrices are taken through d × d ones.
        def covariance(x: Tensor, y: Tensor) -> Tensor:
            products = (x.T @ y).square().sum() - x.square().sum(1) @ y.square().sum(1)
            x_sum, y_sum = (z.sum(0).square().sum() - z.square().sum() for z in (x, y))
            return products - x_sum * y_sum / len(x) ** 2

        spread = covariance(source, source) * covariance(target, target)
        return 1 - covariance(source, target) / spread.sqrt()


class UnsupervisedLoss(IsomorphismLoss):
    """Compares the most frequent `words` of each side, and uses no pairs."""

    def __init__(
        self, reference: Reference, words: Annotated[int, Field(ge=3, le=20_000)] = 2000
    ) -> None:
        super().__init__(reference)
        self.words = words

    def pairs(self, module: SkipGramModule) -> Tensor:
        count = min(self.words, len(module.counts), len(self.reference.target.matrix))
        return torch.arange(count)[:, None].expand(-1, 2)

    @staticmethod
    def cosines(rows: Tensor) -> Tensor:
        return (rows @ rows.T).fill_diagonal_(0)


class UnsupervisedRelationalSimilarity(UnsupervisedLoss):
    """IsoVec's RSIM-U: 1 − Pearson's r of the two sides' sorted cosines."""

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        sides = source, unit_center_unit(target)
        ordered = [self.cosines(rows).flatten().sort().values for rows in sides]
        return 1 - torch.corrcoef(torch.stack(ordered))[0, 1]


class EigenvectorSimilarity(UnsupervisedLoss):
    """IsoVec's EVS-U: the mean squared gap between the Laplacian spectra of the cosine graphs."""

    # An eigenvalue sums a whole row of cosines, so the usual step overshoots and the loss rises.
    max_move = MAX_MOVE / 20

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        x, y = self._spectrum(source), self._spectrum(unit_center_unit(target))
        k = min(self._cut(x), self._cut(y))
        return (x[:k] - y[:k]).square().mean()

    def _spectrum(self, rows: Tensor) -> Tensor:
        cosines = self.cosines(rows)
        return torch.linalg.eigvalsh(cosines.sum(dim=1).diag() - cosines)

    @staticmethod
    def _cut(spectrum: Tensor) -> int:
        """The least count whose share of the total, which may be negative, is above 90%."""
        return int((spectrum.cumsum(0) / spectrum.sum() > SPECTRUM_SHARE).int().argmax()) + 1
