"""Supervised VecMap (Artetxe, Labaka and Agirre, 2018), written from its formulas."""

import torch
from torch import Tensor

from gri.data.vectors import Vectors
from gri.mapping.alignment import Alignment
from gri.mapping.checks import distinct_seeds, require_counts, require_seeds, warn_of_few_seeds
from gri.mapping.space import Space, spaces

RIDGE = 1.0  # in mean eigenvalues; added only where the seeds do not span the space


def supervised(
    source: Vectors, target: Vectors, seeds: Tensor, dim: int | None = None
) -> Alignment:
    """Map both sides by the seeds, keeping the `dim` directions on which they agree most."""
    if dim is not None:
        require_counts(dim=dim)
    require_seeds(seeds)
    x, z = spaces(source, target)
    warn_of_few_seeds(seeds, source.dim)
    return fit(x, z, seeds, dim)


def fit(x: Space, z: Space, pairs: Tensor, dim: int | None = None) -> Alignment:
    a, b = x[pairs[:, 0]], z[pairs[:, 1]]
    of_x, of_z = matrices(a, b, RIDGE if distinct_seeds(pairs) < a.shape[1] else 0)
    return Alignment(x.projection(of_x[:, :dim]), z.projection(of_z[:, :dim]))


def matrices(a: Tensor, b: Tensor, ridge: float) -> tuple[Tensor, Tensor]:
    """Whiten paired rows, rotate, re-weight by the root of the correlations, and de-whiten."""
    a, b = a.double(), b.double()
    (p, p_inverse), (q, q_inverse) = _whitening(a, ridge), _whitening(b, ridge)
    u, sigma, vt = torch.linalg.svd(p @ (a.T @ b) @ q)
    v = vt.T
    return p @ u * sigma.sqrt() @ u.T @ p_inverse @ u, q @ v * sigma.sqrt() @ v.T @ q_inverse @ v


def _whitening(rows: Tensor, ridge: float) -> tuple[Tensor, Tensor]:
    """(AᵀA)^(−1/2) and its inverse. The floor serves vectors that do not fill their dimensions."""
    values, basis = torch.linalg.eigh(rows.T @ rows)
    scale = (values + ridge * values.mean()).clamp(min=1e-8).sqrt()
    return basis / scale @ basis.T, basis * scale @ basis.T
