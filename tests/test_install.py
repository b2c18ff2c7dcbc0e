"""What `make` would install, and what the project declares. `.ci/` installs it for real."""

import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from gri.core.extras import missing_extra
from gri.core.release import DISTRIBUTION

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def make(tmp_path):
    """Runs a target against stand-ins, and returns the commands that they were given."""
    log = tmp_path / "log"

    def run(target, *variables, system="Linux", card=False, cpu_build_at="--index-url"):
        record = f'echo "$(basename "$0") $*" >> "{log}"'
        refuse = f'case "$*" in *{cpu_build_at}*) ;; *+cpu*) exit 1 ;; esac'
        script(tmp_path / "env/bin/pip", f"{record}\n{refuse}")
        script(tmp_path / "env/bin/gri", record)
        script(tmp_path / "env/bin/python", "true")
        script(tmp_path / "path/uname", f"echo {system}")
        script(tmp_path / "path/nvidia-smi", "echo 'GPU 0: NVIDIA H100'" if card else "exit 9")
        environment = {"PATH": f"{tmp_path / 'path'}{os.pathsep}{os.environ['PATH']}"}
        command = ["make", target, f"VENV={tmp_path / 'env'}", *variables]
        subprocess.run(command, cwd=ROOT, env=environment, check=True, capture_output=True)
        return log.read_text().splitlines()

    return run


def test_the_demo_takes_the_cpu_build_and_no_extra_and_runs_best(make):
    *_, torch, project, demo = make("run")
    assert re.search(r"--index-url \S+/cpu torch==[\d.]+\+cpu$", torch)
    assert project.endswith("--constraint requirements.lock --editable .")
    assert "--quiet" not in project
    assert demo == "gri train experiment=best"


def test_a_mirror_with_the_cpu_build_is_asked_alone(make):
    assert not any("--index-url" in line for line in make("run", cpu_build_at="torch"))


def test_the_demo_goes_on_where_the_cpu_build_is_out_of_reach(make):
    assert make("run", cpu_build_at="nowhere")[-1] == "gri train experiment=best"


@pytest.mark.parametrize(
    ("variables", "machine"),
    [((), {"card": True}), ((), {"system": "Darwin"}), (("TORCH=cuda",), {})],
)
def test_the_usual_build_is_taken_where_it_is_right(make, variables, machine):
    assert not any("+cpu" in line for line in make("run", *variables, **machine))


def test_an_environment_with_cuda_keeps_it(make, tmp_path):
    (tmp_path / "env/lib/python3.11/site-packages/nvidia").mkdir(parents=True)
    assert not any("+cpu" in line for line in make("run"))


def test_install_brings_every_extra(make):
    assert make("install")[-1].endswith(f".[{','.join(sorted(EXTRAS))}]")


def test_every_dependency_has_a_lower_bound():
    declared = [each for group in (PROJECT["dependencies"], *EXTRAS.values()) for each in group]
    for requirement in map(Requirement, declared):
        assert any(bound.operator == ">=" for bound in requirement.specifier), requirement


def test_a_missing_extra_names_the_distribution():
    assert PROJECT["name"] == DISTRIBUTION != "gri"
    assert "pip install 'gri-lexicon[paper]'" in str(missing_extra("tokenizer=paper", "paper"))


def test_every_extra_that_a_message_names_exists():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "gri").rglob("*.py"))
    named = set(re.findall(r'missing_extra\([^\n]*, "(\w+)"\)', source))
    assert named
    assert named <= set(EXTRAS)
