"""The device on which large products and top-k are taken, for code that holds NumPy arrays.

With none, as on a CPU or in a look-up, every array stays as it is, and torch is not imported.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gri.core.arrays import as_numpy, as_tensor

if TYPE_CHECKING:
    import torch
    from scipy.sparse import csr_array


@dataclass
class _Use:
    device: "torch.device | None" = None
    # By `id`. Each holds its owner too, whose id then cannot pass to another object.
    copies: dict[int, tuple[object, Any]] = field(default_factory=dict)


_uses = [_Use()]  # shared by all threads, since a run's workers must see it


@contextmanager
def on_device(device: "torch.device") -> Iterator[None]:
    _uses.append(_Use(None if device.type == "cpu" else device))
    try:
        yield
    finally:
        _uses.pop()


def current_device() -> "torch.device | None":
    return _uses[-1].device


def placed(array: np.ndarray) -> Any:
    """A tensor on the device, or the array itself if there is none."""
    device = current_device()
    return np.asarray(array) if device is None else as_tensor(np.array(array)).to(device)


def placed_sparse(matrix: "csr_array") -> "torch.Tensor":
    """Only while there is a device."""
    import torch

    starts, columns = (placed(each.astype(np.int64)) for each in (matrix.indptr, matrix.indices))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
        return torch.sparse_csr_tensor(starts, columns, placed(matrix.data), matrix.shape)


def resident(owner: Any, copy: Callable[[Any], Any] = placed) -> Any:
    """As `placed`, for what is used again and again: it is copied to the device once."""
    use = _uses[-1]
    if use.device is None:
        return copy(owner)
    if id(owner) not in use.copies:
        use.copies[id(owner)] = owner, copy(owner)
    return use.copies[id(owner)][1]


def beside(other: Any, array: Any) -> Any:
    """`array` of the same kind as `other`, and on its device."""
    return as_numpy(array) if isinstance(other, np.ndarray) else as_tensor(array).to(other.device)
