from collections import Counter

import numpy as np
import pytest

from gri.data.corpus import load_corpus
from gri.language import cooccurrence
from gri.language.cooccurrence import cooccurrence_of, count_neighbors


def table(starts, neighbors, closeness):
    return {
        (word, int(neighbors[at])): int(closeness[at])
        for word in range(len(starts) - 1)
        for at in range(starts[word], starts[word + 1])
    }


def test_cooccurrence_is_that_of_a_plain_count_within_lines():
    lines = [np.random.default_rng(n).integers(30, size=n).tolist() for n in range(1, 40)]
    ids = np.array([each for line in lines for each in (*line, -1)][:-1], dtype=np.int32)
    expected = Counter()
    for line in lines:
        for i, word in enumerate(line):
            for j, other in enumerate(line):
                if 0 < abs(i - j) <= 5:
                    expected[word, other] += 6 - abs(i - j)
    assert table(*count_neighbors(ids, np.bincount(ids[ids >= 0]))) == expected


def test_a_frequent_word_is_sampled_from_the_whole_text_and_never_overflows():
    ids = np.array([0, 1, -1] * 10_000 + [0, 2, -1] * 30_000 + [3] * 9000, dtype=np.int32)
    found = table(*count_neighbors(ids, np.bincount(ids[ids >= 0])))
    assert (found[0, 1], found[0, 2]) == (5 * 500, 5 * 1500)
    assert found[3, 3] == pytest.approx(30 * 2000, abs=30)


def test_a_large_corpus_gives_fewer_occurrences_of_each_word(monkeypatch):
    monkeypatch.setattr(cooccurrence, "ALL_OCCURRENCES", 1000)
    ids = np.array([0, 1, -1] * 3000, dtype=np.int32)
    assert table(*count_neighbors(ids, np.array([3000, 3000]))) == {
        (0, 1): 5 * 500,
        (1, 0): 5 * 500,
    }


def test_only_capitals_inside_a_sentence_count(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("Віра має віру. Має, Віра каже. Каже й віра, й Київ\nКиїв каже\n", "utf-8")
    corpus = load_corpus(path, min_count=1)
    shares = dict(
        zip(corpus.vocabulary, cooccurrence_of(corpus, path, None, None).capitals, strict=True)
    )
    expected = {"віра": 1 / 3, "київ": 1 / 2, "має": 0, "віру": 0, "каже": 0, "й": 0}
    assert shares == pytest.approx(expected)
