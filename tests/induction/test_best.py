"""`experiment=best` as a user meets it."""

import json
import os
import select
import shutil
import subprocess
import sys
from io import StringIO

import numpy as np
import pandas as pd
import pytest
import torch
from threadpoolctl import threadpool_limits

import gri
from experiments.ablation import Ablation, ablate
from gri.data.dictionary import read_dictionary
from gri.data.sources.toy import toy
from gri.formats.lexicon import read_lexicon
from tests.induction.making import reranking
from tests.runs.processes import vectors_of


def train(out, *keys, seeds=None):
    files = {name: getattr(toy(), name) for name in ("source_text", "target_text", "dev", "test")}
    files = [
        f"data.{key}={path}" for key, path in (files | {"train": seeds or toy().train}).items()
    ]
    quick = "dim=24", "epochs=2", "sample=1e-3", "threads=1", "checks=0"
    return gri.train("data=files", *files, "experiment=best", *quick, *keys, f"out={out}")


def remap(run, out, *keys, seeds=None):
    vectors = vectors_of(run.path, out.with_name("given"))
    pairs = f"data.train={seeds or toy().train}", f"data.test={toy().test}"
    return gri.map_vectors(*vectors, *pairs, "experiment=best", "threads=1", *keys, f"out={out}")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("best"))


def test_reranking_halves_the_errors_of_csls_in_the_same_space(run):
    assert 1 - run.metrics["test"]["p1"] < (1 - run.metrics["test"]["p1_csls"]) / 2


def test_a_reopened_run_gives_the_lexicon_and_holds_no_pickle(run):
    opened, lexicon = gri.load(run.path), read_lexicon(run.path / "lexicon.tsv")
    for word in [each.word for each in run.outcomes["test"][:20]]:
        found, listed = (dict(each) for each in (opened.translate(word, 3), lexicon[word][:3]))
        assert found == pytest.approx(listed, abs=2e-4)
    assert all(0 <= score <= 1 for candidates in lexicon.values() for _, score in candidates)
    files = [path for path in (run.path / "model").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".npy", ".npz"}
    assert all(np.load(path).dtype != object for path in files if path.suffix == ".npy")


def test_a_seed_keeps_its_translation(run):
    pairs = read_dictionary(toy().train).pairs
    ranked = run.translator.rank([word for word, _ in pairs], 1)
    assert ranked == [[(translation, 1.0)] for _, translation in pairs]


def test_a_form_that_the_corpus_lacks_gets_a_form_of_its_translation(run):
    words = run.outcomes["test"][:30]
    ranked = run.translator.rank([each.word[:5] + "ами" for each in words], 1)
    right = [best[0][0][:5] == each.gold[0][:5] for best, each in zip(ranked, words, strict=True)]
    assert sum(right) >= 24


@pytest.mark.parametrize("typed", ["", "?!", "猫", "two words", "я" * 500 + " я"])
def test_what_is_no_word_of_the_language_gets_no_translation(run, typed):
    assert run.translate(typed) == []


def test_training_never_sees_the_withheld_answers(run, tmp_path):
    seeds = read_dictionary(toy().train)
    withheld = dict(reranking().withhold(seeds)[1].pairs)
    wrong = dict(zip(withheld, reversed(withheld.values()), strict=True))
    path = tmp_path / "seeds.txt"
    path.write_text("".join(f"{s} {wrong.get(s, t)}\n" for s, t in seeds.pairs), "utf-8")
    other = train(tmp_path / "run", "retrieval.rounds=0", seeds=path)
    ours, theirs = (torch.load(each.path / "last.ckpt")["state_dict"] for each in (run, other))
    assert len(withheld) == 250  # all of so few
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_with_a_few_seeds_it_warns_and_ranks_by_csls(run, tmp_path, caplog):
    path = tmp_path / "seeds.txt"
    path.write_text("".join(toy().train.read_text("utf-8").splitlines(True)[:20]), "utf-8")
    few = remap(run, tmp_path / "run", seeds=path)
    assert "Too few seeds to fit a reranker" in caplog.text
    assert few.metrics["test"]["p1"] == few.metrics["test"]["p1_csls"]
    assert run.calibrated and not few.calibrated
    assert all(few.translate(word, 1)[0][0] == to for word, to in read_dictionary(path).pairs)


def test_a_stored_run_answers_by_its_stored_numbers(run, tmp_path):
    words, copy = [each.word for each in run.outcomes["test"][:20]], tmp_path / "copy"
    path = shutil.copytree(run.path, copy) / "model/components/manifest.json"
    stored = json.loads(path.read_text())
    stored["values"]["features"]["similarity"]["settings"]["sharpness"] = 1
    path.write_text(json.dumps(stored))
    before, after = (gri.load(each).translator.rank(words, 3) for each in (run.path, copy))
    assert before != after


def test_translate_answers_each_line_as_it_comes_and_loads_nothing_heavy(run):
    program = (
        "import sys; from gri.cli import main; main(sys.argv[1:]);"
        "print({'torch', 'numba', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, "translate", f"run={run.path}", "k=1"]
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, env=buffered, encoding="utf-8") as process:
        for word in (run.outcomes["test"][0].word, run.outcomes["test"][1].word[:5] + "ами"):
            print(word, file=process.stdin, flush=True)
            assert select.select([process.stdout], [], [], 60)[0], (
                "no answer while the pipe is open"
            )
            ((translation, score),) = run.translate(word, k=1)
            row = process.stdout.readline().split("\t")
            assert row[:3] == [word, "1", translation]
            assert float(row[3]) == pytest.approx(score, abs=2e-4)
        assert process.communicate()[0] == "set()\n"


def test_answers_are_the_same_on_any_threads_and_among_any_words(run, monkeypatch):
    words = run.translator.space.source.vocabulary.words[-90:]
    together = run.translator.guess(words, 3)
    monkeypatch.setattr("gri.induction.translator.BATCH", 40)
    answers = []
    for count in (1, 3):
        with threadpool_limits(count):
            answers.append(run.translator.guess(words, 3))
    assert answers[0] == answers[1]
    for apart, expected in zip(answers[0], together, strict=True):
        assert dict(apart) == pytest.approx(dict(expected), abs=1e-5)


def test_the_ablation_leaves_out_each_part_in_turn(run, capsys):
    ablate(Ablation(run=run.path, dictionaries=[toy().dev], jointly=["seeds+names"]))
    rows = pd.read_csv(StringIO(capsys.readouterr().out), index_col="without")
    assert {"self-training", "similarity", "seeds+names"} < set(rows.index)
    assert rows.loc["nothing"].iloc[0] == pytest.approx(run.metrics["dev"]["p1_all"], abs=0.05)
