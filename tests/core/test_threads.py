from threading import Barrier, get_ident

import numpy  # noqa: F401 (only a BLAS that is loaded can be limited)
from threadpoolctl import threadpool_limits

from gri.core.threads import in_threads, thread_count


def test_jobs_share_the_threads_that_blas_may_use_and_get_one_each():
    all_there = Barrier(3, timeout=30)
    with threadpool_limits(3):
        found = in_threads(lambda job: (job, all_there.wait() < 3, thread_count()), range(6))
        assert found == [(job, True, 1) for job in range(6)]
        assert thread_count() == 3
    with threadpool_limits(1):
        assert in_threads(lambda _: get_ident(), range(2)) == [get_ident()] * 2
