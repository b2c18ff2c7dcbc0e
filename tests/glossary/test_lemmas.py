import numpy as np
import pytest

from gri.core.errors import InputError
from gri.data.embeddings import Embeddings
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.glossary.headwords import Lemmas, all_headwords, chosen, with_lemmas
from gri.glossary.lemmas import read_lemmas

COUNTS = {"went": 50, "go": 40, "saw": 30, "sees": 20, "leaves": 9, "goin": 5, "leaf": 2}
WORDS = Vocabulary(COUNTS)
SOURCE = Embeddings(Vectors(WORDS, np.eye(7, dtype=np.float32)), np.array([*COUNTS.values()]))


@pytest.mark.parametrize(
    "text",
    [
        "went\tgo\ngoes\tgo\nsaw\tsee\nsees\tsee\n",
        "WENT;Go\r\n\r\ngoes;go\r\nSaw;see\r\nsees;see\r\n",
        "go\twent\tV;PST\ngo\tgoes\tV;PRS\nsee\tsaw\tV;PST\nsee\tsees\tV;PRS\n",
        "My table\nid,Lemma,tag,Word form\n1,go,v,went\n2,see,v,saw\n3,see,v,sees\n",
    ],
)
def test_a_table_is_read_either_way_round(text, tmp_path):
    (path := tmp_path / "lemmas.txt").write_text(text)
    assert read_lemmas(path, WORDS) == {0: ["go"], 1: ["go"], 2: ["see"], 3: ["see"]}


@pytest.mark.parametrize(
    ("text", "cause"), [("went\nsaw\n", "a form and its lemma"), ("вікна\tвікно\n", "none of")]
)
def test_a_table_that_says_nothing_is_refused(text, cause, tmp_path):
    (path := tmp_path / "lemmas.txt").write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_lemmas(path, WORDS)


def test_the_table_overrules_what_was_learnt_and_the_commoner_lemma_takes_a_shared_form():
    learnt = ["went", "go", "saw", "sees", "leaves", "went", "leaf"]
    table = {0: ["go"], 1: ["go"], 3: ["see"], 4: ["leave", "leaf"], 6: ["leaf"]}
    assert with_lemmas(Lemmas(learnt, np.ones(7)), table, SOURCE).forms == [
        "go",
        "go",
        "saw",
        "see",
        "leaf",
        "go",
        "leaf",
    ]


def test_no_translation_of_the_users_is_hidden_among_forms():
    cited = ["go", "go", "see", "see", "leaf", "go", "leaf"]
    seeds = [
        ("leaf", "hoja"),
        ("leaves", "sale"),
        ("go", "andar"),
        ("went", "andaba"),
        ("ox", "buey"),
    ]
    accepted = [("Saw", "sierra")]
    found = all_headwords(Lemmas(cited, np.ones(7)), SOURCE, seeds, accepted)
    assert [(each.word, each.count) for each in found] == [
        *(("went", 50), ("go", 45), ("Saw", 30), ("see", 20)),
        *(("leaves", 9), ("leaf", 2), ("ox", None)),
    ]
    assert [each.word for each in chosen(found, 9, 0, seeds=False)] == ["Saw", "see"]
    assert [each.word for each in chosen(found, 1, 0, seeds=True)] == ["went", "Saw"]


def test_fixed_phrases_stand_among_the_words_by_their_counts():
    phrases = [("go on", 45), ("leaf through", 35), ("see to", 25), ("see off", 21)]
    found = all_headwords(
        Lemmas(WORDS.words, np.ones(7)), SOURCE, [("Go on", "seguir")], (), (), phrases
    )
    listed = [each.word for each in chosen(found, words=3, phrases=2, seeds=False)]
    assert listed == ["went", "go", "leaf through", "saw", "see to"]


def test_what_looks_like_a_stray_form_gives_way_to_rarer_lemmas():
    lemmas = Lemmas(WORDS.words, np.array([0.1, 1, 1, 1, 1, 1, 1]))
    found = all_headwords(lemmas, SOURCE, [], [])
    assert [each.word for each in chosen(found, 3, 0, seeds=False)] == ["go", "saw", "sees"]
