"""Word vectors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gri.core.arrays import Array, LazyTensor, as_numpy, as_tensor, held
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit, unit_center

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Vectors:
    vocabulary: Vocabulary
    # (words, dimensions), float32
    matrix: LazyTensor = LazyTensor()  # noqa: RUF009 (a descriptor)

    @property
    def array(self) -> np.ndarray:
        """`matrix` for NumPy. Stored vectors stay memory-mapped, and torch is not imported."""
        return as_numpy(self.as_given)

    @property
    def as_given(self) -> Array:
        return held(self, "matrix")

    @property
    def dim(self) -> int:
        return self.as_given.shape[1]

    def at(self, rows: np.ndarray) -> np.ndarray:
        """`array[rows]`, which reads or moves no other row."""
        return as_numpy(self.as_given[rows])

    def center(self) -> "torch.Tensor":
        """The mean of all the rows at unit length."""
        given: Any = self.as_given
        return as_tensor(unit_center(given)).detach()

    def normalized(
        self, rows: "torch.Tensor | slice", center: "torch.Tensor | None" = None
    ) -> "torch.Tensor":
        """Unit length, centre, unit length, with no copy of the other rows."""
        given: Any = self.as_given
        is_stored = isinstance(given, np.ndarray)
        chosen = given[as_numpy(rows) if is_stored and not isinstance(rows, slice) else rows]
        return unit(
            unit(as_tensor(chosen).detach()) - (self.center() if center is None else center)
        )

    def to(self, device: "torch.device") -> "Vectors":
        if device.type == "cpu" and isinstance(self.as_given, np.ndarray):
            return self
        return Vectors(self.vocabulary, self.matrix.to(device))
