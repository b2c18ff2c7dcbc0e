import gc
import weakref

import pytest

import gri
from gri.skipgram.kernels.cpu import CpuKernel
from gri.skipgram.module import SkipGramModule


def test_the_tables_of_training_are_freed_before_mapping(task, tmp_path, monkeypatch):
    made = []

    def watch(kind):
        start = kind.__init__

        def watched(self, *arguments):
            made.append(weakref.ref(self))
            start(self, *arguments)

        monkeypatch.setattr(kind, "__init__", watched)

    def induce(*_):
        raise InterruptedError(sum(each() is not None for each in made))

    watch(SkipGramModule)
    watch(CpuKernel)
    monkeypatch.setattr("gri.stages.embedding.LARGE", 0)
    monkeypatch.setattr("gri.pipeline.induce", induce)
    monkeypatch.setenv("GRI_CACHE", str(tmp_path / "cache"))
    gc.disable()
    try:
        with pytest.raises(InterruptedError) as alive:
            gri.train(*task, f"out={tmp_path / 'run'}")
    finally:
        gc.enable()
    assert (len(made), *alive.value.args) == (4, 0)
