"""The map of one language into a shared space."""

from dataclasses import dataclass

import numpy as np

from gri.core.arrays import LazyTensor, as_numpy, held
from gri.geometry.normalize import Rows, unit


@dataclass(frozen=True)
class Projection:
    """Unit length, subtract `center` (d,), unit length, then multiply by `matrix` (d, d')."""

    center: LazyTensor = LazyTensor()  # noqa: RUF009 (a descriptor)
    matrix: LazyTensor = LazyTensor()  # noqa: RUF009

    def __call__(self, rows: Rows) -> Rows:
        if isinstance(rows, np.ndarray):
            center, matrix = (as_numpy(held(self, name)) for name in ("center", "matrix"))
            return unit(unit(rows) - center) @ matrix
        return unit(unit(rows) - self.center) @ self.matrix
