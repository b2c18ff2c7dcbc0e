"""Candidate sources and feature groups: ours, and those of a user."""

import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hydra.utils import instantiate

import gri
from gri.commands.config import compose
from gri.core.errors import InputError
from gri.data.dictionary import read_dictionary
from gri.data.sources.toy import toy
from gri.induction import version1
from gri.induction.components import FeatureGroup
from gri.induction.features import EndingFeatures
from gri.induction.knowledge.precedents import Precedents
from gri.induction.reranking import Reranking
from gri.induction.retrieval import Translator

MINE = """
from pathlib import Path

from gri.induction.components import CandidateSource, FeatureGroup


class Gazetteer(CandidateSource):
    path: Path

    def fit(self, knowledge):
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
BRIEF = {"rounds": 0, "reranker": {"steps": 2}}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A run whose right answers, such as `cat!`, only the user's source can propose."""
    folder = tmp_path_factory.mktemp("own")
    (folder / "own_parts.py").write_text(MINE)
    seeds, tests = (read_dictionary(path).pairs for path in (toy().train, toy().test))
    withheld = dict(Reranking().withhold(read_dictionary(toy().train))[1].pairs)
    lines = [f"{s} {t}\n" if s not in withheld else f"{s} {t}!\n" for s, t in seeds]
    first_withheld = next(iter(withheld.items()))  # one withheld pair must be in the vocabularies
    (folder / "seeds").write_text("".join(lines) + " ".join(first_withheld), "utf-8")
    (folder / "names").write_text("".join(f"{s} {t}!\n" for s, t in seeds + tests), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        run = gri.train(
            "data=files",
            f"data.source_text={toy().source_text}",
            f"data.target_text={toy().target_text}",
            f"data.train={folder / 'seeds'}",
            *("experiment=best", "dim=8", "epochs=1", "threads=1", "checks=0"),
            "retrieval.rounds=0",
            "retrieval.features.endings=null",
            "+retrieval.candidates.names._target_=own_parts.Gazetteer",
            f"+retrieval.candidates.names.path={folder / 'names'}",
            "+retrieval.features.marked._target_=own_parts.Marked",
            "+retrieval.features.marked.mark='!'",
            f"out={folder / 'run'}",
        )
    (folder / "names").unlink()
    yield SimpleNamespace(folder=folder, run=run, tests=dict(tests))
    del sys.modules["own_parts"]


def test_a_users_source_and_group_are_trained_stored_and_opened(own):
    translator = gri.load(own.run.path).translator
    best = [candidates[0][0] for candidates in translator.rank(list(own.tests), 1)]
    assert np.mean([a == f"{b}!" for a, b in zip(best, own.tests.values(), strict=True)]) > 0.9
    groups = {name.partition("/")[0] for name in translator.reranker.names}
    assert groups == {*Reranking().features, "marked"} - {"endings", "encoder"}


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
    path = shutil.copytree(own.run.path / "model", tmp_path / "model") / "settings/manifest.json"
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
        Reranking(features={"mine": Faulty(fault=fault)}, **BRIEF).fit(evidence)


def test_a_class_that_could_not_be_found_again_is_refused_at_once():
    class Local(Faulty):
        pass

    with pytest.raises(InputError, match="must be at the top of a module"):
        Reranking(features={"mine": Local(fault="")})


def test_the_released_key_still_chooses_feature_groups(evidence):
    names = Reranking(clues=("endings",), **BRIEF).fit(evidence).reranker.names
    assert {name.partition("/")[0] for name in names} == {"word", "endings"}


def test_the_config_lists_what_python_has_by_default():
    config = compose("train", ["retrieval=rerank"]).retrieval
    listed, default = instantiate(config, _convert_="all"), Reranking()
    assert listed == default
    assert list(listed.candidates) == list(default.candidates)


def test_version_1_takes_no_number_from_a_default():
    for each in (version1.SETTINGS, *version1.SOURCES.values(), *version1.GROUPS.values()):
        assert each.model_fields_set == set(type(each).model_fields)


def test_an_ending_favours_the_endings_that_the_seeds_pair_it_with():
    pairs = SimpleNamespace(words=["kota"] * 30 + ["psy"] * 30, targets=np.repeat([0, 1], 30))
    target = SimpleNamespace(vocabulary=SimpleNamespace(normalized=["cat", "dogs", "owl", "owls"]))
    group = EndingFeatures(target_sizes=(1,), smoothing=12)
    learnt = group.fit(SimpleNamespace(precedents=pairs, space=SimpleNamespace(target=target)))
    queries = SimpleNamespace(normalized=["sowy", "sowa"])
    shortlist = SimpleNamespace(queries=queries, rows=np.array([[0, 3], [0, 3]]))
    plural, singular = group.compute(shortlist, learnt)["last_1"]
    prior = (4 * 30 + 4) / (8 * 30 + 3 * 4)  # each pair counts for four endings, in three classes
    assert plural[1] == pytest.approx(np.log((30 + 12 * prior) / (30 + 12) / prior))
    assert plural[0] < 0 < singular[0]


@pytest.mark.parametrize("kind", [Precedents, version1.TorchPrecedents])
def test_version_1_breaks_ties_between_precedents_as_it_did(kind):
    vectors = np.ones((30, 2), dtype=np.float32)
    found = kind.nearest_places(SimpleNamespace(vectors=vectors), vectors[:1], 8)[0].tolist()
    expected = range(8) if kind is Precedents else torch.ones(30).topk(8).indices.tolist()
    assert found == list(expected)
