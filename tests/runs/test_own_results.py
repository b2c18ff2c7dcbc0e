"""A run reports only what it computed: from its own checkpoint, its own code and whole files."""

import importlib
import shutil
import sys

import pytest
import torch

import gri
from gri.core import sources
from gri.core.errors import InputError
from gri.runs.own_code import own_code
from tests.runs.processes import changed, results

pytestmark = pytest.mark.usefixtures("no_report")

LOSS = """\
from gri.isomorphism.losses import IsomorphismLoss
from own_constants import POWER


class Own(IsomorphismLoss):
    def distance(self, source, target):
        return (source - target).abs().pow(POWER).mean()
"""


@pytest.fixture(scope="module")
def finished(task, tmp_path_factory):
    return gri.train(*task, f"out={tmp_path_factory.mktemp('finished')}").path


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


@pytest.fixture
def own(tmp_path, monkeypatch):
    folder = tmp_path / "mine"
    (folder / "loss").mkdir(parents=True)
    (folder / "loss" / "own.yaml").write_text("_target_: own_loss.Own\n_partial_: true\n")
    (folder / "own_loss.py").write_text(LOSS)
    (folder / "own_constants.py").write_text("POWER = 2\n")
    monkeypatch.syspath_prepend(folder)
    yield folder
    for name in ("own_loss", "own_constants"):
        sys.modules.pop(name, None)


def test_a_lone_checkpoint_finishes_its_own_run(task, finished, tmp_path):
    shutil.copy(finished / "last.ckpt", tmp_path)
    assert gri.train(*task, f"out={tmp_path}").metrics["resumed_from_step"] == 100
    assert results(tmp_path) == results(finished)


@pytest.mark.parametrize("change", ["seed=2", "engine.lr=0.01", "loss=l2", "text"])
def test_a_checkpoint_of_the_same_shapes_finishes_no_other_run(task, finished, tmp_path, change):
    if change == "text":  # the same words, as often, in another order
        original = next(key for key in task if key.startswith("data.source_text=")).split("=")[1]
        lines = (tmp_path / original).read_text("utf-8").splitlines(keepends=True)
        (tmp_path / "other.txt").write_text("".join(reversed(lines)), "utf-8")
        change = f"data.source_text={tmp_path / 'other.txt'}"
    (out := tmp_path / "run").mkdir()
    shutil.copy(finished / "last.ckpt", out)
    for _ in range(2):  # the first refusal leaves nothing that would vouch for it
        with pytest.raises(InputError, match=r"last\.ckpt: this checkpoint is from another run"):
            gri.train(*changed(task, change), f"out={out}")
    assert (out / "last.ckpt").read_bytes() == (finished / "last.ckpt").read_bytes()


def test_another_runs_embeddings_are_refused(task, finished, tmp_path):
    other = gri.train(*task, "seed=2", f"out={tmp_path}").path
    shutil.rmtree(other / "model")
    shutil.rmtree(other / "embeddings")
    shutil.copytree(finished / "embeddings", other / "embeddings")
    with pytest.raises(InputError, match="not this run's vectors"):
        gri.train(*task, "seed=2", f"out={other}")


@pytest.mark.parametrize("edited", ["own_loss.py", "own_constants.py"])
def test_after_an_edit_to_ones_own_loss_the_old_scores_are_not_given(task, own, tmp_path, edited):
    command = "--config-dir", str(own), *task, "loss=own", f"out={tmp_path / 'run'}"
    assert gri.train(*command).metrics == gri.train(*command).metrics
    with (own / edited).open("a") as code:
        code.write("POWER = 1\n")
    with pytest.raises(InputError, match="a finished run with other code for its loss"):
        gri.train(*command)


def test_own_code_does_not_depend_on_where_it_lies(own, tmp_path, monkeypatch):
    groups = {"loss": {"_target_": "own_loss.Own"}, "mapping": {"_target_": "gri.load"}}
    before = own_code(groups)
    monkeypatch.syspath_prepend(shutil.move(own, tmp_path / "moved"))
    del sys.modules["own_loss"], sys.modules["own_constants"]
    importlib.invalidate_caches()
    assert own_code(groups) == before
    assert list(before) == ["loss"]


