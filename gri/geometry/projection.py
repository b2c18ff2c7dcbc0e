"""The map of one language into a shared space."""

from dataclasses import dataclass

import numpy as np

from gri.core.arrays import LazyTensor, as_numpy, held
from gri.core.threads import in_threads, spans
from gri.geometry.normalize import Rows, unit

BLOCK = 2048  # rows


@dataclass(frozen=True)
class Projection:
    """Unit length, subtract `center` (d,), unit length, then multiply by `matrix` (d, d')."""

    center: LazyTensor = LazyTensor()  # noqa: RUF009 (a descriptor)
    matrix: LazyTensor = LazyTensor()  # noqa: RUF009

    def __call__(self, rows: Rows) -> Rows:
        if isinstance(rows, np.ndarray):
            center, matrix = self.arrays
            return unit(unit(rows) - center) @ matrix
        return unit(unit(rows) - self.center) @ self.matrix

    def unit_rows(self, rows: Rows) -> Rows:
        """`unit(self(rows))`, in blocks so that a whole vocabulary is not copied at each step."""
        shape = len(rows), held(self, "matrix").shape[1]
        mapped = (
            np.empty(shape, np.float32) if isinstance(rows, np.ndarray) else rows.new_empty(shape)
        )

        def fill(block: slice) -> None:
            mapped[block] = unit(self(rows[block]))

        in_threads(fill, spans(len(rows), BLOCK))
        return mapped

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return as_numpy(held(self, "center")), as_numpy(held(self, "matrix"))
