"""Which pairs the graph may know, and how it reaches the vectors that get mapped."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt
from pydantic.dataclasses import dataclass
from torch import Tensor

from gri.core.errors import InputError
from gri.data.dictionary import Dictionary, Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit_center_unit
from gri.graph.similarity import Graph, neighbor_graph, translation_graph
from gri.graph.stems import agreement, stem_graph
from gri.language.language import Language

if TYPE_CHECKING:
    from gri.graph.convolution import AttentiveGCN

log = logging.getLogger(__name__)

ENOUGH_AGREEMENT = 0.2  # of the joined seeds that share a translation; half of Ukrainian's


@dataclass(frozen=True, kw_only=True)
class GraphForm:
    """`conf/graph/inductive.yaml` has the values, and explains each."""

    thr: float
    vectors: Path | None  # of the target language; by default those that are mapped
    transductive: bool  # dev and test pairs are in the graph, so their answers leak
    weighted: bool
    stems: bool  # the output is taken over the graph of forms, which reaches every word
    output: Literal["plain", "smoothed", "convolved"]  # U, A U or U_m
    neighbors: Annotated[int, Field(ge=0, le=100)]
    source_weight: NonNegativeFloat  # of the edges to a word's neighbours, for each cosine
    target_weight: NonNegativeFloat
    rounds: NonNegativeInt  # of inducing the pairs that the last pull is on
    induced_share: Annotated[float, Field(gt=0, le=1)]
    pull: Annotated[float, Field(ge=0, le=10)]
    lr: NonNegativeFloat

    def during_training(self, source: Vocabulary, splits: Splits, meanings: Vectors) -> Graph:
        """The graph of the dictionary's source words, by their translations' `meanings`."""
        parts = (splits.train, splits.dev, splits.test) if self.transductive else (splits.train,)
        known = Dictionary(tuple(pair for part in parts if part for pair in part.pairs))
        pairs = known.rows(source, meanings.vocabulary)
        if not len(pairs):
            raise InputError("the graph's vectors know none of the dictionary's translations")
        translations = unit_center_unit(meanings.matrix.cpu())[pairs[:, 1]]
        return self._finished("Dictionary", translation_graph(pairs[:, 0], translations, self.thr))

    def after_training(
        self, source: Vectors, language: Language | None, trained_on: Graph, seeds: Tensor
    ) -> Graph:
        """A graph with a node for every source word. `seeds` are (n, 2) rows of both sides."""
        if self.stems:
            assert language
            graph = stem_graph(language)
            # Where the target tells the forms of a word apart, merging them would lose accuracy.
            support = min(1, agreement(graph, seeds) / ENOUGH_AGREEMENT)
            graph = self._finished("Stem", graph).scaled(support)
        else:
            graph = trained_on.including(torch.arange(len(source.vocabulary)))
        if not self.source_weight:
            return graph
        near = self._neighbors("Source", source, self.source_weight)
        # The seeds' own edges would set them apart from the words that the map is for.
        return graph.joined(near) if self.stems or self.transductive else near

    def smoothed_target(self, target: Vectors) -> Vectors:
        """A V over the target's own neighbours, which evens out the noise in its rarer words."""
        if self.output == "plain" or not self.target_weight:
            return target
        rows = unit_center_unit(target.matrix)
        graph = self._neighbors("Target", target, self.target_weight)
        return Vectors(target.vocabulary, graph.smoothed(rows))

    @torch.no_grad()
    def apply(self, source: Vectors, graph: Graph, convolution: "AttentiveGCN") -> Vectors:
        if self.output == "plain":
            return source
        rows = self.convolved(unit_center_unit(source.matrix), graph, convolution)
        return Vectors(source.vocabulary, rows)

    def convolved(self, rows: Tensor, graph: Graph, convolution: "AttentiveGCN") -> Tensor:
        if self.output == "smoothed":
            return graph.smoothed(rows)
        return convolution.to(rows.device)(rows, graph)

    def _neighbors(self, name: str, vectors: Vectors, weight: float) -> Graph:
        return self._finished(name, neighbor_graph(vectors, self.neighbors, self.thr)).scaled(
            weight
        )

    def _finished(self, name: str, graph: Graph) -> Graph:
        shape = "{nodes:,} words, mean degree {mean_degree:.1f}, {isolated:,} isolated"
        log.info("%s graph: %s", name, shape.format(**graph.summary()))
        return graph if self.weighted else graph.unweighted()
