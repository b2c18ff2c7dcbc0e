"""Jobs on the real SLURM of `cluster.sh`. They never go to any other cluster."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import gri
from tests.runs.processes import PATIENCE, changed, metrics, results, small_task

CLUSTER = Path(__file__).with_name("cluster.sh")
PROGRAMS = "sbatch", "slurmctld", "slurmd", "munged"
SEARCHED = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
_ASKED = "partition=main", "account=null", "setup=[]", "cpus_per_task=1", "mem_gb=1"
LAUNCHER = "hydra/launcher=slurm", *(f"hydra.launcher.{key}" for key in _ASKED)
STEPS = 150
LONG = 1200  # steps that outlast the seconds between SLURM's warning and its kill

pytestmark = pytest.mark.skipif(
    not all(shutil.which(name, path=SEARCHED) for name in PROGRAMS),
    reason="SLURM is not installed; tests/slurm/install.sh installs it on Debian",
)


@pytest.fixture(scope="module", autouse=True)
def cluster():
    # Not under pytest's folder, whose path may be too long for a socket.
    with (
        tempfile.TemporaryDirectory(prefix="slurm-", ignore_cleanup_errors=True) as home,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("SLURM_CONF", f"{home}/slurm.conf")
        patch.setenv("GRI_CONFIG", home)  # none of the user's site settings
        patch.setenv("MASTER_ADDR", "127.0.0.1")  # the nodes' names are known to SLURM alone
        patch.setenv("GLOO_SOCKET_IFNAME", "lo")
        subprocess.run([CLUSTER, "start", home], check=True)
        yield
        subprocess.run([CLUSTER, "stop", home], check=True)


@pytest.fixture
def task(tmp_path):
    return small_task(tmp_path)


@pytest.fixture
def submit(task, tmp_path):
    started = []

    def start(*keys):
        command = [
            sys.executable,
            "-m",
            "gri",
            "train",
            *changed([*task, *LAUNCHER], *keys),
            "out=out",
        ]
        started.append(subprocess.Popen(command, cwd=tmp_path, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
    slurm("scancel", "--me")
    print(logs(tmp_path))  # shown if the test fails


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def logs(folder):
    return "".join(path.read_text("utf-8") for path in folder.glob("out/.submitit/*/*.out"))


def wait_for(condition, command):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert command.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.1)


def last_jobs(count):
    """What `scontrol` says of each."""
    lines = slurm("scontrol", "--oneliner", "show", "job").splitlines()
    jobs = [dict(word.partition("=")[::2] for word in line.split()) for line in lines]
    ours = [job for job in jobs if job["Partition"] == "main"]
    return sorted(ours, key=lambda job: int(job["JobId"]))[-count:]


def test_a_sweep_is_one_array_of_jobs_with_a_gpu_each(submit, tmp_path):
    gpu = "hydra.launcher.gpus_per_node=1", "trainer.accelerator=cpu"  # the GPU is not real
    assert submit("-m", "loss=l2,proc", "alpha=0.5,0.9", *gpu).wait(PATIENCE) == 0
    assert len({results(job)["source.vec"] for job in tmp_path.glob("out/alpha=*")}) == 4
    jobs = last_jobs(4)
    assert len({job["ArrayJobId"] for job in jobs}) == 1
    assert all(job["TresPerNode"].endswith("gpu:1") for job in jobs)
    assert logs(tmp_path).count("Train the target") == 1
    assert "Warning" not in logs(tmp_path)


def test_with_a_gpu_a_task_each_rank_sees_the_nodes_gpus_and_gets_its_cores(submit, tmp_path):
    prolog = tmp_path / "prolog"
    prolog.write_text('#!/bin/sh\necho "print rank $SLURM_PROCID sees $CUDA_VISIBLE_DEVICES"\n')
    prolog.chmod(0o755)
    asked = "hydra.launcher.gpus_per_task=1", "hydra.launcher.tasks_per_node=2"
    watched = f"hydra.launcher.srun_args=['--task-prolog={prolog}']"
    assert submit(*asked, watched, "trainer.accelerator=cpu").wait(PATIENCE) == 0
    assert {"rank 0 sees 0,1", "rank 1 sees 0,1"} <= set(logs(tmp_path).splitlines())
    (script,) = tmp_path.glob("out/.submitit/*/*_submission.sh")
    assert re.search(r"^srun .*--cpus-per-task=1 ", script.read_text(), re.MULTILINE)


def test_a_worker_runs_several_searches_and_a_failed_one_stops_no_other(tmp_path):
    (tmp_path / "docs.tsv").write_text("d1\tred apple\nd2\tgreen pear\n")
    (tmp_path / "topics.tsv").write_text("1\tapple\n")
    keys = "docs=absent.tsv,docs.tsv", "topics=topics.tsv", "k1=0.9,1.2", "out=out"
    command = [sys.executable, "-m", "gri", "clir", "search", "-m", *keys, *LAUNCHER]
    command.append("hydra.launcher.jobs_per_worker=3")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
    assert "2 of 4 jobs failed" in done.stderr
    assert "docs=absent.tsv,k1=0.9.run: absent.tsv: no such file" in done.stderr
    runs = [path.read_text().split()[:4] for path in tmp_path.glob("out/*.run")]
    assert runs == [["1", "Q0", "d1", "1"]] * 2
    assert len(list(tmp_path.glob("out/.submitit/*/*.out"))) == 2


def test_a_preempted_job_saves_requeues_once_and_ends_with_the_same_bytes(task, submit, tmp_path):
    command = submit(f"epochs={LONG}")
    wait_for((tmp_path / "out" / "last.ckpt").exists, command)
    slurm("srun", "--partition=urgent", "--nodes=2", "--exclusive", "true")
    assert command.wait(PATIENCE) == 0

    step = metrics(tmp_path / "out")["resumed_from_step"]
    assert 0 < step < LONG
    assert "DUE TO PREEMPTION" in logs(tmp_path)
    assert "Saved at step" in logs(tmp_path)
    assert last_jobs(1)[0]["Restarts"] == "1"
    unbroken = gri.train(*changed(task, f"epochs={LONG}"), f"out={tmp_path}/unbroken")
    assert results(tmp_path / "out") == results(unbroken.path)


def test_a_job_on_two_nodes_that_is_warned_of_its_time_limit_requeues_once(submit, tmp_path):
    command = submit(f"epochs={STEPS}", "hydra.launcher.nodes=2")
    wait_for((tmp_path / "out" / "last.ckpt").exists, command)
    slurm("scancel", "--signal=USR2", last_jobs(1)[0]["JobId"])  # as SLURM does near the limit
    assert command.wait(PATIENCE) == 0

    step = metrics(tmp_path / "out")["resumed_from_step"]
    assert f"Saved at step {step} of {STEPS}" in logs(tmp_path)
    assert [last_jobs(1)[0][key] for key in ("Restarts", "NumNodes")] == ["1", "2"]
