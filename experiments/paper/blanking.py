"""The leak audit's graph: what dev and test words score with no vector of their own."""

from dataclasses import field

import torch
from pydantic.dataclasses import dataclass

from gri.data.dictionary import Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit_center_unit
from gri.graph.convolution import AttentiveGCN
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

    @torch.no_grad()
    def apply(self, source: Vectors, graph: Graph, convolution: AttentiveGCN) -> Vectors:
        rows = unit_center_unit(source.matrix)
        rows[self.blanked] = 0
        return Vectors(source.vocabulary, convolution.to(rows.device)(rows, graph))
