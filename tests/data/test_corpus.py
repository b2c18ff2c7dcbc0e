import gzip
import json
import lzma
import os
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gri.core.errors import InputError
from gri.data import corpus as corpus_module
from gri.data import corpus_files, spellings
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


def test_a_frequent_compound_is_a_word_and_a_rare_one_gives_its_parts(load):
    corpus = load("well-known well known\nWell-known, well-read 2010-2011 known-read", min_count=2)
    assert decoded(corpus) == "well-known well known | well-known well read known read |"
    assert dict(zip(corpus.vocabulary, corpus.counts, strict=True)) == Counter(
        decoded(corpus).replace("|", "").split()
    )


def test_keeping_a_compound_whole_costs_no_word(load):
    corpus = load("de de de-jure de-jure", min_count=2)
    assert decoded(corpus) == "de de de-jure jure de-jure jure |"


def test_the_spellings_of_a_word_share_a_row_under_the_commonest(load):
    corpus = load("کتاب\u200cها كتابها کِتاب\u200cها", min_count=3)
    assert (corpus.vocabulary.words, corpus.counts.tolist()) == (["کتاب\u200cها"], [3])
    assert len(corpus) == 4
    assert corpus.vocabulary.find("كتابها") == 0


def test_a_corpus_keeps_the_normaliser_that_encoded_it(load):
    new, old = (load("Isınma well-known", lang="tr", normalization=n) for n in (3, 1))
    assert new.vocabulary.normalizer == Normalizer("tr")
    assert {"ısınma", "well-known"} <= set(new.vocabulary)
    assert old.vocabulary.normalizer.version == 1
    assert old.vocabulary.words == ["isınma", "well", "known"]


@pytest.mark.parametrize("name", ["texts [1]", "texts*/**/*.*", "texts.jsonl", "texts.json.gz"])
def test_a_folder_a_glob_and_json_lines_are_the_same_corpus(name, tmp_path):
    folder = tmp_path / "texts [1]"
    (folder / "b").mkdir(parents=True)
    (folder / "a.txt").write_text("One кіт", "utf-8")
    (folder / "b" / "c.jsonl").write_text('{"text": "two\\nthree кіт"}', "utf-8")
    (folder / "empty.txt").touch()
    (folder / ".DS_Store").write_bytes(b"\0\xff")
    records = [{"id": 1, "text": "One кіт"}, {"text": None}, {"text": ["two", "three кіт"]}]
    lines = "\r\n".join(map(json.dumps, records)).encode("utf-8-sig")
    (tmp_path / "texts.jsonl").write_bytes(lines)
    (tmp_path / "texts.json.gz").write_bytes(gzip.compress(lines))
    assert decoded(load_corpus(tmp_path / name, 1)) == "one кіт | two | three кіт |"


def test_json_lines_name_their_field_and_count_what_lacks_it(load, caplog):
    text = '{"id": 1, "article": "a b"}\n{"id": 2}\n'
    with pytest.raises(InputError, match=r"line 1: no field is named text; .* one of id, article"):
        load(text)
    assert decoded(load(text, text_field="article")) == "a b |"
    assert "1 objects have no text under 'article' (first on line 2)" in caplog.text
    with pytest.raises(InputError, match="line 3: JSON Lines needs one whole object"):
        load(text + '{"id": 3, "art', text_field="article")


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """One that is unpacked on another core."""
    monkeypatch.setattr(corpus_files, "_WORTH_A_CORE", 0)
    monkeypatch.setattr(corpus_files, "thread_count", lambda: 2)
    text = "".join(f"слово {n}\n" for n in range(30_000))
    (tmp_path / "corpus.xz").write_bytes(lzma.compress(text.encode(), preset=0))
    return tmp_path / "corpus.xz"


def test_an_archive_that_is_unpacked_ahead_is_read_whole_or_refused(archive):
    assert load_corpus(archive, 2).tokens == 60_000
    archive.write_bytes(archive.read_bytes()[:-200])
    with pytest.raises(InputError, match=r"end of input|cut off"):
        load_corpus(archive, 2)


def test_an_unpacker_that_fails_after_its_last_word_is_heard(archive, monkeypatch):
    program = archive.with_name("xz")
    program.write_text(
        "#!/bin/sh\necho a a; cat >/dev/null; sleep 0.1; exec >&-; sleep 0.3; exit 1\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{archive.parent}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(InputError, match="exit code 1"):
        load_corpus(archive, 1)
