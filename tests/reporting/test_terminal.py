import json
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import gri
from gri.reporting.rerun import pasteable
from gri.reporting.sample import confident_translations
from gri.reporting.terminal import print_run


@pytest.fixture(scope="module")
def run(map_run, tmp_path_factory):
    return map_run(tmp_path_factory.mktemp("runs") / "мій run, it's $HOME")


def with_lexicon(run, folder, rows):
    shutil.copytree(run.path, folder / "run")
    lines = ["source rank target score", *rows, ""]
    (folder / "run" / "lexicon.tsv").write_text("\n".join(lines).replace(" ", "\t"), "utf-8")
    return gri.load(folder / "run")


def test_the_sample_is_the_surest_informative_words(run, tmp_path):
    rows = [
        "source3 1 seed 0.9900",
        "moisés 1 moses 0.9800",
        "київ 1 kyiv 0.9750",
        "1990 1 nineties 0.9700",
        "perro 1 dog 0.9000",
        "perro 2 hound 0.8950",
        "perros 1 dog 0.8900",
        "gato 1 table 0.8000",
        "agua 1 water 0.7000",
    ]
    copy = with_lexicon(run, tmp_path, rows)
    assert [each.word for each in confident_translations(copy, 2)] == ["perro", "gato"]
    assert [each.word for each in confident_translations(copy, 4)] == [
        *("moisés", "perro", "gato", "agua")
    ]


def test_a_translation_that_the_dictionary_gave_is_not_shown(run, tmp_path, monkeypatch):
    monkeypatch.setattr(type(run), "known_pairs", [("Source3", "uah")])
    copy = with_lexicon(run, tmp_path, ["source3 1 uah 1.0000", "perro 1 dog 0.9000"])
    assert [each.word for each in confident_translations(copy)] == ["perro"]


def test_no_gold_translation_has_a_say(run, tmp_path):
    copy = shutil.copytree(run.path, tmp_path / "run")
    (copy / "outcomes.json").write_text(json.dumps({"format_version": 1, "splits": {}}))
    sample = confident_translations(run)
    assert confident_translations(gri.load(copy)) == sample
    assert len(sample) == 10
    assert not {each.word for each in sample} & {f"source{n}" for n in range(50)}


def test_the_next_command_can_be_pasted_with_no_environment_activated(run, capsys, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    print_run(run)
    printed = capsys.readouterr().out
    right = sum(each.rank == 1 for each in run.outcomes["test"])
    assert f"right for {right} of 31 test words" in printed
    assert "similarity" in printed
    assert "probability" not in printed
    answer = subprocess.check_output(["sh", "-c", printed.splitlines()[-1]], encoding="utf-8")
    surest = confident_translations(run)[0]
    assert answer.split()[:3] == [surest.word, "1", surest.translation]


def test_the_program_is_named_as_briefly_as_works(tmp_path, monkeypatch):
    scripts = tmp_path / ".venv" / "bin"
    scripts.mkdir(parents=True)
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(scripts))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    assert shlex.split(pasteable("train")) == [sys.executable, "-m", "gri", "train"]
    Path(scripts / "gri").touch(0o755)
    assert pasteable("train") == ".venv/bin/gri train"
    monkeypatch.setenv("PATH", str(scripts))
    assert pasteable("train") == "gri train"


def test_a_run_with_no_dev_or_test_claims_no_score(map_run, tmp_path, capsys):
    print_run(map_run(tmp_path, splits=["train"]))
    printed = capsys.readouterr().out
    assert "There are no scores" in printed
    assert "were not seeds" in printed


def test_a_run_that_saw_every_answer_shows_none_as_its_own(map_run, tmp_path, capsys):
    print_run(map_run(tmp_path, "graph=transductive"))
    printed = capsys.readouterr().out
    assert "were not seeds" not in printed
    assert "This run saw the test dictionary" in printed
