"""Graph convolutions. Each is made from `dim`, and maps rows and a `Graph` to as many rows."""

from collections.abc import Callable
from inspect import signature

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from torch_geometric.nn import GCNConv

from gri.graph.similarity import Graph, SymmetricProduct

MOST_EDGES = 100_000  # for which a layer holds messages at once


class _SymmetricConv(GCNConv):
    def message_and_aggregate(self, adj_t: Tensor, x: Tensor) -> Tensor:
        return SymmetricProduct.apply(adj_t, x)


class AttentiveGCN(nn.Module):
    """U_m = A · ReLU(A U W0) · W1, with A = D^-1/2 (Γ + I) D^-1/2. The paper's attention is Γ.

    The weights start at W0 = [I, −I] and W1 = [I; −I]. Since ReLU(x) − ReLU(−x) = x, the network
    is then A A U: it starts as plain smoothing, and loses nothing to a random projection.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        # A is normalised once, by the graph, and not at each call.
        self.first = _SymmetricConv(dim, 2 * dim, normalize=False, bias=False)
        self.second = _SymmetricConv(2 * dim, dim, normalize=False, bias=False)
        both_signs = torch.cat([torch.eye(dim), -torch.eye(dim)])
        with torch.no_grad():
            self.first.lin.weight.copy_(both_signs)
            self.second.lin.weight.copy_(both_signs.T)

    def forward(self, rows: Tensor, graph: Graph) -> Tensor:
        """One row (n, dim) for each of the graph's nodes, in and out."""
        adjacency = graph.adjacency.to(rows.device)
        return self.second(self.first(rows, adjacency).relu(), adjacency)


class GeometricLayer(nn.Module):
    """A U + layer(U) W, for any `layer` of torch-geometric that is made from its two widths.

    W starts at 0, so this too starts as plain smoothing. A large graph is taken in parts, each of
    which has all the edges of its own words, but not all those of their neighbours.
    """

    def __init__(self, dim: int, layer: Callable[[int, int], nn.Module]) -> None:
        super().__init__()
        self.layer = layer(dim, dim)
        # Some layers learn their widths from the first call, and some join several heads.
        pair = Graph(torch.arange(2), torch.tensor([[0, 1], [1, 0]]), torch.ones(2))
        self.output = nn.Linear(self._layer(torch.zeros(2, dim), pair).shape[1], dim, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(self, rows: Tensor, graph: Graph) -> Tensor:
        nodes = torch.arange(len(rows), device=rows.device)
        graph = Graph(nodes, graph.edges.to(rows.device), graph.weights.to(rows.device))

        def of_part(rows: Tensor, nodes: Tensor) -> Tensor:
            part, places = graph.around(nodes)
            return self._layer(rows[part.words], part)[places]

        if graph.edges.shape[1] <= MOST_EDGES:
            found = self._layer(rows, graph)
        else:
            count = 1 + graph.edges.shape[1] // MOST_EDGES
            parts = nodes.tensor_split(count)
            found = torch.cat([checkpoint(of_part, rows, x, use_reentrant=False) for x in parts])
        return graph.smoothed(rows) + self.output(found)

    def _layer(self, rows: Tensor, graph: Graph) -> Tensor:
        if getattr(self.layer, "edge_dim", None):
            return self.layer(rows, graph.edges, edge_attr=graph.weights[:, None])
        if "edge_weight" in signature(self.layer.forward).parameters:
            return self.layer(rows, graph.edges, edge_weight=graph.weights)
        return self.layer(rows, graph.edges)
