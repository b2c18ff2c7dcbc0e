"""Morphology and the search by meaning, on a made-up language whose affixes are prefixes."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from gri.data.dictionary import Dictionary
from gri.data.embeddings import Embeddings, Usage
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.graph.usage import company
from gri.induction.meaning.company import profiles
from gri.induction.meaning.language import Families, Language
from gri.induction.meaning.morphology import Morphology
from gri.induction.meaning.postings import Postings
from gri.induction.meaning.settings import MeaningSettings, MorphologySettings
from gri.induction.reranking import Reranking, split_seeds
from gri.induction.retrieval import Evidence, Translator
from gri.mapping.orthogonal import procrustes

PREFIXES, STEMS, SEEDS = ("wana", "ali", "ku"), 200, 150
SETTINGS = MeaningSettings()


def made_up(letters, random):
    return random.permutation(["".join(s) for s in product(letters, repeat=5)])[:STEMS].tolist()


def embedded(words, vectors, lines):
    ids = np.array([each for line in lines for each in (*line, -1)], dtype=np.int32)
    counts = np.bincount(ids[ids >= 0], minlength=len(words))
    usage = Usage(*company(ids, counts), np.zeros(len(words), dtype=np.float32))
    return Embeddings(Vectors(Vocabulary(words), vectors.astype(np.float32)), counts, usage=usage)


@pytest.fixture(scope="module")
def bantu():
    """The corpus has each stem only behind prefixes. The seeds are bare stems, as in Wiktionary.

    The two texts are different, but the same meanings keep company in both.
    """
    random = np.random.default_rng(0)
    stems, targets = made_up("bcdfghj", random), made_up("pqrstvx", random)
    meanings, friends = random.normal(size=(STEMS, 32)), random.integers(STEMS, size=(STEMS, 4))

    def text():
        firsts = random.integers(STEMS, size=20_000)
        return np.c_[firsts, friends[firsts, random.integers(4, size=len(firsts))]]

    forms = [prefix + stem for stem in stems for prefix in PREFIXES]
    vectors = meanings.repeat(3, axis=0) + 0.6 * random.normal(size=(len(forms), 32))
    source = embedded(forms, vectors, 3 * text() + random.integers(3, size=(20_000, 2)))
    target = embedded(targets, meanings + 0.5 * random.normal(size=meanings.shape), text())
    return stems, targets, source, target


def test_the_forms_of_a_word_are_found_whichever_end_its_affixes_are_at(bantu):
    stems, _, source, _ = bantu
    for turn in (str, lambda word: word[::-1]):
        words = Vocabulary(map(turn, source.vocabulary))
        language = Language.of(
            replace(source, vectors=Vectors(words, source.vectors.array)), SETTINGS
        )
        found = language.families(words.words[:30], np.arange(30), SETTINGS)
        for row, (rows, weights) in enumerate(zip(found.rows, found.weights, strict=True)):
            assert rows[0] == row
            assert {words[r] for r in rows[weights > 0]} == {
                turn(p + stems[row // 3]) for p in PREFIXES
            }


def test_a_word_that_is_spelt_like_a_form_but_used_otherwise_is_none(bantu):
    source = bantu[2]
    vectors = source.vectors.array.copy()
    vectors[1] *= -1
    language = Language.of(replace(source, vectors=Vectors(source.vocabulary, vectors)), SETTINGS)
    found = language.families(source.vocabulary.words[:1], np.array([0]), SETTINGS)
    assert found.rows[found.weights > 0].tolist() == [0, 2]


def test_an_alternation_is_as_strong_as_it_is_common():
    stems = [f"{a}{b}x" for a, b in product("bcdfghjklm", repeat=2)]
    pairs = [(s, s + "s") for s in stems] + [(s, "un" + s) for s in stems[:6]] + [("bbx", "bbxo")]
    morphology, listed = Morphology.learn(pairs, MorphologySettings()), ["cato", "uncat", "cats"]
    _, places, strengths = morphology.alternants(["cat"], morphology.stems(listed))
    found = {listed[place]: strength for place, strength in zip(places, strengths, strict=True)}
    assert found == pytest.approx({"cats": 100 / 102, "uncat": 6 / 8}, abs=1e-3)


def test_a_language_without_affixes_has_words_without_forms():
    morphology = Morphology.learn([("猫", "犬")], MorphologySettings())
    assert not len(morphology.alternants(["猫", ""], morphology.stems(["猫", "犬"]))[0])


def test_a_profile_is_the_shrunken_positive_mutual_information():
    starts, closeness = np.array([0, 3, 3, 3]), np.array([5, 15, 5], dtype=np.uint16)
    usage = Usage(starts, np.arange(3, dtype=np.uint16), closeness, np.zeros(3))
    language = Language(None, None, None, np.array([15.0, 80, 624]), None, usage)
    families = Families(np.array([[0]]), np.array([[1.0]]))
    found = profiles(language, families, csr_array(np.eye(3)), 3, SETTINGS).toarray()[0]
    expected = np.array([np.log(0.2 / (8 / 160)) * 5 / 10, np.log(0.6 / (27 / 160)) * 15 / 20, 0])
    assert found == pytest.approx(expected / np.linalg.norm(expected), abs=1e-6)
    assert profiles(language, families, csr_array(np.eye(3)), 1, SETTINGS).toarray().tolist() == [
        [0, 1, 0]
    ]


@pytest.mark.parametrize("words", [3, 40])
def test_postings_give_the_dense_product_with_and_without_numba(words):
    targets, queries = (
        random_array((n, 50), density=0.2, rng=n, format="csr") for n in (70, words)
    )
    scores = np.ones((words, 70), dtype=np.float32)
    Postings.of(targets, 70).add_products(queries, scores)
    assert scores == pytest.approx(1 + (queries @ targets.T).toarray(), abs=1e-4)


def fitted(bantu, source, **keys):
    stems, targets, _, target = bantu
    pairs = tuple(("ku" + stem, to) for stem, to in zip(stems, targets, strict=True))
    seeds = Dictionary(pairs[:100]), Dictionary(pairs[100:SEEDS])
    evidence = Evidence(source.vectors, target.vectors, procrustes, *seeds, None, (source, target))
    return Reranking(rounds=0, **keys).fit(evidence)


def share_right(translator, words, answers):
    firsts = [found[0][0] for found in translator.rank(words, 1)]
    return np.mean(np.array(firsts) == answers)


def test_company_translates_where_vectors_say_nothing(bantu):
    stems, targets, source, _ = bantu
    noise = np.random.default_rng(1).normal(size=(STEMS, 32)).astype(np.float32).repeat(3, axis=0)
    source = replace(source, vectors=Vectors(source.vocabulary, noise))
    test = ["ali" + stem for stem in stems[SEEDS:]], targets[SEEDS:]
    assert share_right(fitted(bantu, source), *test) > 0.9
    assert share_right(fitted(bantu, replace(source, usage=None)), *test) < 0.2


def test_a_stored_search_answers_as_the_fitted_one(bantu, tmp_path):
    translator, words = fitted(bantu, bantu[2]), ["wana" + stem for stem in bantu[0][-5:]]
    translator.save(tmp_path)
    assert Translator.load(tmp_path).rank(words, 3) == translator.rank(words, 3)
    assert [found[0][0] for found in translator.rank(words, 1)] == bantu[1][-5:]


def test_an_alphabetical_dictionary_is_withheld_from_evenly():
    words = sorted(made_up("abcdefgh", np.random.default_rng(0)))
    for listed, (least, most) in (words, (0.4, 0.6)), (words[::-1], (0.6, 0.8)):
        withheld = split_seeds(Dictionary(tuple((w, w) for w in listed)), 1000, 0.4)[1]
        assert least < np.mean([listed.index(w) for w, _ in withheld.pairs]) / STEMS < most
