"""MaxScore gives what scoring every document gives, and a stored index is mapped and checked."""

import subprocess
import sys
from functools import cache
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse

from gri.clir.search import bm25
from gri.clir.search.analysis import Analyzer
from gri.clir.search.bm25 import BM25, plain
from gri.clir.search.engine.archive import write_aligned
from gri.clir.search.index import Index
from gri.core import threads
from gri.core.errors import InputError

TERMS = 24


@pytest.fixture(scope="module", autouse=True)
def maxscore_at_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bm25, "_WORK_BEFORE_LOADING", 0)
        yield


@cache
def collection(size, layout="mixed"):
    """Terms from those in every document to those in none, with many ties and an empty document."""
    random = np.random.default_rng(size)
    counts = random.poisson(np.geomspace(8, 1e-4, TERMS), (size, TERMS)).astype(np.int32)
    counts[size // 2], counts[0, 0] = 0, 70_000  # more than a column's 16 bits hold
    if layout == "rich first":  # which defeats the guess at the floor
        counts[size // 4 :, 1:] *= random.random((size - size // 4, TERMS - 1)) < 0.05
    if layout == "copies":
        counts = counts[random.integers(0, min(size, 9), size)]
    names = [f"d{n}" for n in random.permutation(size)]
    return Index(Analyzer(), names, {f"t{n}": n for n in range(TERMS)}, sparse.csc_array(counts))


def dense_ranking(index, query, depth, k1=1.2, b=0.75, idf="lucene"):
    """The formula on a dense matrix, in the order and precision that published figures rest on."""
    counts, total = index.counts.toarray(), len(index)
    damping = (k1 * (1 - b + b * (counts.sum(1) / counts.sum(1).mean()))).astype(np.float32)
    frequency, scores = (counts > 0).sum(0), np.zeros(total, np.float32)

    def turn(concept):
        term = concept[0][0]
        return int(frequency[term] >= total / 8) if concept == plain(term) else 2

    for concept in sorted(query, key=turn):
        holders = min(sum(p * frequency[term] for term, p in concept), total)
        odds = (total - holders + 0.5) / (holders + 0.5)
        weight = query[concept] * (np.log1p(odds) if idf == "lucene" else np.log(max(odds, 1)))
        expected = sum(p * counts[:, term] for term, p in concept)
        if turn(concept) < 2:
            weight, expected = np.float32(weight), expected.astype(np.float32)
        held = expected > 0
        scores[held] += weight * (expected[held] * (k1 + 1) / (expected[held] + damping[held]))
    best = np.lexsort((index.documents, scores))[::-1][: min(depth, (scores > 0).sum())]
    return best.tolist(), scores[best].tolist()


def listed(hits):
    return hits.documents.tolist(), hits.scores.tolist()


terms = st.integers(0, TERMS - 1)
factors = st.sampled_from([1.0, 0.5, 0.0]) | st.floats(1e-9, 3)
groups = st.lists(st.tuples(terms, factors), min_size=1, max_size=10).map(tuple)
queries = st.dictionaries(terms.map(plain) | groups, factors, max_size=8)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    size=st.sampled_from([1, 40, 4096, 4097, 13_000, 20_000]),
    layout=st.sampled_from(["mixed", "rich first", "copies"]),
    batch=st.lists(queries, min_size=1, max_size=3),
    depth=st.sampled_from([1, 10, 100, 1000, 10**20]),
    k1=st.sampled_from([1.2, 0.0]) | st.floats(0, 1000),
    b=st.sampled_from([0.75, 0.0, 1.0]) | st.floats(0, 1),
    idf=st.sampled_from(["lucene", "robertson"]),
)
@example(20_000, "rich first", [{plain(5): 1.0, plain(9): 1.0}], 1000, 1.2, 0.75, "lucene")
def test_hits_are_those_of_scoring_every_document(size, layout, batch, depth, k1, b, idf):
    index = collection(size, layout)
    engine = BM25(index, k1, b, idf)
    expected = [dense_ranking(index, query, min(depth, size), k1, b, idf) for query in batch]
    assert [listed(engine._search_exhaustively(query, depth)) for query in batch] == expected
    engine.scores = None  # so that MaxScore must answer
    assert list(map(listed, engine.search_all(batch, depth))) == expected


def test_ties_on_the_very_floor_are_kept():
    """With k1 = 0 all with the term score 2, and the floor moves among such round numbers."""
    index = collection(13_000)
    engine = BM25(index, k1=0)
    query = {plain(2): 2 / float(engine.idf(engine.document_frequency(plain(2))))}
    documents, scores = listed(engine.search(query, 10))
    assert scores == [2] * 10
    assert documents == dense_ranking(index, query, 10, k1=0)[0]


@pytest.mark.parametrize(
    ("query", "keys"),
    [
        ({plain(3): 2.0, plain(6): -1.0}, {}),
        ({((3, 1.0), (6, -0.5)): 1.0}, {}),
        ({((3, 1e-60), (6, 1e-70)): 1.0}, {"k1": 0}),
        ({plain(3): 1.0, plain(6): 1.0}, {"b": 3}),
    ],
)
def test_scores_without_a_safe_bound_are_not_pruned(query, keys):
    index, batch = collection(13_000), [query, {plain(2): 1.0}]
    expected = [dense_ranking(index, each, 10, **keys) for each in batch]
    assert list(map(listed, BM25(index, **keys).search_all(batch, 10))) == expected


def test_threads_share_an_engine(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 4)
    index = collection(13_000)
    batch = [{plain(n % TERMS): 1.0, ((n % 7, 0.7), (n % 11, 0.3)): 1.0} for n in range(150)]
    expected = [listed(BM25(index)._search_exhaustively(query, 50)) for query in batch]
    assert list(map(listed, BM25(index).search_all(batch, 50))) == expected
    assert BM25(index).search_all([]) == []


def test_a_small_search_does_not_load_numba(tmp_path):
    collection(13_000).save(tmp_path / "index")
    program = (
        "import pathlib, sys; from gri.clir.search import bm25, index;"
        "engine = bm25.BM25(index.Index.load(pathlib.Path('index')));"
        "hits = engine.search_all([{bm25.plain(1): 1}] * 50, 3);"
        "print(len(hits[0].scores), 'numba' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed == "3 False\n"


@pytest.fixture
def saved(tmp_path):
    collection(40).save(tmp_path / "index.npz")
    return tmp_path / "index.npz"


def stored_arrays(path):
    with np.load(path) as arrays:
        return dict(arrays)


def test_a_saved_index_is_mapped_and_outlives_its_replacement(saved):
    index, query = Index.load(saved), {plain(2): 1.0, plain(8): 1.0}
    for array in (index.counts.data, index.counts.indices):
        assert array.flags.aligned and not array.flags.writeable  # a copy could be written to
    assert ZipFile(saved).testzip() is None
    collection(1).save(saved)
    assert listed(BM25(index).search(query)) == dense_ranking(collection(40), query, 1000)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_index_as_numpy_writes_it_opens(saved, save):
    save(saved, **stored_arrays(saved))
    counts = Index.load(saved).counts
    assert counts.data.flags.aligned and counts.indices.flags.aligned
    assert (counts != collection(40).counts).nnz == 0


def test_a_wrong_bit_anywhere_is_refused_or_harmless(index_of, tmp_path):
    index, path = index_of("cat dog dog", "dog"), tmp_path / "index"
    index.save(path)
    whole, refused = path.read_bytes(), 0
    sampled = list(enumerate(whole))[::3]
    for place, byte in sampled:
        path.write_bytes(whole[:place] + bytes([byte ^ 1 << place % 8]) + whole[place + 1 :])
        try:
            opened = Index.load(path)
        except InputError:
            refused += 1
        else:
            assert (opened.documents, opened.terms) == (index.documents, index.terms)
            assert opened.counts.toarray().tolist() == [[1, 2], [0, 1]]
    assert refused > len(sampled) / 2


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("documents", -1, 40),
        ("documents", 0, -1),
        ("documents", 1, 0),
        ("counts", 3, 0),
        ("counts", 3, 0.5),
        ("starts", 1, 10**9),
        ("starts", 2, -(2**31)),
        ("starts", -1, 10**9),
        ("starts", -1, 0),
    ],
)
def test_impossible_postings_are_refused_though_the_checksum_is_right(saved, name, place, value):
    arrays = stored_arrays(saved)
    arrays[name] = arrays[name].astype(np.result_type(arrays[name], value))
    arrays[name][place] = value
    with saved.open("wb") as stream:
        write_aligned(stream, arrays)
    with pytest.raises(InputError, match="not a whole index"):
        Index.load(saved)
