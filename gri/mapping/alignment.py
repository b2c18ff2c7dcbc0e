"""What every mapping returns."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.normalize import unit


@dataclass(frozen=True)
class Projection:
    """Unit length, centre, unit length, then a linear map. It serves unseen words too."""

    center: Tensor  # (d,)
    matrix: Tensor  # (d, d')

    def __call__(self, rows: Tensor) -> Tensor:
        return unit(unit(rows) - self.center) @ self.matrix


@dataclass(frozen=True)
class Alignment:
    source: Projection
    target: Projection


# (source, target, seed rows of shape (n, 2)) -> the two projections into one space
Mapping = Callable[[Vectors, Vectors, Tensor], Alignment]
