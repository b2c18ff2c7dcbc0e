"""`gri build`: the short command for a person with files of their own."""

import pytest

import gri
from gri.cli import main
from gri.commands.config import compose
from gri.data.sources.toy import toy
from gri.formats.pairs import read_pairs

QUICK = "dim=16", "epochs=2", "threads=1", "sample=1e-3", "+retrieval.ranker.steps=10"


@pytest.fixture(scope="module")
def files():
    texts = (f"{side}={getattr(toy(), side)}" for side in ("source_text", "target_text"))
    return [*texts, f"dictionary={toy().train}", "source_lang=uk", "target_lang=en"]


def test_it_is_the_long_command_without_vector_files(files):
    long = "data=files", "experiment=best", "write_vectors=false", *(f"data.{key}" for key in files)
    ours, theirs = compose("build", [*files, "out=run"]), compose("train", [*long, "out=run"])
    assert all(ours[key] == theirs[key] for key in theirs if key not in ("hydra", "overrides"))
    assert compose("build", [*files, "out=run", "experiment=baseline"]).retrieval.csls


def test_the_users_entries_come_back(files, tmp_path, no_report):
    run = gri.build(*files, *QUICK, f"out={tmp_path}")
    given = dict(read_pairs(toy().train))
    assert gri.load(tmp_path).translator.rank([*given], 1) == [[(to, 1.0)] for to in given.values()]
    assert run.metrics["dev"]["recall"] >= run.metrics["dev"]["p10"] > 0
    assert not list(tmp_path.glob("*.vec"))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (["data.source_text=a.txt"], "give source_text="),
        (["sourcetext=a.txt"], "source_text"),
        (["target_text=a.txt"], r"(?<!data\.)source_text"),
    ],
)
def test_a_mistake_is_named_in_its_own_keys(keys, cause, tmp_path):
    with pytest.raises(SystemExit, match=cause):
        main(["build", *keys, f"out={tmp_path / 'run'}"])
    assert not (tmp_path / "run").exists()
