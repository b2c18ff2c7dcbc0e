"""A run is scored on a part of the user's dictionary, and what it delivers knows every pair."""

import json
import random

import pytest

import gri
from gri.cli import main
from gri.data.dictionary import read_dictionary, read_splits
from gri.data.sources.toy import toy
from gri.formats.lexicon import read_lexicon
from gri.reporting.sample import confident_translations

pytestmark = pytest.mark.usefixtures("no_report")

BEST = "experiment=best", "sample=1e-3", "+retrieval.ranker.steps=30"
ODD = [("щука", "Pike"), ("нью йорк", "New York"), ("Ґава", "hooded crow")]  # no corpus has them


def save(path, pairs):
    path.write_text("".join(f"{word}\t{to}\n" for word, to in pairs), "utf-8")
    return path


def train(out, *keys):
    texts = [f"data.{key}={getattr(toy(), key)}" for key in ("source_text", "target_text")]
    quick = "dim=24", "epochs=2", "threads=1", "checks=0"
    return gri.train("data=files", *texts, *quick, *keys, f"out={out}")


def firsts(run, pairs):
    ranked = gri.load(run.path).translator.rank([word for word, _ in pairs], 1)
    return [(word, each[0][0]) for (word, _), each in zip(pairs, ranked, strict=True) if each]


@pytest.fixture(scope="module")
def pairs():
    """A tenth of the translations are such as no model would guess."""
    known = read_dictionary(toy().train).pairs + read_dictionary(toy().dev).pairs
    return [(word, f"my {to}" if n % 10 == 0 else to) for n, (word, to) in enumerate(known)] + ODD


@pytest.fixture(scope="module")
def dictionary(pairs, tmp_path_factory):
    return save(tmp_path_factory.mktemp("own") / "mine.tsv", pairs)


@pytest.fixture(scope="module")
def best(dictionary):
    return train(dictionary.with_name("best"), *BEST, f"data.dictionary={dictionary}")


@pytest.fixture(scope="module")
def default(dictionary):
    return train(dictionary.with_name("default"), f"data.dictionary={dictionary}")


@pytest.mark.parametrize("name", ["best", "default"])
def test_every_entry_translates_to_what_was_typed(name, pairs, request):
    run = request.getfixturevalue(name)
    assert firsts(run, pairs) == pairs
    lexicon = read_lexicon(run.path / "lexicon.tsv")
    assert all(lexicon[word][0][0] == to for word, to in pairs[: -len(ODD)])
    assert all(run.translate(to, 1, reverse=True)[0][0] == word for word, to in pairs[::7])
    assert not {each.word for each in confident_translations(run)} & dict(pairs).keys()
    assert run.metrics["learnt_after_scoring"] == 132
    assert 0.3 < run.metrics["test"]["p1_all"] < 0.95


def test_the_scores_are_those_of_a_run_that_never_saw_the_answers(best, tmp_path):
    splits = best.trained.splits
    parts = [
        f"data.{name}={save(tmp_path / name, getattr(splits, name).pairs)}"
        for name in ("train", "dev", "test")
    ]
    unseen = train(tmp_path / "run", *BEST, *parts)
    assert unseen.outcomes == best.outcomes
    assert unseen.metrics["learnt_after_scoring"] == 0


def test_export_offers_only_words_that_the_dictionary_lacks(best, pairs, tmp_path):
    def headwords(*keys):
        sheet = gri.export(f"run={best.path}", "examples=false", *keys, f"out={tmp_path}/g.tsv")
        return dict(line.split("\t")[:2] for line in sheet.read_text("utf-8").splitlines()[1:])

    assert headwords() and not headwords().keys() & dict(pairs).keys()
    assert headwords("seeds=true")["щука"] == "Pike"
    with pytest.raises(gri.InputError, match="leaves no entry"):
        headwords("min_score=9")


@pytest.mark.parametrize("key", ["run={}", "lexicon={}/lexicon.tsv"])
def test_evaluate_leaves_out_and_counts_the_words_that_a_run_was_told(
    best, pairs, key, tmp_path, capsys
):
    def scores(path):
        main(["evaluate", key.format(best.path), f"dictionary={path}", "format=json"])
        return json.loads(capsys.readouterr().out)

    mixed = save(tmp_path / "mixed", [*pairs, *read_dictionary(toy().test).pairs])
    assert scores(mixed) == scores(toy().test) | {"left_out": len(pairs)}


def test_a_named_test_and_the_papers_split_stay_unseen(default, pairs, dictionary, tmp_path):
    def mapped(name, *keys):
        return gri.map_vectors(f"run={default.path}", "threads=1", *keys, f"out={tmp_path / name}")

    drawn = read_splits(dictionary=dictionary).test.pairs
    named = save(tmp_path / "named", drawn)
    run = mapped("test", f"data.test={named}")
    assert set(pairs) - set(run.known_pairs) == set(drawn)
    assert {pair for pair in drawn if " " in pair[1]} <= set(pairs) - set(firsts(run, pairs))

    keys = "experiment=baseline", f"data.dictionary={dictionary}"
    for name, key in ("muse", "split=muse"), ("beside", f"data.train={toy().train}"):
        run = train(tmp_path / name, *keys, key)
        assert not {each.word for each in run.outcomes["dev"]} & dict(run.known_pairs).keys()
        assert run.metrics["learnt_after_scoring"] == 0


def test_a_verdict_overrules_the_dictionary_and_teaches_no_score(best, dictionary, tmp_path):
    def corrected(name, answers):
        rows = [f"{word}\t{to}\t{new}\n" for (word, to), new in zip(test, answers, strict=True)]
        (tmp_path / name).write_text("headword\ttranslation\tcorrection\n" + "".join(rows), "utf-8")
        keys = f"corrections={tmp_path / name}", f"out={tmp_path / name}.run"
        return gri.map_vectors(f"run={best.path}", "threads=1", *keys)

    test = read_splits(dictionary=dictionary).test.pairs
    answers = [to for _, to in test]
    shuffled = random.Random(0).sample(answers, len(answers))
    right, wrong = corrected("right", answers), corrected("wrong", shuffled)
    assert right.outcomes == wrong.outcomes
    assert [to for _, to in firsts(wrong, test)] == shuffled