def test_a_loss_in_a_notebook_is_known_by_its_methods(monkeypatch):
    def defined(power):
        namespace = {"__name__": "__main__"}
        exec(f"class Own:\n    def distance(self, x):\n        return x ** {power}", namespace)
        monkeypatch.setattr(sys.modules["__main__"], "Own", namespace["Own"], raising=False)
        return own_code({"loss": {"_target_": "__main__.Own"}})

    assert defined(2) == defined(2) != defined(3)


@pytest.mark.parametrize(
    ("package", "part"), [("induction", "retrieval"), ("evaluation", "scores"), ("text", "reading")]
)
def test_after_an_edit_to_gri_the_old_scores_are_not_given(task, run, package, part, monkeypatch):
    (copy := run.parent / "gri").mkdir()
    for folder in sources._PACKAGE.iterdir():
        if folder.is_dir():
            shutil.copytree(
                folder, copy / folder.name, ignore=shutil.ignore_patterns("__pycache__")
            )
    monkeypatch.setattr(sources, "_PACKAGE", copy)
    monkeypatch.setattr("gri.runs.own_code.source_checksum", sources.source_checksum.__wrapped__)
    gri.train(*task, f"out={run}")
    with (copy / package / "__init__.py").open("a") as code:
        code.write("WEIGHT = 2\n")
    with pytest.raises(InputError, match=f"a finished run with other code for its {part}"):
        gri.train(*task, f"out={run}")


@pytest.mark.parametrize("lost", ["model", "metrics.json"])
def test_making_a_run_whole_replaces_no_edited_file(task, run, lost):
    shutil.move(run / lost, run.parent / "lost")
    (run / "lexicon.tsv").write_text("my own corrections")
    with pytest.raises(InputError, match=r"lexicon\.tsv: this has changed since gri wrote it"):
        gri.train(*task, f"out={run}")
    assert (run / "lexicon.tsv").read_text() == "my own corrections"


def test_a_loss_that_is_edited_inside_a_checkout_counts_too(task, tmp_path, monkeypatch):
    gri.train(*task, "loss=l2", f"out={tmp_path}")
    monkeypatch.setattr("gri.isomorphism.losses.L2.distance", lambda self, x, y: (x - y).sum())
    with pytest.raises(InputError, match="other code for its loss"):
        gri.train(*task, "loss=l2", f"out={tmp_path}")


@pytest.mark.parametrize(
    "lost",
    [
        "lexicon.tsv",
        "target.vec",
        "outcomes.json",
        "model",
        "model/translator.json",
        "model last.ckpt",
        "model embeddings",
        "model embeddings last.ckpt lexicon.tsv",
    ],
)
def test_a_finished_run_that_has_lost_files_is_made_whole(task, finished, run, lost):
    for path in (run / name for name in lost.split()):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    with pytest.raises(InputError, match="a finished run with seed=1"):
        gri.train(*task, "seed=2", f"out={run}")
    rebuilt = gri.train(*task, f"out={run}")
    assert results(run) == results(finished)
    word = rebuilt.outcomes["dev"][0]
    assert gri.load(run).translate(word.word, k=1)[0][0] == word.candidates[0][0]


def test_writing_a_lost_file_again_touches_no_other(task, run):
    (run / "lexicon.tsv").write_text("as an editor left it")
    (run / "source.vec").unlink()
    gri.train(*task, f"out={run}")
    assert (run / "source.vec").exists()
    assert (run / "lexicon.tsv").read_text() == "as an editor left it"


def test_a_large_checkpoint_gives_up_its_vectors_once_they_are_stored(
    task, finished, tmp_path, monkeypatch
):
    monkeypatch.setattr("gri.runs.folder._SMALL_CHECKPOINT", 0)
    gri.train(*task, f"out={tmp_path}")
    assert "inputs" not in torch.load(tmp_path / "last.ckpt")["state_dict"]
    for lost, step in ((["model"], 100), (["model", "embeddings"], 0)):
        for name in lost:
            shutil.rmtree(tmp_path / name)
        assert gri.train(*task, f"out={tmp_path}").metrics["resumed_from_step"] == step
        assert results(tmp_path) == results(finished)
