"""Which pairs the graph may know, and how it reaches the vectors that get mapped."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import torch
from pydantic import Field
from pydantic.dataclasses import dataclass
from torch import Tensor

from gri.core.errors import InputError
from gri.data.dictionary import Dictionary, Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit_center_unit
from gri.graph.convolution import AttentiveGCN
from gri.graph.similarity import Graph, agreement, stem_graph, translation_graph

log = logging.getLogger(__name__)

ENOUGH_AGREEMENT = 0.2  # of the joined seeds that share a translation; half of Ukrainian's


@dataclass(frozen=True)
class GraphForm:
    thr: float = 0.5
    vectors: Path | None = None  # of the target language; by default those that are mapped
    transductive: bool = False  # dev and test pairs are in the graph, so their answers leak
    weighted: bool = True
    stems: bool = True  # the output is taken over the stem graph, which reaches every word
    stem_share: Annotated[float, Field(gt=0, le=1)] = 0.65
    stem_thr: Annotated[float, Field(ge=0, le=1)] = 0.2
    output: Literal["plain", "smoothed", "convolved"] = "smoothed"  # U, A U or U_m

    def during_training(self, source: Vocabulary, splits: Splits, meanings: Vectors) -> Graph:
        """The graph of the dictionary's source words, by their translations' `meanings`."""
        parts = (splits.train, splits.dev, splits.test) if self.transductive else (splits.train,)
        known = Dictionary(tuple(pair for part in parts if part for pair in part.pairs))
        pairs = known.rows(source, meanings.vocabulary)
        if not len(pairs):
            raise InputError("the graph's vectors know none of the dictionary's translations")
        translations = unit_center_unit(meanings.matrix.cpu())[pairs[:, 1]]
        return self._finished("Dictionary", translation_graph(pairs[:, 0], translations, self.thr))

    def after_training(self, source: Vectors, trained_on: Graph, seeds: Tensor) -> Graph:
        """A graph with a node for every source word. `seeds` are (n, 2) rows of both sides."""
        if not self.stems:
            return trained_on.including(torch.arange(len(source.vocabulary)))
        graph = self._finished("Stem", stem_graph(source, self.stem_share, self.stem_thr))
        # Where the target tells the forms of a word apart, merging them would only lose accuracy.
        return graph.scaled(min(1, agreement(graph, seeds) / ENOUGH_AGREEMENT))

    @torch.no_grad()
    def apply(self, source: Vectors, graph: Graph, convolution: AttentiveGCN) -> Vectors:
        if self.output == "plain":
            return source
        rows = unit_center_unit(source.matrix)
        if self.output == "smoothed":
            return Vectors(source.vocabulary, graph.adjacency.to(rows.device) @ rows)
        return Vectors(source.vocabulary, convolution.to(rows.device)(rows, graph))

    def _finished(self, name: str, graph: Graph) -> Graph:
        shape = "{nodes:,} words, mean degree {mean_degree:.1f}, {isolated:,} isolated"
        log.info("%s graph: %s", name, shape.format(**graph.summary()))
        return graph if self.weighted else graph.unweighted()
