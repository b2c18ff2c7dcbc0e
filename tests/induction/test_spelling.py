"""Transliteration, on an alphabet whose usual romanisation is wrong for four letters of 13."""

from itertools import product

import numpy as np
import pytest

from gri.induction.endings import SMOOTHING, Endings
from gri.induction.relatives import Relatives
from gri.induction.transliteration.letter_alignment import align
from gri.induction.transliteration.letters import romanize, source_letters
from gri.induction.transliteration.spelling import Spellings
from gri.induction.transliteration.transliterator import Transliterator

CIPHER = dict(zip("გთმრსზბლაეიოუ", [*"ktmrs", "sh", *"plaeyou"], strict=True))
CONSONANTS, VOWELS = [*CIPHER][:8], [*CIPHER][8:]


def deciphered(word):
    return "".join(map(CIPHER.get, word))


@pytest.fixture(scope="module")
def words():
    shapes = ["".join(each) for each in product(*[CONSONANTS, VOWELS] * 3)]
    return np.random.default_rng(0).choice(shapes, 1500, replace=False).tolist()


@pytest.fixture(scope="module")
def spellings(words):
    return Spellings([deciphered(word) for word in words])


@pytest.fixture(scope="module")
def pairs(words):
    """500 loanwords, then 300 pairs that are not spelt alike."""
    return list(zip(words[:800], map(deciphered, words[:500] + words[800:1100]), strict=True))


@pytest.fixture(scope="module")
def learnt(pairs, spellings, words):
    return Transliterator.fit(pairs, spellings.language, words)


def test_loanwords_are_told_from_translations(pairs, spellings):
    sources, targets = zip(*pairs, strict=True)
    found = align([*map(source_letters, sources)], targets, spellings.language)
    assert sum(map(bool, found[:500])) > 490
    assert sum(map(bool, found[500:])) < 10
    assert found[0] == [*map(CIPHER.get, sources[0]), ""]


def test_unseen_words_are_spelt_as_the_seeds_taught(learnt, words, spellings):
    unseen = words[1300:]
    assert sum(romanize(word) == deciphered(word) for word in unseen) < 40
    readings = learnt.read(unseen)
    assert learnt.spell(readings) == [*map(deciphered, unseen)]
    assert spellings.search(readings, learnt.chunks, 1)[:, 0].tolist() == [*range(1300, 1500)]


def test_a_letter_that_no_seed_has_keeps_its_usual_sound(learnt, spellings):
    assert learnt.spell(learnt.read(["фд"])) == ["fd"]
    untaught = Transliterator.fit([], spellings.language, ["жук"])
    assert untaught.spell(untaught.read(["жук"])) == ["zhuk"]


def test_a_score_is_the_sum_over_every_alignment(learnt, words, spellings):
    readings, rows = learnt.read(words[1400:1401]), np.array([[1400, 3, 77]])
    column = {chunk: n for n, chunk in enumerate(learnt.chunks)}

    def chance(letters, spelling):
        if not len(letters):
            return float(not spelling)
        cuts = [n for n in range(min(3, len(spelling)) + 1) if spelling[:n] in column]
        return sum(
            float(letters[0, column[spelling[:n]]]) * chance(letters[1:], spelling[n:])
            for n in cuts
        )

    expected = [np.log(chance(readings.chances, spellings.romanized[row])) for row in rows[0]]
    scores = spellings.score(readings, learnt.chunks, rows)
    assert scores[0, :, 0] == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_relatives_share_a_stem_and_leave_out_the_word_itself():
    listed = ["wall", "walked", "cat", "walks", "walking"]
    places, kinship = Relatives(listed).find(["Walks"], 4)
    assert [listed[place] for place in places[0, :3]] == ["walked", "walking", "wall"]
    assert kinship[0] == pytest.approx([8 / 11, 8 / 12, 6 / 9, 0])


def test_an_ending_favours_the_endings_that_the_seeds_pair_it_with():
    endings = Endings([("kota", 0)] * 30 + [("psy", 1)] * 30, ["cat", "dogs", "owl", "owls"], 1)
    plural, singular = endings.agreement(["sowy", "sowa"], np.array([[0, 3], [0, 3]]))
    prior = (4 * 30 + 4) / (8 * 30 + 3 * 4)  # each pair counts for four endings, in three classes
    assert plural[1] == pytest.approx(np.log((30 + SMOOTHING * prior) / (30 + SMOOTHING) / prior))
    assert plural[0] < 0 < singular[0]
