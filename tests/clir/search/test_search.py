import csv
import math

import numpy as np
import pytest

from gri.clir.collections.documents import read_documents
from gri.clir.search.analysis import Analyzer
from gri.clir.search.bm25 import Hits, plain
from gri.clir.search.feedback import SCORE_SCALE, expand, relevance_model, selection_weights
from gri.clir.search.index import Index
from gri.clir.search.options import RankingOptions
from gri.clir.search.searcher import Searcher
from gri.core.errors import InputError
from gri.text.normalizer import Normalizer


def scores(index, text, **keys):
    searcher = Searcher(index, RankingOptions(**keys))
    return searcher.named(searcher.search(text).hits)


def test_bm25_is_the_formula(index_of):
    index = index_of("cat cat dog", "dog", "bird fish")
    expected = math.log(1 + 2.5 / 1.5) * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2))
    assert scores(index, "cats") == {"d0": pytest.approx(expected)}


def test_the_default_idf_is_positive_even_for_a_term_in_every_document(index_of):
    index = index_of("a b", "a c", "a d")
    assert len(scores(index, "a")) == 3
    assert scores(index, "a", idf="robertson") == {}


@pytest.mark.parametrize("idf", ["lucene", "robertson"])
def test_rankings_agree_with_bm25s(index_of, idf):
    bm25s = pytest.importorskip("bm25s")
    random = np.random.default_rng(0)
    texts = [[f"w{n}" for n in random.zipf(1.3, random.integers(3, 30))] for _ in range(700)]
    peer = bm25s.BM25(k1=1.2, b=0.75, method=idf)
    peer.index(texts, show_progress=False)
    index = index_of(*map(" ".join, texts))
    for query in texts[:10]:
        theirs = peer.get_scores(query) * 2.2
        ours = scores(index, " ".join(query), idf=idf, depth=20)
        np.testing.assert_allclose(
            list(ours.values()), -np.sort(-theirs[theirs > 0])[:20], rtol=1e-5
        )
        np.testing.assert_allclose(list(ours.values()), [theirs[int(d[1:])] for d in ours], 1e-5)


def test_ties_go_to_the_greater_id_even_at_the_cut(index_of):
    assert list(scores(index_of(*["same"] * 12), "same", depth=3)) == ["d9", "d8", "d7"]


@pytest.mark.parametrize("normalization", [1, 2])
def test_map_matches_the_reference(data, clir, tmp_path, normalization):
    """The reference cuts words as version 1 does. Version 2 keeps more whole, and may gain."""
    with (data / "reference_map.tsv").open() as stream:
        references = list(csv.DictReader(stream, delimiter="\t"))
    assert len(references) == 6
    for row in references:
        files = {name: data / "ntrex" / f"{name}.{row['lang']}.tsv" for name in ("docs", "topics")}
        analyzer = Analyzer(row["lang"], stem=False, rules=Normalizer(version=normalization))
        Index.build(read_documents(files["docs"]), analyzer).save(index := tmp_path / "index")
        clir("search", index=index, topics=files["topics"], idf="robertson", out=tmp_path / "r")
        lines = clir("eval", run=tmp_path / "r", qrels=data / "ntrex/qrels.txt", per_topic=False)
        found = dict(line.split()[::2] for line in lines.splitlines())
        gain = float(found["map"]) - float(row["map"])
        is_same = normalization == 1 or row["lang"] in ("en", "es", "ta")
        assert -0.0002 <= gain <= (0.0002 if is_same else 0.01), row["lang"]


def test_feedback_weights_are_robertson_and_sparck_jones():
    expected = 4 * math.log(4.5 * (1000 - 10 - 20 + 4.5) / (16.5 * 6.5))
    assert selection_weights(np.array([4]), np.array([20]), 10, 1000) == pytest.approx([expected])


