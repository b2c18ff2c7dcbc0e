import gzip
import tracemalloc
import unicodedata
from contextlib import suppress

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gri.core.errors import InputError
from gri.data.vector_files import read_vectors, write_vectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary

WORDS = [",", "йод", "no\u00a0break", "next\u0085line", "line\u2028end", "\u00a0", "nan", "7"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)
HEADER = f"{len(WORDS)} 5\n"


def text(header=HEADER, gap=" ", end="\n", words=WORDS):
    rows = (gap.join([word, *map(str, row)]) + end for word, row in zip(words, MATRIX, strict=True))
    return (header + "".join(rows)).encode()


def binary(end=b"\n", matrix=MATRIX):
    rows = zip(map(str.encode, WORDS), matrix, strict=True)
    return HEADER.encode() + b"".join(word + b" " + row.tobytes() + end for word, row in rows)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("vectors") / "words.vec"


def read(path, content, **settings):
    path.write_bytes(content)
    return read_vectors(path, **settings)


FORMS = {
    "word2vec": text(),
    "fastText": text(end=" \n"),
    "GloVe": text(header=""),
    "tabs": text(gap="\t"),
    "Windows": text("\ufeff" + HEADER, end="\r\n"),
    "decomposed": text(words=[unicodedata.normalize("NFD", word) for word in WORDS]),
    "binary": binary(),
    "binary without line ends": binary(end=b""),
    "compressed binary": gzip.compress(binary()),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("limit", [None, 3])
def test_forms_of_a_vector_file_read_the_same(form, limit, path, caplog):
    vectors = read(path, FORMS[form], limit=limit)
    assert vectors.vocabulary.words == WORDS[:limit]
    np.testing.assert_array_equal(vectors.matrix, MATRIX[:limit])
    assert not caplog.text


@pytest.mark.parametrize("header", ["", HEADER])
def test_glove_words_with_spaces_are_one_word(header, path):
    words = [". . .", "at name@domain.com", *WORDS[2:]]
    assert read(path, text(header, words=words)).vocabulary.words == words


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_another_encoding_must_be_named(encoding, path):
    content = "2 2\nйод 1 2\nдім 3 4\n".encode(encoding)
    assert read(path, content, encoding=encoding).vocabulary.words == ["йод", "дім"]
    with pytest.raises(InputError, match="encoding="):
        read(path, content)


@pytest.mark.parametrize("form", [text, binary])
@pytest.mark.parametrize("kept", [5, 0])
def test_a_word_cut_in_mid_character_or_empty_costs_only_its_row(form, kept, path, caplog):
    vectors = read(path, form().replace("йод".encode(), "йод".encode()[:kept]))
    assert vectors.vocabulary.words == [WORDS[0], *WORDS[2:]]
    np.testing.assert_array_equal(vectors.matrix, np.delete(MATRIX, 1, axis=0))
    assert "1 words that are empty or cut in mid-character" in caplog.text


def test_the_first_row_of_a_repeated_word_wins(path, caplog):
    vectors = read(path, b"4 2\na 1 2\na 3 4\nb 0 0\nc 5 6\n", limit=2)
    assert (vectors.vocabulary.words, vectors.matrix.tolist()) == (["a", "b"], [[1, 2], [0, 0]])
    assert "1 rows repeat a word, such as 'a'" in caplog.text


FAULTS = {
    "line 3: the file ends after 2 of the 3 rows": b"3 2\na 1 2\nb 3 4\n",
    "line 3: 1 numbers where 2 are due": b"2 2\na 1 2\nb 3\n",
    "line 2: 3 numbers where 2 are due": b"a 1 2\nb 3 4 5\n",
    "line 3: 'nan' is not a finite number": b"2 2\na 1 2\nb nan 4\n",
    "line 2: '1e99' is not a finite number": b"1 2\na 1e99 2\n",
    "line 2: '0,5' is not a finite number": b"1 2\na 0,5 2\n",
    "line 1: these are not vectors": b"ventana window\n",
    "each must start with its word": b"0.5 1.5 2.0\n0.1 0.2 0.3\n",
    "line 1: 99999 dimensions": b"1 99999\na 1\n",
    "line 1: the header claims 999999999999 words": b"999999999999 2\na 1 2\n",
    "ends after 1 of the 90000000 rows": b"90000000 2\na 1 2\n",
    "holds no vectors": b"0 300\n",
    "ends after 7 of the 8 rows": binary()[:-5],
    "row 1 holds NaN": binary(matrix=MATRIX * np.nan),
    "whole fastText model": b"\xba\x16\x4f\x2f\x0c\0\0\0",
    "NumPy array": b"\x93NUMPY\x01\0",
    "pickled model": b"\x80\x04\x95\0\0",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_line(message, path):
    with pytest.raises(InputError, match=rf"words\.vec.*{message}"):
        read(path, FAULTS[message])


@pytest.mark.parametrize("row", [b" 0.5" * 10 + b"\n", b" " + bytes(40)])
def test_a_limit_bounds_memory_and_leaves_the_rest_unread(row, path):
    path.write_bytes(b"2000000 10\n" + b"".join(b"w%d%s" % (n, row) for n in range(300_000)))
    tracemalloc.start()
    vectors = read_vectors(path, limit=2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert vectors.matrix.shape == (2000, 10)
    assert peak < path.stat().st_size / 4


def test_gensim_reads_ours_and_we_read_both_of_its_forms(path):
    keyed_vectors = pytest.importorskip("gensim.models").KeyedVectors
    write_vectors(path, Vectors(Vocabulary(["new york", *WORDS[1:]]), torch.from_numpy(MATRIX)))
    theirs = keyed_vectors.load_word2vec_format(path)
    assert theirs.index_to_key == ["new_york", *WORDS[1:]]
    np.testing.assert_allclose(theirs.vectors, MATRIX, atol=1e-6)
    for form in ({}, {"binary": True}, {"write_header": False}):
        theirs.save_word2vec_format(str(path), **form)
        ours = read_vectors(path)
        assert ours.vocabulary.words == theirs.index_to_key
        np.testing.assert_array_equal(ours.matrix, theirs.vectors)


def test_vectors_with_nan_are_not_written(tmp_path):
    with pytest.raises(InputError, match="NaN"):
        write_vectors(tmp_path / "a.vec", Vectors(Vocabulary("a"), torch.tensor([[torch.nan]])))
    assert not list(tmp_path.iterdir())


any_word = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n"), min_size=1).map(
    lambda word: unicodedata.normalize("NFC", word)
)


@settings(derandomize=True, deadline=None)
@given(st.lists(any_word, min_size=1, max_size=4, unique=True), st.integers(1, 5), st.data())
def test_what_we_write_we_read_back(path, words, dimensions, data):
    finite = {"allow_nan": False, "allow_infinity": False}
    matrix = data.draw(arrays(np.float32, (len(words), dimensions), elements=finite))
    write_vectors(path, Vectors(Vocabulary(words), torch.from_numpy(matrix)))
    vectors = read_vectors(path)
    assert vectors.vocabulary.words == words
    assert (abs(vectors.matrix.numpy() - matrix) <= 1e-4 * abs(matrix).max(1, keepdims=True)).all()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(list(FORMS)), st.integers(0, 200), st.integers(0, 30), st.binary(max_size=4))
def test_a_damaged_file_gives_finite_vectors_or_our_error(path, form, at, lost, put):
    with suppress(InputError):
        vectors = read(path, FORMS[form][:at] + put + FORMS[form][at + lost :])
        assert len(vectors.matrix) == len(vectors.vocabulary)
        assert vectors.matrix.isfinite().all()
