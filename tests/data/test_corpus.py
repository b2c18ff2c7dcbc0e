import gzip
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gri.core.errors import InputError
from gri.data import corpus as corpus_module
from gri.data import spellings
from gri.data.corpus import BOUNDARY, load_corpus
from gri.data.spellings import Numbering, word_numbers
from gri.text.normalizer import Normalizer


@pytest.fixture
def load(tmp_path):
    def load(text, min_count=1, **settings):
        (tmp_path / "corpus.txt").write_text(text, encoding="utf-8")
        return load_corpus(tmp_path / "corpus.txt", min_count, **settings)

    return load


def decoded(corpus):
    ids = corpus.read(np.array([0]), len(corpus))[:-1]
    return " ".join("|" if n == BOUNDARY else corpus.vocabulary[n] for n in ids)


def test_ids_go_by_frequency_without_rare_words_or_blank_lines(load):
    corpus = load("\nДім, кіт і КІТ.\r\n\n...\nonce\nКіт... дім", min_count=2)
    assert corpus.vocabulary.words == ["кіт", "дім"]
    assert (corpus.counts.tolist(), corpus.tokens) == ([3, 2], 7)
    assert decoded(corpus) == "дім кіт кіт | кіт дім |"


def test_max_words_keeps_the_most_frequent(load):
    assert decoded(load("a b b c c c", max_words=2)) == "b b c c c |"


@pytest.mark.parametrize(("text", "highest"), [("a b b b", 3), ("?!", 0)])
def test_no_word_reaching_min_count_gives_the_highest_count(text, highest, load):
    with pytest.raises(InputError, match=f"min_count=4; the highest count is {highest}"):
        load(text, min_count=4)


def test_a_corpus_on_one_line_is_streamed_whole(tmp_path, load):
    load("compiled before memory is measured")
    peaks = []
    for repeats in (1_000, 10_000):
        path = tmp_path / f"{repeats}.gz"
        path.write_bytes(
            gzip.compress(" ".join(map(str, range(400))).encode().ljust(1500) * repeats)
        )
        tracemalloc.start()
        corpus = load_corpus(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert corpus.counts.tolist() == [repeats] * 400
        assert len(corpus) == 400 * repeats + 1
    assert peaks[1] < 1.2 * peaks[0]


def test_the_cache_goes_by_content_and_settings(load):
    folder = load("a a b").folder
    assert load("a a b").folder == folder
    assert folder not in {load("a b b").folder, load("a a b", min_count=2).folder}


def test_a_damaged_cache_entry_never_reaches_training(load):
    (load("to be damaged").folder / "ids.bin").write_bytes(np.int32([0, 99, 2, -1]).tobytes())
    with pytest.raises(InputError, match="damaged; delete it"):
        load("to be damaged")


def test_a_paper_tokeniser_keeps_punctuation_and_lines(load):
    pytest.importorskip("sacremoses")
    assert decoded(load("Hi, you.\nHi!", tokenizer="moses", lang="en")) == "hi , you . | hi ! |"


def test_many_spellings_are_counted_right_through_a_small_table(load, monkeypatch):
    monkeypatch.setattr(spellings, "_REMEMBERED", 50)
    monkeypatch.setattr(corpus_module, "_BLOCK", 100)
    text = "".join(np.random.default_rng(0).choice(list("aAб«.' \n"), 20_000))
    corpus = load(text)
    assert dict(zip(corpus.vocabulary, corpus.counts, strict=True)) == Counter(
        Normalizer().tokenize(text)
    )


letters = (
    st.sampled_from("א\"aZ1ΣΑİй.:^`'’-<= \n\t\0\u00a0\u0301\u0338\u200d\u00ad…த்") | st.characters()
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(letters).map("".join), max_size=3), st.sampled_from([1, 2]))
def test_remembered_spellings_give_what_plain_tokenising_does(blocks, version):
    plain, normalizer = Numbering(), Normalizer(version=version)
    for block, fast in zip(
        blocks * 2, word_numbers(blocks * 2, Numbering(), normalizer), strict=True
    ):
        assert fast.tolist() == plain.of(normalizer.spelt_lines(block)).tolist()
