"""Length normalisation and centring. Rows are words throughout."""

from torch import Tensor
from torch.nn import functional


def unit(rows: Tensor) -> Tensor:
    """Scale each row to length 1. A row of zeros stays zero."""
    return functional.normalize(rows, dim=-1)


def unit_center_unit(rows: Tensor) -> Tensor:
    rows = unit(rows)
    return unit(rows - rows.mean(dim=0))
