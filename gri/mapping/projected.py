"""Mapped source vectors that are not stored, but worked out from the run's unmapped ones."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gri.core.arrays import as_numpy, as_tensor
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit
from gri.geometry.projection import Projection

if TYPE_CHECKING:
    from torch import Tensor


class ProjectedVectors(Vectors):
    """A look-up maps the few rows that it needs. `matrix` maps them all, and needs torch."""

    _unmapped: np.ndarray
    _projection: Projection

    def __init__(
        self, vocabulary: Vocabulary, unmapped: np.ndarray, projection: Projection
    ) -> None:
        vars(self).update(vocabulary=vocabulary, _unmapped=unmapped, _projection=projection)

    @cached_property
    def matrix(self) -> "Tensor":
        return self._projection.unit_rows(as_tensor(self._unmapped))

    @property
    def array(self) -> np.ndarray:
        return as_numpy(self.matrix)

    def at(self, rows: np.ndarray) -> np.ndarray:
        if "matrix" in vars(self):
            return self.array[rows]
        mapped = unit(self._projection(np.asarray(self._unmapped[rows.ravel()])))
        return mapped.reshape(*rows.shape, mapped.shape[1])
