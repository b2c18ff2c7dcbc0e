"""`experiment=best` as a user meets it."""

import string

import numpy as np
import pytest
import torch

import gri
from gri.core.errors import InputError
from gri.data.dictionary import read_dictionary
from gri.data.sources.toy import toy
from gri.formats.lexicon import read_lexicon
from gri.induction.reranking import Reranking


def train(out, *keys, seeds=None):
    files = {name: getattr(toy(), name) for name in ("source_text", "target_text", "dev", "test")}
    files = [
        f"data.{key}={path}" for key, path in (files | {"train": seeds or toy().train}).items()
    ]
    quick = "dim=24", "epochs=2", "threads=1", "checks=0"
    return gri.train("data=files", *files, "experiment=best", *quick, *keys, f"out={out}")


def remap(run, out, *keys, seeds=None):
    vectors = [f"{side}={run.path / side}.vec" for side in ("source", "target")]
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
    with np.load(run.path / "model" / "reranker.npz", allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)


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
    withheld = dict(Reranking().withhold(seeds)[1].pairs)
    wrong = dict(zip(withheld, reversed(withheld.values()), strict=True))
    path = tmp_path / "seeds.txt"
    path.write_text("".join(f"{s} {wrong.get(s, t)}\n" for s, t in seeds.pairs), "utf-8")
    other = train(tmp_path / "run", "retrieval.rounds=0", seeds=path)
    ours, theirs = (torch.load(each.path / "last.ckpt")["state_dict"] for each in (run, other))
    assert len(withheld) == 50
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_with_a_few_seeds_it_warns_and_ranks_by_csls(run, tmp_path, caplog):
    path = tmp_path / "seeds.txt"
    path.write_text("".join(toy().train.read_text("utf-8").splitlines(True)[:30]), "utf-8")
    few = remap(run, tmp_path / "run", seeds=path)
    assert "Too few seeds to fit a reranker" in caplog.text
    assert few.metrics["test"]["p1"] == few.metrics["test"]["p1_csls"]
    assert run.calibrated and not few.calibrated


def test_an_encoder_is_tuned_and_stored_with_the_run(run, tmp_path):
    transformers = pytest.importorskip("transformers")
    letters = string.ascii_lowercase + "бвдзклмнпрстаеіоу"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(tokens), num_hidden_layers=2, **sizes)
    model, folder = transformers.BertModel(config), tmp_path / "bert"
    model.save_pretrained(folder)
    transformers.BertTokenizer({t: n for n, t in enumerate(tokens)}).save_pretrained(folder)

    keys = f"retrieval.encoder={folder}", "retrieval.encoder_layers=1", "retrieval.rounds=0"
    mapped = remap(run, tmp_path / "run", *keys)
    folder.rename(tmp_path / "gone")
    opened, word = gri.load(mapped.path), mapped.outcomes["test"][0]
    assert dict(opened.translate(word.word, 3)) == pytest.approx(
        dict(word.candidates[:3]), abs=1e-4
    )
    assert "encoder/csls" in opened.translator.reranker.names
    (tuned,) = opened.translator.shortlister.encoded.encoder.model.encoder.layer
    assert not torch.equal(tuned.output.dense.weight, model.encoder.layer[0].output.dense.weight)


def test_an_encoder_that_cannot_be_opened_is_refused_before_training(tmp_path):
    with pytest.raises(InputError, match=r"retrieval\.encoder"):
        train(tmp_path / "run", f"retrieval.encoder={tmp_path}")
    assert not (tmp_path / "run").exists()
