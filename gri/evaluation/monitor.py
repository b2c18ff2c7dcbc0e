"""Dev P@1 and the isometry measures, logged while the source trains."""

from math import ceil
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from gri.data.dictionary import Dictionary
from gri.data.slabs import Slab
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.evaluation.scores import outcomes_of, summarize
from gri.induction.retrieval import CslsTranslator
from gri.induction.space import SharedSpace
from gri.isomorphism.measures import measure
from gri.mapping import vecmap
from gri.mapping.space import spaces
from gri.skipgram.module import SkipGramModule

HUB_WORDS = 2000  # source words from which hubness is estimated


class Monitor(Callback):
    """Looks at U, before any graph, `checks` times. P@1 is by VecMap and an estimate of CSLS."""

    def __init__(
        self,
        source: Vocabulary,
        target: Vectors,
        seeds: Tensor,
        dev: Dictionary | None,
        checks: int,
    ) -> None:
        self.source, self.target, self.seeds, self.dev = source, target, seeds, dev
        self.checks = checks

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, slab: Slab, index: int
    ) -> None:
        assert isinstance(module, SkipGramModule)
        before, after = (step * self.checks // slab.steps for step in (slab.step, slab.step + 1))
        if after > before and trainer.is_global_zero:
            found = self._look(Vectors(self.source, module.word_vectors()))
            for logger in trainer.loggers:
                logger.log_metrics(found, step=slab.step)

    def _look(self, source: Vectors) -> dict[str, float]:
        device = source.matrix.device
        target, seeds = self.target.to(device), self.seeds.to(device)
        found = {
            f"isometry/{name}": value for name, value in measure(source, target, seeds).items()
        }
        if self.dev:
            alignment = vecmap.fit(*spaces(source, target), seeds)
            sample = ceil(len(self.source) / HUB_WORDS)
            space = SharedSpace.aligned(source, target, alignment, hub_sample=sample)
            found["dev/p1"] = summarize(outcomes_of(CslsTranslator(space), self.dev))["p1"]
        return found
