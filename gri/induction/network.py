"""A trained network as plain arrays: it is stored without pickle, and opens with NumPy alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units. The last row of each array is its bias."""

    hidden: np.ndarray  # (inputs + 1, units)
    output: np.ndarray  # (units + 1, outputs)

    @classmethod
    def of_layers(cls, layers: Iterable[tuple[np.ndarray, np.ndarray]]) -> Self:
        """From each layer's weights (in, out) and bias."""
        return cls(*(np.vstack(layer).astype(np.float32) for layer in layers))

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((1, 0), dtype=np.float32), np.zeros((1, 0), dtype=np.float32))

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        return self._finish(inputs @ self.hidden[:-1])

    def logits_of_ones(self, ones: np.ndarray) -> np.ndarray:
        """`logits` of inputs that are 1 in the columns `ones` (n, k), and else 0."""
        return self._finish(self.hidden[ones.T].sum(axis=0))

    def _finish(self, units: np.ndarray) -> np.ndarray:
        units += self.hidden[-1]
        return np.maximum(units, 0, out=units) @ self.output[:-1] + self.output[-1]
