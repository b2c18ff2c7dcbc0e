"""The plainest mapping: rotate the source onto the target."""

import torch
from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.procrustes import procrustes as best_rotation
from gri.mapping.alignment import Alignment
from gri.mapping.checks import require_seeds, warn_of_few_seeds
from gri.mapping.space import spaces


def procrustes(source: Vectors, target: Vectors, seeds: Tensor) -> Alignment:
    """The rotation that brings the seeds closest to their translations. The target stays put."""
    require_seeds(seeds)
    x, z = spaces(source, target)
    rotation = best_rotation(x[seeds[:, 0]], z[seeds[:, 1]])
    warn_of_few_seeds(seeds, len(rotation))
    return Alignment(x.projection(rotation), z.projection(torch.eye(len(rotation))))
