"""Two processes on gloo. Starting them is slow, so one pair does every job and takes notes."""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback

import gri
from gri.core.errors import InputError
from gri.data.corpus import load_corpus
from gri.data.slabs import Slabs
from gri.data.sources.toy import toy
from gri.skipgram.distributed.merging import Merger, share_of_sum
from gri.skipgram.distributed.processes import Launch
from gri.skipgram.distributed.ranks import sum_gradients
from gri.skipgram.exact import ExactEngine
from gri.skipgram.fused import FusedEngine
from gri.skipgram.hardware import Hardware
from gri.skipgram.kernels.sparse import row_gradient
from gri.skipgram.module import SkipGram, SkipGramModule
from gri.skipgram.training import fit
from gri.stages import embedding

ENGINES = {"fused": FusedEngine, "exact": ExactEngine}
RUN = {
    "fused": ("data=toy", "threads=1", "checks=1"),
    # Adam needs thousands of steps at the paper's rate before it learns more than frequencies.
    "exact": (
        "data=toy",
        "threads=1",
        "checks=1",
        "engine=exact",
        "engine.lr=0.1",
        "epochs=5",
        "negatives=3",
        "sample=0",
    ),
}


class Interrupt(Callback):
    def on_train_batch_start(self, trainer, module, slab, index):
        if slab.step == 5:
            raise InterruptedError


def whole_runs(folder):
    weights, written = {}, set()

    def note_weights(module, *arguments, **keywords):
        step = fit(module, *arguments, **keywords)
        weights[engine] = module.state_dict()
        return step

    def note_writes(event, arguments):
        opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        changes = opens or event in ("os.mkdir", "os.rename", "os.remove")
        if changes and str(folder / "runs") in str(arguments[0]):
            written.add(str(arguments[0]))

    embedding.fit = note_weights
    sys.addaudithook(note_writes)
    for engine, overrides in RUN.items():
        gri.train(*overrides, "trainer.devices=2", f"out={folder / 'runs' / engine}")
    return {"weights": weights, "written": sorted(written)}


def resumed_runs(folder):
    notes = {}
    gri.data.slabs.MIN_SLABS = 8
    corpus, hardware = load_corpus(toy().source_text), Hardware(devices=2)
    for name, engine in ENGINES.items():
        settings = SkipGram(dim=8, window=1, negatives=1, epochs=2)
        whole, broken, resumed = (SkipGramModule(corpus.counts, settings, engine()) for _ in "123")
        path = folder / f"{name}.ckpt"
        fit(whole, corpus, hardware)
        with pytest.raises(InterruptedError):
            fit(broken, corpus, hardware, [Interrupt()], checkpoint=path)
        step = fit(resumed, corpus, hardware, checkpoint=path)
        notes[name] = step, whole.state_dict(), resumed.state_dict()
    return notes


def exchanges(rank):
    sparse, dense, table = torch.zeros(4, 2), torch.zeros(2), torch.ones(3, 2)
    sparse.grad = row_gradient(sparse, torch.tensor([rank, 3]), torch.full((2, 2), rank + 1.0))
    dense.grad = torch.full((2,), rank + 1.0)
    sum_gradients([sparse, dense])
    merger = Merger([table])
    table[0, 0] += 2  # both ranks make one correction
    table[1, rank] += 2  # each learns something else
    table[2, 0] += 2 * rank  # only one sees the word
    merger.pending = True
    merger.merge()
    return sparse.grad.to_dense().tolist(), dense.grad.tolist(), table.tolist()


def every_job(folder):
    rank = int(os.environ["RANK"])
    torch.set_num_threads(1)
    notes = whole_runs(folder) | {"resumed": resumed_runs(folder), "exchanges": exchanges(rank)}
    torch.save(notes, folder / f"{rank}.pt")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ranks")


@pytest.fixture(scope="module")
def notes(folder):
    Hardware(devices=2).spawn(partial(every_job, folder))
    return [torch.load(folder / f"{rank}.pt") for rank in (0, 1)]


@pytest.mark.parametrize("engine", ENGINES)
def test_ranks_end_with_identical_weights(notes, engine):
    first, second = (each["weights"][engine] for each in notes)
    assert any(name.startswith("convolution") for name in first)
    torch.testing.assert_close(first, second, atol=0, rtol=0)


def test_only_rank_0_writes(notes):
    first, second = (each["written"] for each in notes)
    assert any("lexicon.tsv" in Path(path).name for path in first)
    assert second == []


@pytest.mark.parametrize("engine", ENGINES)
def test_two_ranks_learn_the_toy_task(notes, folder, engine):
    run = gri.load(folder / "runs" / engine)
    assert run.metrics["dev"]["p5"] > 0.9
    assert run.history["loss/skipgram"].count() == notes[0]["weights"][engine]["steps_done"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_resumed_run_ends_like_an_unbroken_one(notes, engine):
    for each in notes:
        step, whole, resumed = each["resumed"][engine]
        assert step == 4
        torch.testing.assert_close(resumed, whole, atol=0, rtol=0)


def test_gradients_are_summed_and_changes_merged(notes):
    for each in notes:
        sparse, dense, table = each["exchanges"]
        assert (sparse, dense) == ([[1, 1], [2, 2], [0, 0], [3, 3]], [3, 3])
        np.testing.assert_allclose(table, [[3, 1], [3, 3], [3, 1]], rtol=1e-6)


def test_changes_that_cancel_are_not_magnified():
    assert share_of_sum(torch.tensor([[0.1, 0], [0, 0]]), torch.tensor([2.0, 0])).tolist() == [1, 0]


def test_the_shards_of_an_epoch_hold_each_word_once():
    corpus = load_corpus(toy().source_text)
    shards = [[slab.ids for slab in Slabs(corpus, 1, 0, rank=rank, ranks=3)] for rank in range(3)]
    assert len(set(map(len, shards))) == 1
    ids = np.concatenate([ids for shard in shards for ids in shard])
    np.testing.assert_array_equal(np.bincount(ids[ids >= 0]), corpus.counts)


def test_a_ranks_error_reaches_the_caller(tmp_path):
    with pytest.raises(InputError, match="no word reaches min_count"):
        gri.train("data=toy", "trainer.devices=2", "min_count=100000", f"out={tmp_path}")


SRUN = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_STEP_NUM_NODES": "2", "SLURM_PROCID": "3"}
TORCHRUN = {"WORLD_SIZE": "4", "LOCAL_WORLD_SIZE": "2", "RANK": "3"}


@pytest.mark.parametrize("variables", [SRUN | {"SLURM_NTASKS_PER_NODE": "2"}, TORCHRUN])
def test_a_launchers_processes_are_used_if_their_shape_fits(monkeypatch, variables):
    monkeypatch.setattr(os, "environ", variables)
    hardware = Hardware(devices=2, num_nodes=2)
    assert not hardware.must_spawn and not hardware.is_leader
    assert hardware.alone().is_leader
    with pytest.raises(InputError, match="started 4 processes on 2 nodes"):
        Hardware(devices=4)


def test_a_batch_script_is_not_taken_for_a_rank(monkeypatch):
    monkeypatch.setattr(os, "environ", {"SLURM_NTASKS": "4", "SLURM_PROCID": "0"})
    assert Launch.detect() is None
    with pytest.raises(InputError, match="needs a process on each node"):
        Hardware(num_nodes=2).spawn(print)
