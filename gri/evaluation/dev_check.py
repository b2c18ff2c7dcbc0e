"""How far training has come: dev P@1 and the isometry measures."""

from dataclasses import dataclass
from math import ceil

from torch import Tensor

from gri.data.dictionary import Dictionary
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.evaluation.scores import outcomes_of, summarize
from gri.induction.retrieval import CslsTranslator
from gri.induction.space import SharedSpace
from gri.isomorphism.measures import measure
from gri.mapping import vecmap
from gri.mapping.space import spaces

HUB_WORDS = 2000  # source words from which hubness is estimated


@dataclass(frozen=True)
class DevCheck:
    """Looks at U, before any graph. P@1 is by VecMap and an estimate of CSLS."""

    source: Vocabulary
    target: Vectors
    seeds: Tensor
    dev: Dictionary | None

    def __call__(self, rows: Tensor) -> dict[str, float]:
        source = Vectors(self.source, rows)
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
