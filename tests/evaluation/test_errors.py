import math

import pytest
import torch

from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.evaluation import english, errors
from gri.evaluation.scores import Outcome
from gri.induction.space import SharedSpace

SOURCE = ["вікно", "дім", "банк", "кіт", "бігти", "система", "зелений", "ніде"]


def space_of(named, filler):
    """Target word n lies n steps along an arc, so it is word 0's n-th nearest."""
    words = [named.get(n, f"{filler}{n}") for n in range(80)]
    angles = torch.arange(80) * 0.02
    target = Vectors(Vocabulary(words), torch.stack([angles.cos(), angles.sin()], dim=1))
    return SharedSpace.of_mapped(Vectors(Vocabulary(SOURCE), torch.ones(len(SOURCE), 2)), target)


NAMED = {0: "window", 5: "door", 6: "wall", 50: "garden", 51: "cloud", 70: "windows", 79: "run"}
SPACE = space_of(NAMED, "")


def outcome(word, gold, guess, covered=True):
    return Outcome(word, gold, [(guess, 0.5)], covered, 1 if guess in gold else None)


@pytest.mark.parametrize(
    ("guess", "verdict", "near", "type_a", "type_b"),
    [
        ("window", "right", True, False, False),
        ("door", "neighbour", False, True, True),
        ("wall", "related", False, True, False),
        ("garden", "related", False, True, False),
        ("cloud", "unrelated", False, False, False),
        ("windows", "other form", True, True, False),
        ("unlisted", "unrelated", False, False, False),
    ],
)
def test_a_guess_is_labelled_by_its_place_among_the_gold_words_neighbours(
    guess, verdict, near, type_a, type_b
):
    row = errors.analyze([outcome("вікно", ["window"], guess)], SPACE).iloc[0]
    assert row[["verdict", "near", "type_a", "type_b"]].tolist() == [verdict, near, type_a, type_b]


def test_any_gold_word_counts():
    table = errors.analyze([outcome("вікно", ["window", "absent", "garden"], "cloud")], SPACE)
    assert table["verdict"].tolist() == ["neighbour"]


def test_shares_are_of_covered_words_and_of_errors():
    guesses = "window", "windows", "door", "cloud"
    outcomes = [outcome(w, ["window"], guess) for w, guess in zip(SOURCE, guesses, strict=False)]
    table = errors.analyze([*outcomes, outcome("немає", ["window"], "door", False)], SPACE)
    shares = {"p1": 1 / 4, "near": 2 / 4, "type_a": 2 / 3, "type_b": 1 / 3}
    assert errors.summarize_errors(table) == pytest.approx(shares)


def test_with_no_error_the_types_have_no_share():
    table = errors.analyze([outcome("вікно", ["window"], "window")], SPACE)
    assert math.isnan(errors.summarize_errors(table)["type_a"])


def test_facets_split_the_words():
    outcomes = [outcome(word, ["window"], "window") for word in SOURCE[:3]]
    outcomes += [outcome(word, ["eat"], "cloud") for word in SOURCE[3:]]
    table = errors.analyze(outcomes[::-1], SPACE)
    by_frequency = errors.breakdown(table, "frequency")
    assert by_frequency["words"].tolist() == [2, 2, 2, 2]
    assert by_frequency["p1"].tolist() == [1, 0.5, 0, 0]
    assert errors.breakdown(table, "part_of_speech")["p1"].to_dict() == {"noun": 1, "verb": 0}


def test_changes_compare_the_words_that_both_runs_cover():
    def analysis(*guesses):
        pairs = zip(SOURCE, guesses, strict=False)
        return errors.analyze([outcome(word, ["window"], guess) for word, guess in pairs], SPACE)

    before = analysis("door", "window", "window", "door", "window")
    table = errors.changes(before, analysis("window", "wall", "window", "wall"))
    assert table["change"].tolist() == ["fixed", "broken", "still right", "still wrong"]
    assert table["before"].tolist() == ["door", "window", "window", "door"]


def test_another_target_language_has_no_parts_of_speech_and_forms_by_stem():
    space = space_of({0: "fenster", 70: "fenstern"}, "wortqz")
    table = errors.analyze([outcome("вікно", ["fenster"], "fenstern")], space)
    assert "part_of_speech" not in table
    assert table["verdict"].tolist() == ["other form"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("mice", "mouse", True),
        ("went", "goes", True),
        ("bigger", "big", True),
        ("Ukraine's", "ukraine", True),
        ("hryvnias", "hryvnia", True),
        ("universe", "university", False),
        ("news", "new", False),
        ("", "window", False),
    ],
)
def test_forms_of_one_english_word(one, other, same):
    assert errors.same_lemma(one, other) == errors.same_lemma(other, one) == same


def test_parts_of_speech():
    words = "windows", "went", "green", "quickly", "london", "the", "qzx"
    parts = ["noun", "verb", "adjective", "adverb", "other", "other", "other"]
    corpus = Vocabulary(["the", "went", "going", "go", "green", "window", "windows"])
    assert [english.part_of_speech(word, corpus) for word in words] == parts


@pytest.mark.parametrize(
    ("word", "gold", "kind"),
    [
        ("банк", ["shore", "Bank"], "same"),
        ("система", ["system"], "similar"),
        ("கமலா", ["kamala"], "similar"),
        ("кіт", ["cat"], "different"),
    ],
)
def test_spelling(word, gold, kind):
    assert errors.spelling(word, gold) == kind
