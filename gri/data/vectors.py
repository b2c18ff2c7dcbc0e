"""Word vectors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gri.core.arrays import Array, LazyTensor, as_numpy, held
from gri.data.vocabulary import Vocabulary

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

    def at(self, rows: np.ndarray) -> np.ndarray:
        """`array[rows]`, which reads or moves no other row."""
        return as_numpy(self.as_given[rows])

    def to(self, device: "torch.device") -> "Vectors":
        if device.type == "cpu" and isinstance(self.as_given, np.ndarray):
            return self
        return Vectors(self.vocabulary, self.matrix.to(device))
