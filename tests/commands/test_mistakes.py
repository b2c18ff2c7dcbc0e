import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gri
from gri.cli import COMMANDS, main

TOY, SWEEP = "train data=toy", "train -m data=toy"
SLURM = f"{SWEEP} hydra/launcher=slurm"


@pytest.mark.parametrize(
    "command, message",
    [
        (f"{TOY} alpha=7", "alpha=7: must be less than or equal to 1"),
        (f"{TOY} epochs=1.5", "epochs=1.5: must be a valid integer"),
        (f"{TOY} engine.lr=-1", "engine.lr=-1: must be greater than 0"),
        (f"{TOY} loss=prok", "loss=prok: must be one of anchor, evs_u, l2, none, proc"),
        (f"{TOY} loss=null", "loss=null: must be one of"),
        (f"{TOY} trainer.accelerator=tpu", "cpu"),
        (f"{TOY} alpah=0.5", "there is no key 'alpah'; did you mean alpha?"),
        (f"{TOY} experimnt=best", "did you mean experiment?"),
        (f"{TOY} lr=0.1", "did you mean engine.lr or graph.lr?"),
        (f"{TOY} graph=none lr=0.1", "did you mean engine.lr?"),
        (f"{TOY} zzzz=1", "the keys are alpha, callbacks, checks,"),
        (f"{TOY} loss=none loss.init=true", "loss=none has no keys"),
        (f"{TOY} +loss.size=1", "there is no key 'loss.size'"),
        (f"{TOY} data.train=pairs.txt", "files are named with data=files"),
        (f"{TOY} alpha=0.5,0.7", "a list of values needs -m"),
        (f"{TOY} alpha=((", "alpha=((: must be a valid number"),
        (f"{TOY} alpha 0.5", "'alpha' is not of the form key=value"),
        (f"{TOY} =3", "'=3' is not of the form key=value"),
        (f"{TOY} --alpha=0.5", "there is no flag '--alpha=0.5'"),
        (f"{TOY} ~engine", "a key cannot be removed"),
        (f"{TOY} out=", "out= needs the name of a folder"),
        ("map train=x", "there is no key 'train'; did you mean data.train?"),
        ("map epochs=3", "in gri map, which trains nothing"),
        (f"{SWEEP} alpha=0.5,7", "alpha=7: must be less than or equal to 1"),
        (f"{SWEEP} loss=l2,prok", "loss=prok: must be one of"),
        (f"{SWEEP} alpha=interval(0,1)", "an interval needs hydra/sweeper=search"),
        (f"{SWEEP} hydra.launcher.partition=gpu", "it needs hydra/launcher=slurm"),
        (f"{SLURM} partition=gpu", "did you mean hydra.launcher.partition?"),
        (f"{SLURM} seed=1,2", "there is no sbatch here"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit) as stop:
        main(command.split())
    assert message in stop.value.code
    assert "\n" not in stop.value.code
    assert not list(tmp_path.iterdir())


def python(script, **env):
    command = [sys.executable, "-c", f"import sys\nfrom gri.cli import main\n{script}"]
    return subprocess.run(command, capture_output=True, env=os.environ | env, check=False)


def test_help_and_mistyped_keys_do_not_wait_for_torch():
    helps = [["--help"], *([name, "--help"] for name in COMMANDS)]
    done = python(
        f"for arguments in {helps}: main(arguments)\n"
        "for key in 'alpha=7', 'alpah=1':\n"
        "    try: main(['train', key])\n"
        "    except SystemExit: pass\n"
        "assert 'torch' not in sys.modules"
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(b"usage: gri") >= len(helps)


def test_libraries_are_used_through_their_public_names():
    sources = Path(gri.__file__).parent.rglob("*.py")
    private = re.compile(r"hydra\._internal|wandb\.sdk|def _make_command|\._settings\b")
    assert [path for path in sources if private.search(path.read_text("utf-8"))] == []


def test_output_is_utf8_in_an_ascii_locale():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    key = ascii("out=вікно")
    done = python(f"main(['train', '--cfg', {key}]); main([{key}])", **ascii_only)
    assert "out: вікно" in done.stdout.decode()
    assert "no command 'out=вікно'" in done.stderr.decode()


def test_site_settings_come_from_one_local_file(tmp_path, monkeypatch, capsys):
    (tmp_path / "local").mkdir()
    (tmp_path / "local" / "slurm.yaml").write_text("partition: long\naccount: lab\nmem_gb: 3\n")
    monkeypatch.setenv("GRI_CONFIG", str(tmp_path))
    main(["train", "hydra/launcher=slurm", "hydra.launcher.mem_gb=5", "--cfg", "hydra"])
    shown = capsys.readouterr().out.splitlines()
    assert {"partition: long", "account: lab", "mem_gb: 5"} <= set(map(str.strip, shown))
