"""The map of one language into a shared space."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gri.core.arrays import LazyTensor, as_numpy, held
from gri.core.threads import spans
from gri.geometry.normalize import Rows, unit

if TYPE_CHECKING:
    from torch import Tensor

BLOCK = 2048  # rows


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

    def unit_rows(self, rows: "Tensor") -> "Tensor":
        """`unit(self(rows))`, in blocks so that a whole vocabulary is not copied at each step."""
        mapped = rows.new_empty(len(rows), self.matrix.shape[1])
        for block in spans(len(rows), BLOCK):
            mapped[block] = unit(self(rows[block]))
        return mapped
