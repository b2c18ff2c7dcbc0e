"""A trained network as plain arrays: it is stored without pickle, and opens with NumPy alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

BLOCK = 512  # rows, whose units stay in the cache


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units. The last row of each array is its bias."""

    hidden: np.ndarray  # (inputs + 1, units)
    output: np.ndarray  # (units + 1, outputs)

    @classmethod
    def of_layers(cls, layers: Iterable[tuple[np.ndarray, np.ndarray]]) -> Self:
        """From each layer's weights (in, out) and bias."""
        return cls(*(np.vstack(layer).astype(np.float32, order="C") for layer in layers))

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((1, 0), dtype=np.float32), np.zeros((1, 0), dtype=np.float32))

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        return self._finish(block @ self.hidden[:-1] for block in _blocks(inputs))

    def logits_of_ones(self, ones: np.ndarray) -> np.ndarray:
        """`logits` of inputs that are 1 in the columns `ones` (n, k), and else 0."""
        return self._finish(self.hidden[block.T].sum(axis=0) for block in _blocks(ones))

    def _finish(self, blocks: Iterable[np.ndarray]) -> np.ndarray:
        # max(x + b, 0) is max(x, −b) + b, which takes one pass over the units and not two.
        bias, weights = self.hidden[-1], self.output[:-1]
        logits = [np.maximum(units, -bias, out=units) @ weights for units in blocks]
        return np.vstack(logits) + (bias @ weights + self.output[-1])


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(BLOCK, len(rows), BLOCK))
