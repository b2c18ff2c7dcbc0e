"""Weighted graphs over words: by the likeness of their translations, or of their own vectors.

torch-geometric takes seconds to import, so a run with no graph does not.
"""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from gri.core.errors import InputError
from gri.data.dictionary import Dictionary
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.neighbors import nearest
from gri.geometry.normalize import unit_center_unit

MAX_EDGES = 20_000_000
BLOCK = 1 << 22  # cosines held at once
NEIGHBOR_WORDS = 20_000  # the most frequent may be neighbours; a rarer word's vector is noisy


class SymmetricProduct(torch.autograd.Function):
    """A X. As A is its own transpose, the gradient needs none, which takes longer than the rest."""

    @staticmethod
    def forward(context: Any, adjacency: Tensor, rows: Tensor) -> Tensor:
        context.adjacency = adjacency
        return adjacency @ rows

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, context.adjacency @ gradients[0].contiguous()


@dataclass(frozen=True)
class Graph:
    words: Tensor  # (nodes,), ascending rows of the source vocabulary
    edges: Tensor  # (2, e), places in `words`; both directions, and no loops
    weights: Tensor  # (e,)

    @classmethod
    def undirected(cls, words: Tensor, edges: Tensor, weights: Tensor) -> "Graph":
        """From edges in either direction. One that is given twice has the higher weight."""
        from torch_geometric.utils import coalesce, to_undirected

        edges, weights = coalesce(edges, weights, len(words), reduce="max")
        return cls(words, *to_undirected(edges, weights, len(words), reduce="max"))

    @cached_property
    def adjacency(self) -> Tensor:
        """D^-1/2 (Γ + I) D^-1/2 as CSR. D is the degree of Γ + I, so a lone node keeps itself."""
        from torch_geometric.nn.conv.gcn_conv import gcn_norm
        from torch_geometric.utils import to_torch_csr_tensor

        edges, weights = gcn_norm(self.edges, self.weights, len(self.words))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
            return to_torch_csr_tensor(edges, weights, size=(len(self.words), len(self.words)))

    def smoothed(self, rows: Tensor) -> Tensor:
        """A U."""
        return SymmetricProduct.apply(self.adjacency.to(rows.device), rows)

    def to(self, device: torch.device) -> "Graph":
        return Graph(self.words.to(device), self.edges.to(device), self.weights.to(device))

    def unweighted(self) -> "Graph":
        return replace(self, weights=torch.ones_like(self.weights))

    def scaled(self, factor: float) -> "Graph":
        return replace(self, weights=self.weights * factor)

    def joined(self, other: "Graph") -> "Graph":
        """The edges of two graphs over the same words."""
        from torch_geometric.utils import coalesce

        edges, weights = (
            torch.cat([self.edges, other.edges], 1),
            torch.cat([self.weights, other.weights]),
        )
        return Graph(self.words, *coalesce(edges, weights, len(self.words), reduce="max"))

    def including(self, words: Tensor) -> "Graph":
        """The same edges, with a node for each of these words too."""
        nodes = torch.cat([self.words, words]).unique()
        return Graph(nodes, torch.searchsorted(nodes, self.words[self.edges]), self.weights)

    def around(self, nodes: Tensor) -> tuple["Graph", Tensor]:
        """The part that holds these nodes' own edges, and their places in it."""
        is_inner = torch.zeros(len(self.words), dtype=torch.bool, device=nodes.device)
        is_inner[nodes] = True
        is_kept = is_inner[self.edges[0]] | is_inner[self.edges[1]]
        kept, places = torch.cat([nodes, self.edges[:, is_kept].flatten()]).unique(
            return_inverse=True
        )
        edges = places[len(nodes) :].view(2, -1)
        return Graph(self.words[kept], edges, self.weights[is_kept]), places[: len(nodes)]

    def summary(self) -> dict[str, float]:
        nodes, joined = len(self.words), len(self.edges[0].unique())
        degree = self.edges.shape[1] / max(nodes, 1)
        return {"nodes": nodes, "mean_degree": degree, "isolated": nodes - joined}


def graph_of_pairs(known: Dictionary, source: Vocabulary, meanings: Vectors, thr: float) -> Graph:
    """The `translation_graph` of a dictionary, by its translations' `meanings`."""
    pairs = known.rows(source, meanings.vocabulary)
    if not len(pairs):
        raise InputError("the graph's vectors know none of the dictionary's translations")
    return translation_graph(pairs[:, 0], unit_center_unit(meanings.matrix.cpu())[pairs[:, 1]], thr)


def translation_graph(sources: Tensor, translations: Tensor, threshold: float) -> Graph:
    """Join two source words when translations of theirs have a cosine of `threshold` or more.

    `sources` (n,) and the unit rows `translations` (n, d) hold one dictionary pair each. An edge
    weighs the highest such cosine.
    """
    words, node = sources.unique(return_inverse=True)
    edges, weights, count = [], [], 0
    for block in torch.arange(len(node)).split(max(1, BLOCK // max(len(node), 1))):
        cosines = translations[block] @ translations.T
        here, there = ((cosines >= threshold) & (node[block, None] < node)).nonzero().T
        if (count := count + 2 * len(here)) > MAX_EDGES:
            raise InputError(f"thr={threshold} gives a graph of over {MAX_EDGES:,} edges; raise it")
        edges.append(torch.stack([node[block[here]], node[there]]))
        weights.append(cosines[here, there])
    return Graph.undirected(words, torch.cat(edges, dim=1), torch.cat(weights))


def neighbor_graph(vectors: Vectors, count: int, threshold: float) -> Graph:
    """Join each word to its `count` nearest frequent words whose cosine is `threshold` or more."""
    rows = unit_center_unit(vectors.matrix)
    cosines, neighbors = (each.cpu() for each in nearest(rows, rows[:NEIGHBOR_WORDS], count + 1))
    words = torch.arange(len(rows))
    others = neighbors != words[:, None]
    kept = others & (others.cumsum(dim=1) <= count) & (cosines >= threshold)
    return Graph.undirected(
        words, torch.stack([kept.nonzero()[:, 0], neighbors[kept]]), cosines[kept]
    )
