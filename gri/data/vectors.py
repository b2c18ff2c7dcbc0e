"""Word vectors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gri.core.arrays import LazyTensor, as_numpy, held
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
        return as_numpy(held(self, "matrix"))

    def at(self, rows: np.ndarray) -> np.ndarray:
        """`array[rows]`, which reads or moves no other row."""
        return as_numpy(held(self, "matrix")[rows])

    def to(self, device: "torch.device") -> "Vectors":
        return Vectors(self.vocabulary, self.matrix.to(device))
