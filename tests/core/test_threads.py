from threading import Barrier, get_ident

import numpy  # noqa: F401 (only a BLAS that is loaded can be limited)
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from gri.core.threads import in_threads, thread_count
from gri.core.torch_threads import on_threads
from gri.induction.ranker import Habits
from gri.induction.ranker_training import Lessons, RankerSettings, fit_ranker


def test_jobs_share_the_threads_that_blas_may_use_and_get_one_each():
    all_there = Barrier(3, timeout=30)
    with threadpool_limits(3):
        found = in_threads(lambda job: (job, all_there.wait() < 3, thread_count()), range(6))
        assert found == [(job, True, 1) for job in range(6)]
        assert thread_count() == 3
    with threadpool_limits(1):
        assert in_threads(lambda _: get_ident(), range(2)) == [get_ident()] * 2


def test_the_rankers_tiny_steps_take_one_thread(monkeypatch):
    """On a busy machine, two threads would wait for each other at every step."""
    threads, step = set(), torch.optim.Adam.step

    def noted(optimizer):
        threads.add(torch.get_num_threads())
        step(optimizer)

    monkeypatch.setattr(torch.optim.Adam, "step", noted)
    random = np.random.default_rng(0)
    right = np.eye(2, dtype=bool)[random.integers(2, size=40)]
    with on_threads(2):
        features, everywhere = {"x": random.normal(size=80)}, right | True
        tables = everywhere, everywhere, right, everywhere, Habits.none(everywhere)
        fit_ranker(Lessons(features, *tables), RankerSettings(steps=1), 1)
        assert torch.get_num_threads() == 2
    assert threads == {1}
