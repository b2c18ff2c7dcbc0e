"""Transliteration, on an alphabet whose usual romanisation is wrong for four letters of 13."""

from itertools import product

import numpy as np
import pytest
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from gri.induction.transliteration import kernels, spelling
from gri.induction.transliteration.letter_alignment import align
from gri.induction.transliteration.letters import source_letters
from gri.induction.transliteration.settings import TransliterationSettings
from gri.induction.transliteration.training import fit_transliterator
from gri.language.spellings import Spellings, romanize

CIPHER = dict(zip("გთმრსზბლაეიოუ", [*"ktmrs", "sh", *"plaeyou"], strict=True))
SETTINGS, BEAM = TransliterationSettings(), kernels.Beam(64, 5e-4, 1e-5, 0.7, 100.0)
CONSONANTS, VOWELS = [*CIPHER][:8], [*CIPHER][8:]


def deciphered(word):
    return "".join(map(CIPHER.get, word))


@pytest.fixture(scope="module")
def words():
    shapes = ["".join(each) for each in product(*[CONSONANTS, VOWELS] * 3)]
    return np.random.default_rng(0).choice(shapes, 1500, replace=False).tolist()


@pytest.fixture(scope="module")
def spellings(words):
    return Spellings.of([deciphered(word) for word in words])


@pytest.fixture(scope="module")
def pairs(words):
    """500 loanwords, then 300 pairs that are not spelt alike."""
    return list(zip(words[:800], map(deciphered, words[:500] + words[800:1100]), strict=True))


@pytest.fixture(scope="module")
def learnt(pairs, spellings, words):
    return fit_transliterator(pairs, spellings.trigrams, words, SETTINGS, seed=0)


def test_loanwords_are_told_from_translations(pairs, spellings):
    sources, targets = zip(*pairs, strict=True)
    found = align([*map(source_letters, sources)], targets, spellings.trigrams, SETTINGS)
    assert sum(map(bool, found[:500])) > 490
    assert sum(map(bool, found[500:])) < 10
    assert found[0] == [*map(CIPHER.get, sources[0]), ""]


def test_unseen_words_are_spelt_as_the_seeds_taught(learnt, words, spellings):
    unseen = words[1300:]
    assert sum(romanize(word) == deciphered(word) for word in unseen) < 40
    readings = learnt.read(unseen)
    assert readings.likeliest() == [*map(deciphered, unseen)]
    assert spelling.search(spellings, readings, 1, BEAM)[:, 0].tolist() == [*range(1300, 1500)]


def test_a_letter_that_no_seed_has_keeps_its_usual_sound(learnt, spellings):
    assert learnt.read(["фд"]).likeliest() == ["fd"]
    untaught = fit_transliterator([], spellings.trigrams, ["жук"], SETTINGS, seed=0)
    assert untaught.read(["жук"]).likeliest() == ["zhuk"]


def test_a_score_is_the_sum_over_every_alignment(learnt, words, spellings):
    readings, rows = learnt.read(words[1400:1401]), np.array([[1400, 3, 77]])
    column = {chunk: n for n, chunk in enumerate(learnt.chunks)}

    def probability(letters, rest):
        if not len(letters):
            return float(not rest)
        cuts = [n for n in range(min(3, len(rest)) + 1) if rest[:n] in column]
        return sum(
            float(letters[0, column[rest[:n]]]) * probability(letters[1:], rest[n:]) for n in cuts
        )

    expected = [
        np.log(probability(readings.probabilities, deciphered(words[row]))) for row in rows[0]
    ]
    scores = spelling.score(spellings, readings, spellings.romanized[rows])
    assert scores[0, :, 0] == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_the_kernels_give_the_same_interpreted_as_compiled(learnt, words, spellings, monkeypatch):
    readings, found = learnt.read([*words[1400:1403], "ა" * 60]), []
    for interpreted in (10**9, 0):
        monkeypatch.setattr(spelling, "INTERPRETED_WORDS", interpreted)
        rows = spelling.search(spellings, readings, 5, BEAM)
        found.append((rows, spelling.score(spellings, readings, spellings.romanized[rows])))
    assert found[0][0].tolist() == found[1][0].tolist()
    assert found[0][1] == pytest.approx(found[1][1], abs=1e-5)


def test_the_trie_holds_each_spelling_under_its_first_word():
    trie = Spellings.of(["ab", "a", "\u200d", "áb", "b"])
    a, b = trie.children[0, :2]
    assert trie.word_at[[0, a, trie.children[a, 1], b]].tolist() == [-1, 1, 0, 4]
    assert np.count_nonzero(trie.children) == 3


@pytest.mark.parametrize("interpreted", [10**9, 0])
@pytest.mark.parametrize("ignored", ["", "a'"])
def test_similarities_are_rapidfuzzs(interpreted, ignored, monkeypatch):
    monkeypatch.setattr(spelling, "INTERPRETED_WORDS", interpreted)
    random, kept = np.random.default_rng(0), str.maketrans("", "", ignored)
    words, candidates = (
        ["".join(random.choice([*"abc'-"], size)) for size in sizes]
        for sizes in ([0, 1, 5, 9, 120], [0, 1, 2, 7, 8, 13, 40])
    )
    expected = cdist(
        words, candidates, scorer=Indel.normalized_similarity, processor=lambda s: s.translate(kept)
    )
    arrays = np.array(words, dtype="S"), np.array([candidates] * len(words), dtype="S")
    assert spelling.similarities(*arrays, ignored) == pytest.approx(expected, abs=1e-6)
