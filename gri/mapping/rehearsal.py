"""Finding a mapping's faults before the training that it would follow."""

import torch

from gri.core.console import stderr
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.mapping.alignment import Mapping

WORDS, DIMENSIONS = 32, 4


def rehearse(mapping: Mapping, seeded: bool) -> None:
    """Map a tiny space onto itself, so that a bad setting or a lack of seeds is raised now."""
    matrix = torch.randn(WORDS, DIMENSIONS, generator=torch.Generator().manual_seed(0))
    vectors = Vectors(Vocabulary(map(str, range(WORDS))), matrix)
    seeds = torch.arange(WORDS if seeded else 0)[:, None].repeat(1, 2)
    with stderr.capture():
        mapping(vectors, vectors, seeds)
