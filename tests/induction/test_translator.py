"""A stored translator, a user's own kind of it, and `gri translate`."""

import json
import logging

import numpy as np
import pytest
import torch

import gri
from gri.cli import main
from gri.core.arrays import load_arrays, save_arrays
from gri.core.errors import InputError
from gri.data.ngrams import NgramVectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.projection import Projection
from gri.induction.retrieval import CslsTranslator, Translator
from gri.induction.space import SharedSpace
from gri.lexicon.lexicon import Lexicon, Pair
from gri.runs.identity import FORMAT_VERSION
from gri.text.normalizer import Normalizer

METRICS = {
    "format_version": FORMAT_VERSION,
    "saw_test_dictionary": False,
    "isometry": {},
    "seconds": {},
}
SCORES = dict.fromkeys(["p1", "p5", "p10", "mrr", "p1_all", "covered", "total"], 1)


def space_of(sources, targets, normalizer=Normalizer(), ngrams=None):  # noqa: B008
    axes = torch.eye(len(sources))
    sides = Vectors(Vocabulary(sources, normalizer), axes), Vectors(Vocabulary(targets), axes)
    projection = Projection(torch.zeros(len(axes)), axes)
    space = SharedSpace(*sides, None, projection, ngrams)
    space.hubness = np.zeros(len(axes), dtype=np.float32)
    return space


@pytest.fixture
def run(tmp_path):
    CslsTranslator(space_of(["кіт", "=1+1", "at"], ["cat", "two", "@"])).save(tmp_path / "model")
    (tmp_path / "metrics.json").write_text(json.dumps(METRICS))
    return tmp_path


@pytest.fixture
def translate(run, monkeypatch, capsys):
    def printed(data, *keys):
        (run / "input").write_bytes(data)
        with (run / "input").open() as stream:
            monkeypatch.setattr("sys.stdin", stream)
            main(["translate", f"run={run}", "k=1", *keys])
        return capsys.readouterr().out

    return printed


@pytest.mark.parametrize(("normalizer", "row"), [(Normalizer("tr"), 0), (Normalizer("tr", 1), 1)])
def test_a_stored_space_keeps_its_normalizer(normalizer, row, tmp_path):
    space_of(["ılık", "ilık"], "ab", normalizer).save(tmp_path)
    assert SharedSpace.load(tmp_path).look_up(["Ilık"])[0].argmax() == row


def test_a_stored_vocabulary_finds_what_it_found_before(tmp_path):
    words = ["Apple", "APPLE", "Kelvin", "kelvin", "Irmak", "п’ять", "é", "ﬁn", "zz", "\U0001d41a"]
    made = space_of(words, words)
    made.save(tmp_path / "once")
    SharedSpace.load(tmp_path / "once").save(tmp_path / "twice")
    stored = SharedSpace.load(tmp_path / "twice").source.vocabulary
    asked = [*words, *map(str.upper, words), "apple", "ırmak", "П'ять", "e\u0301", "a", "", "яя"]
    assert [*map(stored.find, asked)] == [*map(made.source.vocabulary.find, asked)]
    assert "normalized" not in vars(stored)


def test_a_stored_space_is_mapped_and_shares_the_ngrams_file(tmp_path):
    NgramVectors(["<x", "y>"], np.array([[0, 3], [0, 1]], dtype=np.float16)).save(tmp_path / "n")
    CslsTranslator(space_of("ab", "cd", ngrams=NgramVectors.open(tmp_path / "n"))).save(tmp_path)
    opened = Translator.load(tmp_path)
    assert opened.rank(["XY", "a", "z"], 1) == [[("d", 2.0)], [("c", 2.0)], []]
    assert isinstance(opened.space.target.array, np.memmap)
    assert (tmp_path / "space/subwords/vectors.npy").samefile(tmp_path / "n/vectors.npy")


