"""Spellings and files that users reported, through whole commands."""

import json
import pickle
import struct

import pytest

from gri.commands import evaluate
from gri.core.errors import InputError
from gri.data.vector_files import read_vectors

ENGLISH = "cat dog book"


def vectors(path, words):
    rows = zip(words.split(), ("1 0 0", "0 1 0", "0 0 1"), strict=True)
    path.write_text("".join(f"{word} {numbers}\n" for word, numbers in rows), "utf-8")
    return path


@pytest.mark.parametrize(
    ("words", "dictionary"),
    [
        pytest.param("گربه سگ کتاب", "گربه cat\nسگ dog\nكتاب book", id="Arabic kaf"),
        pytest.param("گربه سگ کتاب", "گُربه cat\nسگ dog\nکِتاب book", id="vowels"),
        pytest.param("گُربه سـگ كِتاب", "گربه cat\nسگ dog\nکتاب book", id="vowels in the vectors"),
        pytest.param("кіт собака книга", "кіт cat\nсоба́ка dog\nкни́га book", id="stress"),
        pytest.param("kedi köpek ılık", "Kedi cat\nKöpek dog\nIlık book", id="dotless i"),
        pytest.param("Kedi Irk Ilık", "kedi cat\nırk dog\nılık book", id="cased dotless i"),
        pytest.param("1 2 будь-що", "১ cat\n۲ dog\nБудь‑що book", id="digits and hyphens"),
        pytest.param(
            "gato perro libro", "gato\tcat/tomcat\nperro\tdog;hound\nlibro\tbook", id="lists"
        ),
    ],
)
def test_every_word_is_covered_with_no_language_given(words, dictionary, tmp_path, capsys):
    (tmp_path / "test.txt").write_text(dictionary, "utf-8")
    source, target = vectors(tmp_path / "s.vec", words), vectors(tmp_path / "t.vec", ENGLISH)
    keys = f"source={source}", f"target={target}", f"dictionary={tmp_path / 'test.txt'}"
    evaluate.main([*keys, "format=json"])
    scores = json.loads(capsys.readouterr().out)
    assert (scores["covered"], scores["total"], scores["p1"]) == (3, 3, 1)


# dim, ws, epoch, minCount, neg, wordNgrams, loss, model, bucket, minn, maxn, lrUpdateRate, t
FASTTEXT_ARGUMENTS = struct.pack("<12id", 300, 5, 5, 5, 5, 1, 2, 2, 2_000_000, 3, 6, 100, 1e-4)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (FASTTEXT_ARGUMENTS, "whole fastText model; give the .vec"),
        (struct.pack("<2i", 793712314, 12) + FASTTEXT_ARGUMENTS, "whole fastText model"),
        *(
            (pickle.dumps(Exception, n).replace(b"exceptions", b"gensim.models"), "pickled")
            for n in (0, 1)
        ),
        *((pickle.dumps({"words": ["cat"]}, n), "save_word2vec_format") for n in (2, 3, 4, 5)),
    ],
    ids=range(8),
)
def test_a_model_of_any_age_gets_the_same_advice(content, advice, tmp_path):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(InputError, match=advice):
        read_vectors(tmp_path / "model")