def test_feedback_boosts_a_chosen_term_and_adds_a_new_one(index_of):
    index = index_of("cat purr the", "cat purr the", "dog the", "fish the", "purr")
    cat, purr, dog = (plain(index.terms[word]) for word in ("cat", "purr", "dog"))
    assert expand({cat: 2, dog: 1}, np.array([0, 1]), index, 2) == {cat: 3, dog: 1, purr: 0.5}
    assert "d4" in scores(index, "cat", feedback=True).keys() - scores(index, "cat")


def test_rm3_is_the_formula(index_of):
    index = index_of("cat purr purr the", "cat fur the", "dog the", "fish the")
    cat, purr, fur = (plain(index.terms[word]) for word in ("cat", "purr", "fur"))
    top = Hits(np.array([0, 1]), np.array([1 + SCORE_SCALE * math.log(3), 1]))
    model = {cat: 0.75 / 4 + 0.25 / 3, purr: 0.75 * 2 / 4, fur: 0.25 / 3}  # `the` is too common
    expected = {term: 0.4 * 2 * p / sum(model.values()) for term, p in model.items()}
    expected[cat] += 0.6 * 2
    assert relevance_model({cat: 2}, top, index, 30, 0.4) == pytest.approx(expected)
    assert list(relevance_model({cat: 2}, top, index, 1, 0.4)) == [cat, purr]


def test_rm3_finds_a_document_without_the_query_s_word(index_of):
    index = index_of("cat purr", "cat purr", "purr", *["dog"] * 30)
    assert list(scores(index, "cat", feedback="rm3")) == ["d1", "d0", "d2"]


def test_longest_match_keeps_unknown_strings_and_forms_compounds():
    analyzer = Analyzer("ja", dictionary=["情報", "情報検索", "評価", "検索"])
    words = ["情報検索", "システム", "評価", "検索", "bm25"]
    compounds = ["情報検索システム", "システム評価", "検索bm25"]
    assert analyzer.terms("情報検索システム評価のための検索ＢＭ２５。") == words + compounds
    assert analyzer.components("情報検索") == ["情報", "検索"]


def test_other_tokens():
    assert Analyzer("ja").words("東京都、京") == ["東京", "京都", "京"]
    assert Analyzer("ta", stem=False).terms("தமிழ் மொழி") == ["தமிழ்", "மொழி"]
    assert Analyzer("en").terms("Running_dogs") == ["run", "dog"]


def test_sudachi_gives_dictionary_forms_without_particles():
    pytest.importorskip("sudachipy")
    assert Analyzer("ja", "sudachi").terms("灯台の修復が終わった。") == ["灯台", "修復", "終わる"]


def test_japanese_is_not_indexed_as_english(write, ranked):
    topics = write("t", "1\t灯台")
    with pytest.raises(InputError, match="no spaces between their words; give lang="):
        ranked(docs=write("d", "a\t灯台の修復"), topics=topics)
    assert ranked(docs=write("d", "a\t灯台の修復"), topics=topics, tokens="bigram") == {"1": ["a"]}
    assert ranked(docs=write("d", "a\t灯台 の 修復"), topics=topics) == {"1": ["a"]}


def test_a_saved_index_searches_as_its_documents_do(write, clir, tmp_path):
    keys = {"docs": write("d", "a\t灯台の修復\nb\t修復費"), "terms": write("w", "灯台\n修復")}
    topics, saved = write("t", "1\t灯台修復"), tmp_path / "saved"
    clir("index", **keys, lang="ja", out=saved)
    run = clir("search", index=saved, topics=topics)
    assert run == clir("search", **keys, lang="ja", topics=topics)
    assert run.split()[2::6] == ["a", "b"]
    with pytest.raises(InputError, match="made with lang=ja"):
        clir("search", index=saved, topics=topics, lang="en")
    saved.write_bytes(saved.read_bytes()[:-40])
    with pytest.raises(InputError, match="not a whole index"):
        Index.load(saved)
