import pytest

from gri.lexicon.lexicon import Lexicon, Origin, Pair
from gri.text.normalizer import Normalizer

GIVEN = Pair("kedi", "puss", file="mine.txt"), Pair("kedi", "Cat"), Pair("ılık", "warm")
GUESSES = [("kitten", 0.6), ("cat", 0.3), ("dog", 0.1)]


@pytest.fixture
def lexicon():
    return Lexicon(GIVEN, Normalizer("tr"), Normalizer("en"))


def test_given_translations_come_first_as_typed_and_in_the_order_of_the_guesses(lexicon):
    expected = [("Cat", 1), ("puss", 1), ("kitten", 0.6), ("dog", 0.1)]
    assert lexicon.applied("KEDİ", GUESSES) == expected
    assert lexicon.applied("köpek", GUESSES) == GUESSES


def test_a_verdict_overrules_the_dictionary_and_a_later_one_an_earlier(lexicon):
    first = [Pair("kedi", "cat", Origin.REJECTED), Pair("kedi", "tom", Origin.ACCEPTED)]
    judged = lexicon.overruled_by([*first, Pair("kedi", "dog", Origin.REJECTED)])
    assert judged.applied("kedi", GUESSES) == [("tom", 1), ("puss", 1), ("kitten", 0.6)]
    again = judged.overruled_by([Pair("Kedi", "CAT", Origin.ACCEPTED)])
    assert again.translations("kedi") == ["CAT", "tom", "puss"]
    assert judged.overruled_by(first).says_the_same_as(judged)
    assert not again.says_the_same_as(judged)


def test_a_guess_of_1_is_still_a_guess(lexicon):
    assert lexicon.applied("ılık", [("hot", 1.4)]) == [("warm", 1.4), ("hot", 1.4)]
    assert lexicon.origin("Ilık", "warm") is Origin.GIVEN and lexicon.origin("ılık", "hot") is None


def test_it_is_stored_with_its_origins_and_rules_and_read_either_way(lexicon, tmp_path):
    lexicon.save(tmp_path)
    opened = Lexicon.open(tmp_path)
    assert opened.pairs == GIVEN and opened.source == Normalizer("tr")
    assert opened.reversed().translations("WARM") == ["ılık"]
