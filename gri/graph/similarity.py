"""Weighted graphs over source words: by the likeness of their translations, or of their stems."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from rapidfuzz.distance import Prefix
from torch import Tensor
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import coalesce, to_torch_csr_tensor, to_undirected

from gri.core.errors import InputError
from gri.data.vectors import Vectors
from gri.geometry.normalize import unit_center_unit
from gri.text.tokens import SHORTEST_STEM

MAX_EDGES = 20_000_000
BLOCK = 1 << 22  # cosines held at once
STEM_REACH = 24  # neighbours in alphabetical order that may share a word's stem


@dataclass(frozen=True)
class Graph:
    words: Tensor  # (nodes,), ascending rows of the source vocabulary
    edges: Tensor  # (2, e), places in `words`; both directions, and no loops
    weights: Tensor  # (e,)

    @cached_property
    def adjacency(self) -> Tensor:
        """D^-1/2 (Γ + I) D^-1/2 as CSR. D is the degree of Γ + I, so a lone node keeps itself."""
        edges, weights = gcn_norm(self.edges, self.weights, len(self.words))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
            return to_torch_csr_tensor(edges, weights, size=(len(self.words), len(self.words)))

    def to(self, device: torch.device) -> "Graph":
        return Graph(self.words.to(device), self.edges.to(device), self.weights.to(device))

    def unweighted(self) -> "Graph":
        return replace(self, weights=torch.ones_like(self.weights))

    def scaled(self, factor: float) -> "Graph":
        return replace(self, weights=self.weights * factor)

    def including(self, words: Tensor) -> "Graph":
        """The same edges, with a node for each of these words too."""
        nodes = torch.cat([self.words, words]).unique()
        return Graph(nodes, torch.searchsorted(nodes, self.words[self.edges]), self.weights)

    def summary(self) -> dict[str, float]:
        nodes, joined = len(self.words), len(self.edges[0].unique())
        degree = self.edges.shape[1] / max(nodes, 1)
        return {"nodes": nodes, "mean_degree": degree, "isolated": nodes - joined}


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
    return _undirected(words, torch.cat(edges, dim=1), torch.cat(weights))


def stem_graph(source: Vectors, share: float, threshold: float) -> Graph:
    """Join words that begin alike and are used alike: most are forms of one word.

    Their common start is at least `share` of the longer word, and their cosine, which is the
    edge's weight, is above `threshold`.
    """
    words = source.vocabulary.words
    order = sorted(
        (row for row, word in enumerate(words) if not word.isdigit()), key=words.__getitem__
    )
    pairs = []
    for place, row in enumerate(order):
        word = words[row]
        for other in order[place + 1 : place + 1 + STEM_REACH]:
            stem = Prefix.similarity(word, words[other])
            if stem < max(SHORTEST_STEM, share * len(word)):
                break
            if stem >= share * len(words[other]):
                pairs.append((row, other))
    edges = torch.tensor(pairs, dtype=torch.long).view(-1, 2)
    rows = unit_center_unit(source.matrix.cpu())
    cosines = torch.cat(
        [(rows[part[:, 0]] * rows[part[:, 1]]).sum(1) for part in edges.split(8192)]
    )
    close = cosines > threshold
    return _undirected(torch.arange(len(words)), edges[close].T, cosines[close])


def agreement(graph: Graph, seeds: Tensor) -> float:
    """The probability that two joined seed words share a translation, by Laplace's rule."""
    translations: dict[int, set[int]] = {}
    for source, target in seeds.tolist():
        translations.setdefault(source, set()).add(target)
    shared = [
        not translations[one].isdisjoint(translations[other])
        for one, other in graph.words[graph.edges].T.tolist()
        if one < other and one in translations and other in translations
    ]
    return (sum(shared) + 1) / (len(shared) + 2)


def _undirected(words: Tensor, edges: Tensor, weights: Tensor) -> Graph:
    edges, weights = coalesce(edges, weights, len(words), reduce="max")
    return Graph(words, *to_undirected(edges, weights, len(words), reduce="max"))
