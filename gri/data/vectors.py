"""Word vectors."""

from dataclasses import dataclass

from torch import Tensor

from gri.data.vocabulary import Vocabulary


@dataclass(frozen=True)
class Vectors:
    vocabulary: Vocabulary
    matrix: Tensor  # (words, dimensions), float32
