"""Accidents, in real processes. GRI_KILL_POINTS=20 tries more points for `kill -9`."""

import os
import random
import shutil
import signal

import pandas as pd
import pytest

from tests.runs.processes import Accident, Gri, changed, metrics, results

KILL_POINTS = int(os.environ.get("GRI_KILL_POINTS", 4))
STAGES = (
    *("train_source", "train_target", "write", "read"),
    *("between", "graph", "languages", "convolve", "map", "score", "report"),
)
STEPS = 100


@pytest.fixture(scope="module")
def command(task):
    """With a loss and a graph, so that a checkpoint has an optimizer's state to lose."""
    return "train", *task, "loss=l2", "graph=inductive", "graph.steps=4", "out=run"


@pytest.fixture(scope="module")
def unbroken(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    return folder, Gri(folder, *command).succeed().events


@pytest.fixture
def folder(unbroken, tmp_path):
    """With the target in its cache."""
    shutil.copytree(unbroken[0] / "cache", tmp_path / "cache")
    return tmp_path


def assert_as_unbroken(folder, unbroken):
    ours, theirs = folder / "run", unbroken[0] / "run"
    assert results(ours) == results(theirs)
    curves = [pd.read_csv(run / "history.csv") for run in (ours, theirs)]
    pd.testing.assert_frame_equal(*(each.drop(columns="words_per_second") for each in curves))
    assert not list(folder.rglob("*.draft*"))


def test_the_kill_points_know_every_stage(unbroken):
    assert set(unbroken[1]) == set(STAGES)


@pytest.mark.parametrize("point", range(KILL_POINTS))
def test_after_kill_9_the_same_command_ends_with_the_same_bytes(command, unbroken, tmp_path, point):
    stage = STAGES[point % len(STAGES)]
    accident = Accident(signal.SIGKILL, stage, random.Random(point).randint(1, unbroken[1][stage]))
    assert Gri(tmp_path, *command, accident=accident).wait().status == -signal.SIGKILL
    Gri(tmp_path, *command).succeed()
    assert_as_unbroken(tmp_path, unbroken)


def test_checkpoints_are_also_made_by_time(command, folder):
    often, accident = (
        "trainer.checkpoint_minutes=1e-9",
        Accident(signal.SIGKILL, "train_source", 40),
    )
    Gri(folder, *command, often, accident=accident).wait()
    again = Gri(folder, *command, accident=Accident(signal.SIGKILL, "train_source", 10)).wait()
    step = int(again.err.partition("resuming from step ")[2].split()[0])
    assert 0 < step < STEPS / 2  # the first epoch had not ended


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_saves_at_the_step_that_it_came_in(command, unbroken, folder, number):
    stopped = Gri(folder, *command, accident=Accident(number, "train_source", 30)).wait()
    assert stopped.status == 128 + number
    Gri(folder, *command).succeed()
    step = metrics(folder / "run")["resumed_from_step"]
    assert 20 < step <= 30
    assert f"Saved at step {step} of {STEPS}; the same command resumes" in stopped.err
    assert_as_unbroken(folder, unbroken)


def test_a_full_disk_leaves_the_last_checkpoint_whole(command, unbroken, folder):
    message = Gri(folder, *command, accident=Accident("full disk", "train_source", 80)).fail()
    assert message.startswith("gri: run/last.ckpt: cannot be written")
    Gri(folder, *command).succeed()
    assert metrics(folder / "run")["resumed_from_step"] == STEPS / 2
    assert_as_unbroken(folder, unbroken)


@pytest.mark.parametrize("stage", ["read", "train_target", "write"])
def test_a_full_disk_leaves_no_part_of_a_file(command, tmp_path, stage):
    message = Gri(tmp_path, *command, accident=Accident("full disk", stage, 1)).fail()
    assert "cannot be written" in message
    assert not list(tmp_path.rglob(".draft-*"))
    assert not (tmp_path / "run" / "metrics.json").exists()


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def cut_off(path):
    path.write_bytes(path.read_bytes()[:1000])


@pytest.mark.parametrize("damage", [flip_a_bit, cut_off])
def test_a_damaged_checkpoint_is_named_and_kept(command, unbroken, folder, damage):
    run = shutil.copytree(unbroken[0] / "run", folder / "run")
    (run / "metrics.json").unlink()
    damage(run / "last.ckpt")
    before = (run / "last.ckpt").read_bytes()
    assert "run/last.ckpt: the checkpoint is damaged; delete it" in Gri(folder, *command).fail()
    assert (run / "last.ckpt").read_bytes() == before
    assert results(run) == results(unbroken[0] / "run")


@pytest.mark.parametrize(
    "name, damage",
    [("ids.bin", flip_a_bit), ("words.json", cut_off), ("contexts.npy", flip_a_bit)],
)
def test_a_damaged_cache_entry_is_named(command, folder, name, damage):
    damage(path := next(folder.rglob(name)))
    assert f"{path.parent}: this cache entry is damaged; delete it" in Gri(folder, *command).fail()


def test_a_second_run_on_one_out_is_refused_and_the_first_ends_well(command, unbroken, folder):
    first = Gri(folder, *command, accident=Accident(signal.SIGSTOP, "train_source", 30))
    try:
        first.wait_until_stopped()
        assert "run: another run is writing here" in Gri(folder, *command).fail()
    finally:
        os.kill(first.process.pid, signal.SIGCONT)
    first.succeed()
    assert_as_unbroken(folder, unbroken)


def test_a_finished_run_is_neither_repeated_nor_overwritten(command, unbroken, folder):
    run = shutil.copytree(unbroken[0] / "run", folder / "run")
    before = {path: path.stat().st_mtime_ns for path in run.rglob("*")}
    assert "already finished" in Gri(folder, *changed(command, "threads=2")).succeed().err
    assert "a finished run with seed=1, not 2" in Gri(folder, *command, "seed=2").fail()
    assert {path: path.stat().st_mtime_ns for path in run.rglob("*")} == before


def test_after_a_loss_of_nan_the_mended_command_takes_the_same_out(command, unbroken, folder):
    vectors = "data.target_text=null", f"data.target_vectors={unbroken[0]}/run/target.vec"
    message = Gri(folder, *changed(command, *vectors, "engine.lr=1e30")).fail()
    assert "no longer a number at step" in message
    assert "lower engine.lr" in message
    assert not (folder / "run" / "lexicon.tsv").exists()
    Gri(folder, *command).succeed()
    assert_as_unbroken(folder, unbroken)