def test_a_translator_of_the_users_own_saves_and_opens(tmp_path, monkeypatch):
    monkeypatch.setattr(Translator, "kinds", dict(Translator.kinds))

    class Biased(Translator):
        kind = "biased"

        def guess(self, words, k):
            queries, known = map(torch.from_numpy, self.space.look_up(words))
            plain = self.space.search(queries, 1)[1]
            assert known.all() and plain.is_cpu and self.space.projection(queries).equal(queries)
            scores = queries @ self.space.target.matrix.T + self.bias
            return [[(self.space.target.vocabulary[row], 0.0)] for row in scores.argmax(dim=1)]

        def save(self, folder):
            super().save(folder)
            save_arrays(folder / "bias.npz", 1, bias=self.bias)

        @classmethod
        def restore(cls, space, folder):
            translator = cls(space)
            translator.bias = load_arrays(folder / "bias.npz", 1)["bias"]
            return translator

    made = Biased(space_of("ab", "cd", ngrams=NgramVectors(["<x"], torch.ones(1, 2).half())))
    made.bias = torch.tensor([0.0, 5.0])
    made.save(tmp_path)
    assert Translator.load(tmp_path).rank(["a"], 1) == [[("d", 0.0)]]
    del Translator.kinds["biased"]
    with pytest.raises(InputError, match="the translator 'biased', which is not loaded"):
        Translator.load(tmp_path)


def test_a_translator_that_would_pass_over_the_lexicon_is_refused():
    class Headstrong(Translator):
        def rank(self, words, k):
            return [[("d", 0.5)] for _ in words]

    translator = Headstrong(space_of("ab", "cd"))
    translator.answer_first_from(Lexicon())
    with pytest.raises(InputError, match="rename its method `rank` to `guess`"):
        translator.answer_first_from(Lexicon((Pair("a", "c"),)))


def test_a_formula_stays_text_on_either_side(translate):
    assert translate(b"=1+1\nat") == " =1+1\t1\ttwo\t2.0000\nat\t1\t @\t2.0000\n"


def test_a_huge_word_is_not_echoed(translate, caplog):
    with caplog.at_level(logging.WARNING):
        assert translate(b"a" * 50_000_000 + "\nкіт\n".encode()) == "кіт\t1\tcat\t2.0000\n"
    assert "no translation for 'aaa" in caplog.text and len(caplog.text) < 300


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_whole_wherever_the_input_is_cut(translate, monkeypatch, encoding, end):
    monkeypatch.setattr("gri.commands.translate.READ_BYTES", 3)
    keys = [] if encoding == "utf-8-sig" else [f"encoding={encoding}"]
    printed = translate(end.join(["Кіт", "", " кіт ", "кіт"]).encode(encoding), *keys)
    assert [line.split("\t")[0] for line in printed.splitlines()] == ["Кіт", "кіт", "кіт"]


def test_waiting_input_is_ranked_in_batches(translate, monkeypatch):
    batches = []
    monkeypatch.setattr(CslsTranslator, "rank", lambda _, w, k: batches.append(w) or [[]] * len(w))
    translate("".join(f"w{n}\n" for n in range(500)).encode())
    assert [*map(len, batches)] == [500]


@pytest.mark.parametrize("keys", [[], ["encoding=hex"], ["encoding=none-such"]])
def test_input_in_another_encoding_names_the_key(translate, keys):
    with pytest.raises(SystemExit, match="set encoding="):
        translate("кіт".encode("cp1251"), *keys)


@pytest.mark.parametrize(
    "metrics",
    [
        {"format_version": 1},
        METRICS | {"test": {}},
        METRICS | {"dev": None},
        METRICS | {"dev": SCORES | {"p1": "high"}},
    ],
)
def test_metrics_without_their_scores_are_a_short_message(run, metrics):
    (run / "metrics.json").write_text(json.dumps(metrics))
    with pytest.raises(InputError, match=r"metrics\.json: the file is damaged: it has no"):
        gri.load(run)


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00", b"a,b\n1,2\n", b"step,a\n1,x\n", b'step\n"1']
)
def test_a_damaged_history_is_a_warning(run, content, caplog):
    (run / "history.csv").write_bytes(content)
    assert gri.load(run).history.empty
    assert "history.csv: the file is damaged" in caplog.text


def test_outcomes_without_splits_are_a_short_message(run):
    (run / "outcomes.json").write_text('{"format_version": 1}')
    with pytest.raises(InputError, match=r"outcomes\.json: the file is damaged"):
        gri.load(run).outcomes  # noqa: B018
