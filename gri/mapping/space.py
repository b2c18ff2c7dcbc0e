"""One language's vectors as every mapping sees them: unit length, centred, unit length."""

from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.projection import Projection
from gri.mapping.checks import require_same_dimensions


class Space:
    """Normalises rows as they are asked for, so that no second copy of the vectors is kept."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors, self._center = vectors, vectors.center()

    def __getitem__(self, rows: Tensor | slice) -> Tensor:
        return self._vectors.normalized(rows, self._center)

    def projection(self, matrix: Tensor) -> Projection:
        return Projection(self._center, matrix.to(self._center).contiguous())


def spaces(source: Vectors, target: Vectors) -> tuple[Space, Space]:
    require_same_dimensions(source.dim, target.dim)
    return Space(source), Space(target)
