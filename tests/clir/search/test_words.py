"""A word is found however it was typed, and only that word."""

import json

import numpy as np
import pytest

from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.clir.search.searcher import Searcher
from gri.core.errors import InputError
from gri.text.normalizer import Normalizer


@pytest.mark.parametrize(
    ("lang", "query", "found", "other"),
    [
        ("fa", "معلم", "مُعَلِّم خوب", "ایران بزرگ"),
        ("fa", "ایران", "ایـــران بزرگ", "معلم خوب"),
        ("fa", "كتاب", "کتاب خوب", "سگ خوب"),
        ("he", "שלום", "שָׁלוֹם רב", "בית חדש"),
        ("bn", "র\u200d্যাব", "র\u200d্যাব এসেছে", "র একটি অক্ষর"),
        ("bn", "2010", "২০১০ বন্যা", "১৯৯৮ বন্যা"),
        ("uk", "вікно", "Вікно\u0301 — отвір", "Двері"),
        ("uk", "п’ять", "П'ять слів", "п ять"),
        ("uk", "мій", "мій дім", "міи дім"),
        ("tr", "ısınma", "Isınma hızlandı", "Küresel ticaret"),
        ("fr", "église", "L’église est vieille", "La gare"),
        ("en", "known", "A well-known fact", "A fact"),
        ("en", "Harlem", "Harlem's streets", "Other streets"),
        ("zh", "猫", "我家的猫很可爱", "小狗在公园里跑"),
        ("zh", "猫", "一只小猫", "小狗"),
        ("ja", "猫と犬", "黒い猫が走る", "鳥と魚"),
        ("ko", "중국", "미국·중국의 무역", "미국의 무역"),
        ("ko", "물", "물이 차갑다", "선물을 샀다"),
    ],
)
def test_a_query_finds_its_word_alone(index_of, lang, query, found, other):
    searcher = Searcher(index_of(found, other, lang=lang))
    assert list(searcher.named(searcher.search(query).hits)) == ["d0"]


def test_characters_change_no_score_of_a_longer_word(index_of):
    texts = "我家的猫很可爱", "小狗在公园里跑", "公园今天下雨了, 猫"
    now, before = (index_of(*texts, lang="zh", rules=Normalizer(version=n)) for n in (3, 1))
    assert len(now.terms) > len(before.terms)
    found, expected = (Searcher(index).search("公园") for index in (now, before))
    np.testing.assert_array_equal(found.hits, expected.hits)
    assert now.by_document.sum() == before.by_document.sum() == now.size


@pytest.mark.parametrize("lang", ["en", "tr", "uk", "fa", "fr"])
def test_index_terms_are_the_parts_of_a_corpus_s_words(lang):
    random, normalizer = np.random.default_rng(0), Normalizer(lang)
    letters = list("aIİıßl  '’-.ïїи\u0301كيَـ\u200c\u200d\u00ad٢২Ａ")
    for _ in range(300):
        text = "".join(random.choice(letters, 12))
        parts = [part for word in normalizer.tokenize(text) for part in normalizer.parts(word)]
        assert Analyzer(lang, stem=False).terms(text) == parts, ascii(text)


@pytest.mark.parametrize(
    "keys", [{}, {"lang": "tr"}, {"lang": "ko"}, {"dictionary": ["猫", "公园"]}]
)
def test_documents_are_cut_as_queries_are(keys):
    random, analyzer = np.random.default_rng(0), Analyzer(**keys)
    letters = list("aIΣ '·-\n\r\u0301\u200d猫公园물이Ａ")
    texts = ["".join(random.choice(letters, 10)) for _ in range(300)]
    expected = [analyzer.unstemmed(text) + analyzer.characters(text) for text in texts]
    assert list(analyzer.document_tokens(texts)) == expected


@pytest.mark.parametrize(("version", "expected"), [(1, {}), (2, {"1": ["d1"]})])
def test_an_index_keeps_its_normalisation(write, ranked, tmp_path, version, expected):
    saved, topics = tmp_path / "index", write("t", "1\tısınma")
    Index.build([("d1", "Isınma")], Analyzer("tr", rules=Normalizer(version=version))).save(saved)
    assert ranked(index=saved, topics=topics) == expected


def test_the_format_says_which_normalisation_is_meant(index_of, tmp_path):
    def saved_as(version):
        index_of("cat").save(tmp_path / "index.npz")
        arrays = dict(np.load(tmp_path / "index.npz"))
        head = json.loads(arrays["head"].tobytes())
        assert (head["format_version"], head["analyzer"].pop("rules")["version"]) == (4, 3)
        text = json.dumps(head | {"format_version": version})
        np.savez(tmp_path / "index.npz", **arrays | {"head": np.frombuffer(text.encode(), "u1")})
        return tmp_path / "index.npz"

    assert Index.load(saved_as(1)).analyzer.normalizer == Normalizer("en", 1)
    with pytest.raises(InputError, match="a newer gri"):
        Index.load(saved_as(5))
