"""A run's history.csv and metrics.json as a crash or an editor leaves them."""

import json
import shutil

import pytest

import gri
from gri.commands import evaluate, report, train
from gri.core.errors import InputError
from gri.reporting.tracking import History
from gri.runs.folder import FORMAT_VERSION

HISTORIES = {
    "empty": b"",
    "zeros": b"\0" * 64,
    "not UTF-8": b"step,dev/p1\n\xff\xfe,1\n",
    "no step": b"a,b\n1,2\n",
    "words": b"step,dev/p1\n0,0.5\n1,much\n",
    "ragged": b'step,dev/p1\n0,0.5\n1,2,3,"4\n',
}
WHOLE = {
    "format_version": FORMAT_VERSION,
    "saw_test_dictionary": False,
    "isometry": {},
    "seconds": {},
}
METRICS = {
    "bare": {"format_version": FORMAT_VERSION},
    "no splits": WHOLE,
    "empty split": WHOLE | {"dev": {}},
    "null split": WHOLE | {"dev": None},
    "words": WHOLE | {"dev": {"p1": "high"}},
}


@pytest.fixture
def folder(trained_run, tmp_path):
    return shutil.copytree(trained_run.path, tmp_path / "run")


@pytest.mark.parametrize("damage", HISTORIES)
def test_a_damaged_history_is_written_anew(damage, tmp_path, caplog):
    (path := tmp_path / "history.csv").write_bytes(HISTORIES[damage])
    History(path).finalize("success")
    assert "history.csv is damaged" in caplog.text
    assert path.read_text() == (
        "step,dev/p1\n0,0.5\n" if damage in ("words", "ragged") else "step\n"
    )


def test_a_run_whose_training_is_over_resumes_with_an_empty_history(trained_run, folder):
    (folder / "metrics.json").unlink()
    (folder / "history.csv").write_bytes(b"")
    resumed = gri.train(*trained_run.config["overrides"], f"out={folder}")
    assert resumed.metrics["resumed_from_step"] > 0
    assert resumed.metrics["test"] == trained_run.metrics["test"]


@pytest.mark.parametrize("damage", HISTORIES)
def test_a_report_over_runs_does_without_a_damaged_history(damage, folder, capsys):
    (folder / "history.csv").write_bytes(HISTORIES[damage])
    report.main([f"runs={folder.parent}"])
    assert "Best on dev" in capsys.readouterr().out


@pytest.mark.parametrize("damage", METRICS)
def test_a_report_lists_a_run_with_no_scores_as_unreadable(damage, folder, capsys):
    (folder / "metrics.json").write_text(json.dumps(METRICS[damage]))
    report.main([f"runs={folder.parent}"])
    assert f"{folder}: unreadable: metrics.json" in capsys.readouterr().out


def test_a_sweep_lists_a_job_with_no_scores_as_failed(trained_run, folder):
    (folder / "metrics.json").write_text(json.dumps(METRICS["bare"]))
    with pytest.raises(InputError, match=r"(?s)1 of 1 jobs failed.*metrics\.json"):
        train.main(["-m", *trained_run.config["overrides"], f"out={folder.parent}"])


def test_the_same_command_names_a_metrics_file_with_no_scores(trained_run, folder):
    (folder / "metrics.json").write_text(json.dumps(METRICS["empty split"]))
    with pytest.raises(InputError, match=r"metrics\.json"):
        train.main([*trained_run.config["overrides"], f"out={folder}"])


def test_evaluate_names_a_metrics_file_with_no_scores(folder, tmp_path):
    (folder / "metrics.json").write_text(json.dumps(METRICS["bare"]))
    (tmp_path / "pairs.txt").write_text("a b\n")
    with pytest.raises(InputError, match=r"metrics\.json"):
        evaluate.main([f"run={folder}", f"dictionary={tmp_path / 'pairs.txt'}"])
