"""The leak audit's graph: what dev and test words score with no vector of their own."""

from dataclasses import field

from pydantic.dataclasses import dataclass
from torch import Tensor

from gri.data.dictionary import Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.graph.forms import GraphForm
from gri.graph.similarity import Graph


@dataclass(frozen=True)
class BlankedForm(GraphForm):
    """Whatever such a word still gets right, it has from edges that its answer made."""

    blanked: list[int] = field(default_factory=list)  # rows of the source vocabulary

    def during_training(self, source: Vocabulary, splits: Splits, meanings: Vectors) -> Graph:
        words = (word for part in (splits.dev, splits.test) if part for word, _ in part.pairs)
        self.blanked[:] = {row for row in map(source.find, words) if row is not None}
        return super().during_training(source, splits, meanings)

    def source_rows(self, source: Vectors) -> Tensor:
        rows = super().source_rows(source)
        rows[self.blanked] = 0
        return rows
