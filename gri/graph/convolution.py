"""The paper's attentive graph convolution. Its attention is the cosine, and is never trained."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from gri.graph.similarity import Graph, SymmetricProduct


class _SymmetricConv(GCNConv):
    def message_and_aggregate(self, adj_t: Tensor, x: Tensor) -> Tensor:
        return SymmetricProduct.apply(adj_t, x)


class AttentiveGCN(nn.Module):
    """U_m = A · ReLU(A U W0) · W1, with A = D^-1/2 (Γ + I) D^-1/2.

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
