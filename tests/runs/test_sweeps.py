import shutil

import pytest
import yaml

from gri.commands.sweeps.forks import worker_count
from tests.runs.processes import Gri, changed, metrics, results


def jobs(sweep):
    return {path.parent.name: path.stat().st_mtime_ns for path in sweep.glob("*/metrics.json")}


@pytest.fixture(scope="module")
def swept(task, tmp_path_factory):
    """Two sweeps of two jobs each, started at the same moment on an empty cache."""
    folder = tmp_path_factory.mktemp("sweeps")
    commands = [
        Gri(folder, "train", "-m", *task, "loss=l2", f"seed={seed}", "alpha=0.5,0.9", f"out={out}")
        for seed, out in ((1, "перша"), (2, "second"))
    ]
    return folder, [command.succeed() for command in commands]


def test_jobs_that_start_together_encode_and_train_the_target_once(swept):
    folder, commands = swept
    shown = "".join(command.err for command in commands)
    titles = "Read source_text", "Read target_text", "Train the target", "Train the source"
    assert [shown.count(title) for title in titles] == [1, 1, 1, 4]
    assert set(jobs(folder / "перша")) == set(jobs(folder / "second")) == {"alpha=0.5", "alpha=0.9"}


def test_a_job_is_the_run_that_its_keys_alone_give(task, swept):
    folder, (first, _) = swept
    Gri(folder, "train", *task, "loss=l2", "alpha=0.9", "out=alone").succeed()
    assert results(folder / "alone") == results(folder / "перша" / "alpha=0.9")
    assert results(folder / "alone") != results(folder / "перша" / "alpha=0.5")
    score = f"{100 * metrics(folder / 'alone')['dev']['p1']:.1f}"
    assert ["alpha=0.9", score] in map(str.split, first.out.splitlines())


def test_a_jobs_page_is_drawn_when_it_is_asked_for(task, swept):
    folder = swept[0]
    copy = shutil.copytree(folder / "second", folder / "paged")
    assert not list(copy.glob("*/report.html"))
    keys = *task, "loss=l2", "seed=2", "alpha=0.5"
    assert "0 of 1 jobs to run" in Gri(folder, "train", "-m", *keys, "out=paged").succeed().err
    assert "For its report.html" in Gri(folder, "train", *keys, "out=paged/alpha=0.5").succeed().out
    for pages, drawn in (("best", 1), ("all", 2)):
        Gri(folder, "report", "runs=paged", f"pages={pages}", "figures=[]").succeed()
        assert len(list(copy.glob("*/report.html"))) == drawn
        assert (copy / "report.html").read_text("utf-8").count('/report.html">') == drawn


def test_a_wider_sweep_does_only_what_is_missing(task, swept):
    folder = swept[0]
    wider = shutil.copytree(folder / "перша", folder / "wider")
    (wider / "alpha=0.5" / "metrics.json").unlink()
    before = jobs(wider)
    keys = "train", "-m", *task, "loss=l2", "out=wider"
    assert "2 of 3 jobs to run" in Gri(folder, *keys, "alpha=0.5,0.7,0.9").succeed().err
    assert len(after := jobs(wider)) == 3
    assert after["alpha=0.9"] == before["alpha=0.9"]
    assert metrics(wider / "alpha=0.5")["resumed_from_step"] == 100

    # A finished job is found by its settings, and not by the name of its folder.
    assert "1 of 2 jobs to run" in Gri(folder, *keys, "alpha=0.9", "seed=1,2").succeed().err
    assert jobs(wider).items() > after.items()


@pytest.mark.skipif(worker_count(2) < 2, reason="jobs do not run side by side on this machine")
def test_small_jobs_run_side_by_side_and_give_the_same_bytes(task, swept):
    folder, keys = swept[0], [key for key in task if key != "threads=1"]
    keys += "loss=l2", "alpha=0.5,0.9", "engine.lr=0.05,1e30", "out=forked"
    assert "lower engine.lr" in (command := Gri(folder, "train", "-m", *keys)).fail()
    assert "run at a time" in command.err
    assert "2 of 4 jobs failed" in command.err
    for name in ("alpha=0.5", "alpha=0.9"):
        alone = folder / "перша" / name
        assert results(folder / "forked" / f"{name},engine.lr=0.05") == results(alone)


def test_failed_jobs_stop_no_other_and_are_tried_again(task, swept):
    folder = swept[0]
    keys = "train", "-m", *task, "engine.lr=1e30,0.05", "out=failing"
    assert "engine.lr=1e+30: the loss is no longer a number" in (first := Gri(folder, *keys)).fail()
    assert "1 of 2 jobs failed" in first.err
    assert set(done := jobs(folder / "failing")) == {"engine.lr=0.05"}
    assert "lower engine.lr" in (folder / "failing" / "engine.lr=1e+30" / "error.txt").read_text()
    assert "1 of 2 jobs to run" in Gri(folder, *keys).wait().err
    assert jobs(folder / "failing") == done


def test_a_job_with_a_missing_file_stops_no_other(task, swept):
    folder = swept[0]
    present = next(key for key in task if key.startswith("data.dev="))
    message = Gri(
        folder, "train", "-m", *changed(task, f"{present},absent.txt"), "out=files"
    ).fail()
    assert "absent.txt: no such file" in message
    assert set(jobs(folder / "files")) == {"data.dev=dev.txt"}


def test_optuna_searches_the_ranges_and_finds_its_trials_again(task, swept):
    pytest.importorskip("optuna", reason="the search extra is not installed")
    folder = swept[0]
    keys = "train", *task, "hydra/sweeper=search", "alpha=interval(0.6,0.7)", "out=search"
    Gri(folder, *keys, "hydra.sweeper.n_trials=2").succeed()
    before = jobs(folder / "search")
    Gri(folder, *keys, "hydra.sweeper.n_trials=3").succeed()
    after = jobs(folder / "search")
    assert (len(before), len(after)) == (2, 3)
    assert after.items() > before.items()

    def read(path):
        return yaml.safe_load((folder / "search" / path).read_text("utf-8"))

    assert all(0.6 <= read(f"{job}/config.yaml")["alpha"] <= 0.7 for job in after)
    best = max(metrics(folder / "search" / job)["dev"]["p1"] for job in after)
    assert read("optimization_results.yaml")["best_value"] == best
