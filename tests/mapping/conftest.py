from dataclasses import dataclass

import pytest
import torch

from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit


@dataclass
class Languages:
    """Two spaces in which source row i translates as target row `answers[i]`."""

    source: Vectors
    target: Vectors
    answers: torch.Tensor

    def seeds(self, count):
        return torch.stack([torch.arange(count), self.answers[:count]], dim=1)

    def accuracy(self, alignment):
        """P@1 by cosine on the second half of the words, from which no seed is taken."""
        x = unit(alignment.source(self.source.matrix))
        z = unit(alignment.target(self.target.matrix))
        return float(((x @ z.T).argmax(dim=1) == self.answers)[len(x) // 2 :].float().mean())


@pytest.fixture
def languages():
    def make(noise=0.1, words=300, dim=16, stretch=0.0):
        """A noisy, stretched, rotated and shuffled copy. Eight words are spelt alike."""
        generator = torch.Generator().manual_seed(0)

        def normal(*shape):
            return torch.randn(shape, generator=generator)

        x = normal(words, dim) * torch.linspace(1.5, 0.5, dim)
        z = (x + noise * normal(words, dim)) * (stretch * normal(dim)).exp()
        order = torch.randperm(words, generator=generator)
        z = z[order] @ torch.linalg.qr(normal(dim, dim)).Q
        return Languages(
            Vectors(Vocabulary(f"s{i}" if i >= 8 else str(i) for i in range(words)), x),
            Vectors(Vocabulary(f"t{i}" if i >= 8 else str(i) for i in order.tolist()), z),
            order.argsort(),
        )

    return make
