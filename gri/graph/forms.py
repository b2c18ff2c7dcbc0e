"""Which pairs the graph may know, and how it reaches the vectors that get mapped."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from torch import Tensor

from gri.data.dictionary import Dictionary, Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit_center_unit
from gri.graph.attention import Attention, Edges
from gri.graph.similarity import Graph, graph_of_pairs, neighbor_graph
from gri.language.language import Language

log = logging.getLogger(__name__)

ENOUGH_AGREEMENT = 0.2  # of the joined seeds that share a translation; half of Ukrainian's
HIDDEN = 0.3  # the share of the unseen seeds that must do without their own row


@dataclass(frozen=True, kw_only=True)
class GraphForm:
    """`conf/graph/inductive.yaml` has the values, and explains each."""

    thr: float
    vectors: Path | None  # of the target language; by default those that are mapped
    transductive: bool  # dev and test pairs are in the graph, so their answers leak
    weighted: bool
    stems: bool  # each word is pooled with its forms and neighbours, by attention
    output: Literal["plain", "smoothed", "convolved"]  # U, A U or U_m
    neighbors: Annotated[int, Field(ge=0, le=100)]
    source_weight: NonNegativeFloat  # of the edges to a word's neighbours, for each cosine
    target_weight: NonNegativeFloat
    rounds: NonNegativeInt  # of inducing the pairs that the last pull is on
    induced_share: Annotated[float, Field(gt=0, le=1)]
    pull: Annotated[float, Field(ge=0, le=10)]
    withheld_words: NonNegativeInt  # of the seeds, on which the weights are trained
    steps: PositiveInt
    attention_lr: NonNegativeFloat
    lr: NonNegativeFloat

    def during_training(self, source: Vocabulary, splits: Splits, meanings: Vectors) -> Graph:
        """The graph of the dictionary's source words, by their translations' `meanings`."""
        parts = (splits.train, splits.dev, splits.test) if self.transductive else (splits.train,)
        known = Dictionary(tuple(pair for part in parts if part for pair in part.pairs))
        return self._finished("Dictionary", graph_of_pairs(known, source, meanings, self.thr))

    def source_rows(self, source: Vectors) -> Tensor:
        """U, as the convolution takes it."""
        return unit_center_unit(source.matrix)

    def after_training(self, source: Vectors, trained_on: Graph) -> Graph:
        """Without `stems`: a graph of fixed weights, with a node for every source word."""
        graph = trained_on.including(torch.arange(len(source.vocabulary)))
        if not self.source_weight:
            return graph
        near = self._neighbors("Source", source, self.source_weight)
        # The seeds' own edges would set them apart from the words that the map is for.
        return graph.joined(near) if self.transductive else near

    def smoothed_target(self, target: Vectors) -> Tensor:
        """A V over the target's own neighbours, which evens out the noise in its rarer words."""
        rows = unit_center_unit(target.matrix)
        if not self.target_weight:
            return rows
        return self._neighbors("Target", target, self.target_weight).smoothed(rows)

    def source_attention(self, language: Language, rows: Tensor, seeds: Tensor) -> Attention:
        """It starts on a word's forms. `seeds` are (n, 2) rows of both sides."""
        edges = Edges.of(language, rows, self.neighbors)
        # Where the target tells the forms of a word apart, merging them would lose accuracy.
        support = min(1, edges.agreement(seeds) / ENOUGH_AGREEMENT)
        weights = edges.forms.sqrt() if self.weighted else edges.forms.sign()
        return Attention(rows, edges, support * weights, HIDDEN)

    def target_attention(self, language: Language, rows: Tensor) -> Attention:
        """It starts on a word's neighbours."""
        edges = Edges.of(language, rows, self.neighbors)
        weights = (edges.cosines >= self.thr) * (edges.cosines if self.weighted else 1)
        return Attention(rows, edges, self.target_weight * weights)

    def _neighbors(self, name: str, vectors: Vectors, weight: float) -> Graph:
        return self._finished(name, neighbor_graph(vectors, self.neighbors, self.thr)).scaled(
            weight
        )

    def _finished(self, name: str, graph: Graph) -> Graph:
        shape = "{nodes:,} words, mean degree {mean_degree:.1f}, {isolated:,} isolated"
        log.info("%s graph: %s", name, shape.format(**graph.summary()))
        return graph if self.weighted else graph.unweighted()
