"""Length normalisation and centring. Rows are words throughout."""

from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor

Rows = TypeVar("Rows", np.ndarray, "Tensor")

SHORTEST = 1e-12  # a shorter row is divided by this, as in torch


def unit(rows: Rows) -> Rows:
    """Scale each row to length 1. A row of zeros stays zero."""
    if isinstance(rows, np.ndarray):
        return rows / np.sqrt(np.vecdot(rows, rows))[..., None].clip(SHORTEST)
    from torch.nn import functional

    return functional.normalize(rows, dim=-1, eps=SHORTEST)


def unit_center_unit(rows: Rows) -> Rows:
    rows = unit(rows)
    return unit(rows - rows.mean(0))


def unit_center(rows: Rows) -> Rows:
    """The mean of the unit rows, with no copy of them all."""
    if isinstance(rows, np.ndarray):
        return (1 / np.sqrt(np.vecdot(rows, rows)).clip(SHORTEST)) @ rows / len(rows)
    return (1 / rows.norm(dim=1).clamp(min=SHORTEST)) @ rows / len(rows)
