"""What every mapping returns."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.projection import Projection


@dataclass(frozen=True)
class Alignment:
    source: Projection
    target: Projection


# (source, target, seed rows of shape (n, 2)) -> the two projections into one space
Mapping = Callable[[Vectors, Vectors, Tensor], Alignment]


def with_target_held(mapping: Mapping) -> Mapping:
    """The same mapping with the source doing all the moving, so that sources can share a target.

    Where the mapping gives x A and z B, this gives x A Bᵀ and z, whose dot product is the same.
    """

    def held(source: Vectors, target: Vectors, seeds: Tensor) -> Alignment:
        alignment = mapping(source, target, seeds)
        x, z = alignment.source, alignment.target
        still = torch.eye(len(z.matrix)).to(z.matrix)
        return Alignment(Projection(x.center, x.matrix @ z.matrix.T), Projection(z.center, still))

    return held
