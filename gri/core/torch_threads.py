"""How many threads torch and BLAS may use."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import torch
from threadpoolctl import threadpool_limits


@contextmanager
def on_threads(count: int) -> Iterator[None]:
    """Use `count` threads, and then as many as before."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(count):
            yield
    finally:
        torch.set_num_threads(before)


def tiny_steps() -> AbstractContextManager[None]:
    """For many steps that are each too small to share.

    Threads would meet after each, and on a busy machine wait there for one that has no core.
    """
    return on_threads(1)
