"""Supervised VecMap (Artetxe, Labaka and Agirre, 2018), written from its formulas."""

import torch
from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.normalize import unit
from gri.mapping.alignment import Alignment, Projection


def supervised(source: Vectors, target: Vectors, seeds: Tensor) -> Alignment:
    centers = unit(source.matrix).mean(dim=0), unit(target.matrix).mean(dim=0)
    a = unit(unit(source.matrix[seeds[:, 0]]) - centers[0]).double()
    b = unit(unit(target.matrix[seeds[:, 1]]) - centers[1]).double()
    (p, p_inverse), (q, q_inverse) = _whitening(a), _whitening(b)
    u, sigma, vt = torch.linalg.svd((a @ p).T @ (b @ q))
    v = vt.T
    return Alignment(
        Projection(centers[0], (p @ u * sigma.sqrt() @ u.T @ p_inverse @ u).float()),
        Projection(centers[1], (q @ v * sigma.sqrt() @ v.T @ q_inverse @ v).float()),
    )


def _whitening(rows: Tensor) -> tuple[Tensor, Tensor]:
    values, basis = torch.linalg.eigh(rows.T @ rows)
    scale = values.clamp(min=1e-6 * values[-1]).sqrt()
    return basis / scale @ basis.T, basis * scale @ basis.T
