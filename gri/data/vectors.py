"""Word vectors."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gri.data.vocabulary import Vocabulary


@dataclass(frozen=True)
class Vectors:
    vocabulary: Vocabulary
    matrix: Tensor  # (words, dimensions), float32

    def to(self, device: torch.device) -> "Vectors":
        return Vectors(self.vocabulary, self.matrix.to(device))
