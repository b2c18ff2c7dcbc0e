"""Sharing work among threads. They are as many as BLAS may use, which a run's `threads` sets."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import cpu_count
from threading import current_thread
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

_NAME = "gri-worker"


def thread_count() -> int:
    if current_thread().name.startswith(_NAME):  # some kinds of BLAS cannot be limited
        return 1
    return min((pool["num_threads"] for pool in _blas().info()), default=cpu_count() or 1)


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """`work` on each job, in order. Inside it, BLAS and this function keep to one thread.

    >>> in_threads(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    if len(jobs) < 2 or (threads := thread_count()) == 1:
        return [work(job) for job in jobs]
    with _blas().limit(limits=1), ThreadPoolExecutor(threads, _NAME) as pool:
        return list(pool.map(work, jobs))


def spans(length: int, size: int) -> list[slice]:
    """
    >>> spans(3, 2)
    [slice(0, 2, None), slice(2, 4, None)]
    """
    return [slice(start, start + size) for start in range(0, length, size)]


@cache  # finding the libraries takes longer than a small job
def _blas() -> ThreadpoolController:
    import numpy  # noqa: F401 (it loads BLAS)

    return ThreadpoolController().select(user_api="blas")
