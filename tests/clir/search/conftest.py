import shutil
from pathlib import Path

import pytest

import gri
from tests.runs.processes import changed


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A `gri` run and a `best` run, with subwords, on the toy."""
    folder = tmp_path_factory.mktemp("runs")
    shutil.unpack_archive(
        Path(__file__).parents[2] / "released/0.1.0.tar.xz", folder, filter="data"
    )
    return folder


@pytest.fixture(scope="session")
def best_run(task, tmp_path_factory):
    """Today's `best` on the toy, whose two languages are named as ones that Snowball lacks."""
    keys = "experiment=best", "retrieval.rounds=0", "+retrieval.ranker.steps=2"
    languages = "data.source_lang=uk", "data.target_lang=sw"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gri.pipeline.write_report", lambda run: None)
        return gri.train(
            *changed(task, *keys, *languages), f"out={tmp_path_factory.mktemp('best') / 'run'}"
        )
