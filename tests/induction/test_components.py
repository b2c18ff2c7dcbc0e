"""Candidate sources and feature groups: ours, and those of a user."""

import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import gri
from gri.core.errors import InputError
from gri.data.dictionary import read_dictionary
from gri.data.sources.toy import toy
from gri.induction.components import FeatureGroup
from gri.induction.retrieval import Translator
from tests.induction.making import reranking

MINE = """
from pathlib import Path

from gri.induction.components import CandidateSource, FeatureGroup


class Gazetteer(CandidateSource):
    path: Path

    def fit(self, model):
        return {"names": dict(map(str.split, self.path.read_text("utf-8").splitlines()))}

    def propose(self, queries, learnt):
        names = learnt["names"]
        return [[names[word]] if word in names else [] for word in queries.normalized]


class Marked(FeatureGroup):
    mark: str = "?"

    def compute(self, shortlist, learnt):
        lines = shortlist.candidates
        return {"mark": [[each.endswith(self.mark) for each in line] for line in lines]}
"""
BRIEF = {"rounds": 0, "ranker": {"steps": 2}}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A run whose right answers, such as `catqq`, only the user's source can propose."""
    folder = tmp_path_factory.mktemp("own")
    (folder / "own_parts.py").write_text(MINE)
    seeds, tests = (read_dictionary(path).pairs for path in (toy().train, toy().test))
    withheld = dict(reranking(least_anchors=0).withhold(read_dictionary(toy().train))[1].pairs)
    lines = [f"{s} {t}\n" if s not in withheld else f"{s} {t}qq\n" for s, t in seeds]
    first_withheld = next(iter(withheld.items()))  # one withheld pair must be in the vocabularies
    (folder / "seeds").write_text("".join(lines) + " ".join(first_withheld), "utf-8")
    (folder / "names").write_text("".join(f"{s} {t}qq\n" for s, t in seeds + tests), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        run = gri.train(
            "data=files",
            f"data.source_text={toy().source_text}",
            f"data.target_text={toy().target_text}",
            f"data.train={folder / 'seeds'}",
            *("experiment=best", "dim=8", "epochs=1", "threads=1", "checks=0"),
            *("retrieval.rounds=0", "retrieval.least_anchors=0"),
            "retrieval.features.endings=null",
            "+retrieval.candidates.names._target_=own_parts.Gazetteer",
            f"+retrieval.candidates.names.path={folder / 'names'}",
            "+retrieval.features.marked._target_=own_parts.Marked",
            "+retrieval.features.marked.mark=qq",
            f"out={folder / 'run'}",
        )
    (folder / "names").unlink()
    yield SimpleNamespace(folder=folder, run=run, tests=dict(tests))
    del sys.modules["own_parts"]


def test_a_users_source_and_group_are_trained_stored_and_opened(own):
    translator = gri.load(own.run.path).translator
    best = [candidates[0][0] for candidates in translator.rank(list(own.tests), 1)]
    assert np.mean([a == f"{b}qq" for a, b in zip(best, own.tests.values(), strict=True)]) > 0.9
    groups = {name.partition("/")[0] for name in translator.ranker.names}
    assert groups == {*reranking().features, "marked"} - {"endings", "encoder", "links"}


def test_another_process_imports_a_users_module_only_when_the_user_names_it(own):
    word, path = next(iter(own.tests)), os.pathsep.join([str(own.folder), *sys.path])
    refused, allowed = (
        subprocess.run(
            [sys.executable, "-m", "gri", "translate", f"run={own.run.path}", "k=1"],
            input=word,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONPATH": path, "GRI_PLUGINS": plugins},
        )
        for plugins in ("", "own_parts")
    )
    assert refused.returncode and "own_parts.Gazetteer, which is not loaded" in refused.stderr
    assert "GRI_PLUGINS" in refused.stderr
    assert allowed.stdout.startswith(f"{word}\t1\t{own.run.translate(word, 1)[0][0]}\t")


@pytest.mark.parametrize("name", ["planted.Source", "pathlib.Path", "own_parts.Marked", "print"])
def test_a_runs_files_can_name_nothing_but_a_loaded_source(own, name, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    path = shutil.copytree(own.run.path / "model", tmp_path / "model") / "components/manifest.json"
    stored = json.loads(path.read_text())
    stored["values"]["candidates"]["names"]["class"] = name
    path.write_text(json.dumps(stored))
    with pytest.raises(InputError, match=f"needs the CandidateSource {name}"):
        Translator.load(tmp_path / "model")


class Faulty(FeatureGroup):
    fault: str

    def compute(self, shortlist, learnt):
        words = len(shortlist.queries)
        return {"x": np.full((words, 1), np.nan) if self.fault == "finite" else np.zeros(words)}


@pytest.mark.parametrize("fault", ["finite", "shape"])
def test_a_faulty_feature_is_named(evidence, fault):
    with pytest.raises(InputError, match=f"retrieval.features.mine: 'x' .*{fault}"):
        reranking(features={"mine": Faulty(fault=fault)}, **BRIEF).fit(evidence)


def test_a_class_that_could_not_be_found_again_is_refused_at_once():
    class Local(Faulty):
        pass

    with pytest.raises(InputError, match="must be at the top of a module"):
        reranking(features={"mine": Local(fault="")})
