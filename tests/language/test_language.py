"""A language's forms and context profiles."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array, random_array

from gri.data.embeddings import Embeddings
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.graph.attention import Edges
from gri.language.alternations import Alternations
from gri.language.language import Language
from gri.language.profiles import ProfileIndex, classes_met, ppmi
from tests.induction.making import embedded
from tests.language.bantu import PREFIXES, bantu, made_up


@pytest.fixture(scope="module")
def language():
    return Language.learn(bantu().source)


def forms_of(language, word):
    rows = language.vocabulary.rows([word])
    forms = language.forms(language.lexemes_of([word], rows), rows)
    return {language.vocabulary[row] for row in forms.indices[forms.data > 0]}


@pytest.mark.parametrize("turn", [str, lambda word: word[::-1]])
def test_the_forms_of_a_word_are_found_whichever_end_its_affixes_are_at(turn):
    stems, _, source, _ = bantu()
    words = Vocabulary(map(turn, source.vocabulary))
    language = Language.learn(replace(source, vectors=Vectors(words, source.vectors.array)))
    for row in range(30):
        assert forms_of(language, words[row]) == {turn(p + stems[row // 3]) for p in PREFIXES}


def test_a_word_that_is_spelt_like_a_form_but_used_otherwise_is_none():
    source = bantu().source
    vectors, words = source.vectors.array.copy(), source.vocabulary
    vectors[1] *= -1
    language = Language.learn(replace(source, vectors=Vectors(words, vectors)))
    assert forms_of(language, words[0]) == {words[0], words[2]}


def test_a_form_that_the_corpus_lacks_has_the_lexeme_of_the_others():
    stems, _, source, _ = bantu()
    words = Vocabulary(["other", *source.vocabulary.words[1:]])
    language = Language.learn(replace(source, vectors=Vectors(words, source.vectors.array)))
    assert forms_of(language, "wana" + stems[0]) == {"ali" + stems[0], "ku" + stems[0]}
    assert forms_of(language, "zzz") == set()


def test_each_forms_probabilities_sum_to_one(language):
    assert language.morphology.lexemes.sum(axis=1) == pytest.approx(1, abs=0.05)


def test_a_bare_stem_is_the_lemma_of_its_rarer_suffixed_forms():
    random = np.random.default_rng(0)
    stems = made_up("bcdfghj", random)
    words = [stem + suffix for suffix in ("", "s", "ed") for stem in stems]
    vectors = np.tile(random.normal(size=(200, 32)), (3, 1)) + random.normal(size=(600, 32)) / 2
    trained = Embeddings(
        Vectors(Vocabulary(words), vectors.astype(np.float32)), np.repeat([90, 30, 20], 200)
    )
    assert Language.learn(trained).morphology.lemmas.tolist() == [*range(200)] * 3


def test_the_graph_joins_the_same_forms(language):
    edges, words = (
        Edges.of(language, torch.tensor(language.vectors).float(), 4),
        language.vocabulary,
    )
    joined = {words[other] for other in edges.ends[4][edges.forms[4] > 0].tolist()} - {words[4]}
    assert joined | {words[4]} == forms_of(language, words[4]) and len(joined) == 2


def test_a_stored_language_is_shared_and_not_copied(language, tmp_path):
    language.save(tmp_path / "once")
    Language.open(tmp_path / "once").save(tmp_path / "twice")
    assert (tmp_path / "once/vectors.npy").samefile(tmp_path / "twice/vectors.npy")
    word = language.vocabulary[7]
    assert forms_of(Language.open(tmp_path / "twice"), word) == forms_of(language, word)


def test_an_alternation_is_as_strong_as_it_is_common():
    stems = [f"{a}{b}x" for a, b in product("bcdfghjklm", repeat=2)]
    pairs = [(s, s + "s") for s in stems] + [(s, "un" + s) for s in stems[:6]] + [("bbx", "bbxo")]
    learnt, listed = Alternations.learn(pairs), ["cato", "uncat", "cats"]
    found = learnt.alternants(learnt.stems(["cat"]), learnt.stems(listed))
    strengths = {listed[at]: each for at, each in zip(found.others, found.strengths, strict=True)}
    assert strengths == pytest.approx({"cats": 100 / 102, "uncat": 6 / 8}, abs=1e-3)


def test_a_language_without_affixes_has_words_without_forms():
    language = Language.learn(Embeddings(Vectors(Vocabulary("猫犬"), np.eye(2, dtype=np.float32))))
    assert [forms_of(language, word) for word in ("猫", "鳥", "")] == [{"猫"}, set(), set()]


def test_a_profile_is_the_shrunken_positive_mutual_information():
    met, frequencies = csr_array([[5.0, 15, 5]]), np.array([15.0, 80, 624])
    expected = np.array([np.log(0.2 / (8 / 160)) * 5 / 10, np.log(0.6 / (27 / 160)) * 15 / 20, 0])
    found = ppmi(met, frequencies, 3).toarray()[0]
    assert found == pytest.approx(expected / np.linalg.norm(expected), abs=1e-6)
    assert ppmi(met, frequencies, 1).toarray()[0] == pytest.approx([0, 1, 0])


@pytest.mark.parametrize("words", [3, 40])
def test_the_index_gives_the_dense_product_with_and_without_numba(words):
    targets, queries = (
        random_array((n, 50), density=0.2, rng=n, format="csr") for n in (70, words)
    )
    scores = np.ones((words, 70), dtype=np.float32)
    ProfileIndex.of(targets).add_products(queries, scores)
    assert scores == pytest.approx(1 + (queries @ targets.T).toarray(), abs=1e-4)


def test_frames_are_the_roots_of_the_shares_of_common_neighbors(monkeypatch):
    monkeypatch.setattr("gri.language.language.FRAME_WORDS", 2)
    the, of, cat, ran = range(4)
    ids = [the, cat, of, -1] * 4 + [the, cat, ran, -1] * 8
    side = embedded(["the", "of", "cat", "ran"], np.eye(4), ids)
    frames = Language.learn(side).frames.toarray()
    np.testing.assert_allclose(frames[cat], np.sqrt([12 / 16, 0, 0, 4 / 16]))
    assert not frames[ran].any()


@pytest.mark.parametrize("words", [3, 40])
def test_classes_are_met_as_the_dense_product_says_with_and_without_numba(words):
    cooccurrence = bantu().source.cooccurrence
    size = len(cooccurrence.capitals)
    forms, classes = (
        random_array(shape, density=0.05, rng=1, format="csr")
        for shape in ((words, size), (size, 9))
    )
    expected = (
        forms.toarray() @ cooccurrence.of_words(np.arange(size)).toarray() @ classes.toarray()
    )
    assert classes_met(forms, cooccurrence, classes).toarray() == pytest.approx(expected, rel=1e-4)
