"""Small jobs side by side, a core each, in copies of this process, which has done the imports."""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from threading import Thread

from gri.commands.sweeps import jobs
from gri.core.console import stderr

LaunchFunction = Callable[[Sequence[Sequence[str]], int], object]

_MOST_WORKERS = 8  # each comes to hold a few hundred megabytes of its own


def worker_count(job_count: int) -> int:
    """1 where a fork is unsafe: on other systems, and where torch may have opened a device."""
    import torch
    from joblib import cpu_count

    if sys.platform != "linux" or torch.accelerator.is_available():
        return 1
    return min(job_count, cpu_count(), _MOST_WORKERS)


def launch_in_forks(
    launch: LaunchFunction, batch: Sequence[Sequence[str]], first_number: int, workers: int
) -> None:
    """Each worker launches its share of the batch. The results are on disk, so none comes back."""
    context = multiprocessing.get_context("fork")
    bounds = [len(batch) * n // workers for n in range(workers + 1)]
    started = []
    try:
        for start, end in pairwise(bounds):
            worker = context.Process(
                target=_work, args=(launch, batch[start:end], first_number + start)
            )
            worker.start()
            started.append(worker)
        for worker in started:
            worker.join()
    finally:
        for worker in started:
            worker.terminate()  # one that is training saves first
        for worker in started:
            worker.join()


def _work(launch: LaunchFunction, share: Sequence[Sequence[str]], first_number: int) -> None:
    from gri.skipgram.hardware import Hardware

    Thread(target=_end_with_parent, daemon=True).start()
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # joblib's count of cores, which `threads=null` takes
    # Several jobs' bars and notes would mix, so only their starts and their warnings are shown.
    stderr.quiet = True
    for handler in logging.getLogger().handlers:
        handler.addFilter(lambda note: note.levelno > logging.INFO or note.name == jobs.log.name)
    with suppress(KeyboardInterrupt), Hardware().threads(1):  # OpenMP's threads survive no fork
        launch(share, first_number)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
