from collections import Counter

import numpy as np
import pytest

from gri.language import collocations
from gri.language.collocations import find_collocations

WORDS = 300
NAMES = [f"w{row}" for row in range(WORDS)]
PAIR, TRIPLE = (297, 296), (299, 295, 298)  # the only places where these words occur


@pytest.fixture(scope="module")
def lines():
    random = np.random.default_rng(0)
    shares = 1 / np.arange(1, 291)
    lines = random.choice(290, size=(4000, 6), p=shares / shares.sum()).tolist()
    for line in lines[:20]:
        line[2:2] = PAIR
    for line in lines[20:30]:
        line += TRIPLE
    return lines


def found_in(lines, names=NAMES):
    ids = np.array([word for line in lines for word in [*line, -1]], dtype=np.int32)
    return find_collocations(ids, np.bincount(ids[ids >= 0], minlength=WORDS), names)


def spelt(found, nodes):
    return [tuple(row[row >= 0].tolist()) for row in found.sequences.rows(nodes)]


def counted(lines, length):
    return Counter(
        tuple(line[at : at + length]) for line in lines for at in range(len(line) - length + 1)
    )


def stored_counts(found):
    nodes = np.arange(WORDS, len(found.sequences.counts))
    return dict(zip(spelt(found, nodes), found.sequences.counts[nodes].tolist(), strict=True))


def test_the_trie_has_each_sequence_that_recurs_within_a_line(lines):
    found, everything = found_in(lines), counted(lines, 2) + counted(lines, 3) + counted(lines, 4)
    assert stored_counts(found) == {words: n for words, n in everything.items() if n > 1}
    nodes = found.sequences.find(np.array([PAIR, PAIR[::-1], (-1, 0), (0, -1)]))
    assert spelt(found, nodes[:1]) == [PAIR] and nodes[1:].tolist() == [-1, -1, -1]


def test_a_full_trie_keeps_the_commonest(lines, monkeypatch):
    monkeypatch.setattr(collocations, "MOST_SEQUENCES", 50)
    pairs = counted(lines, 2)
    left_out = pairs.most_common(51)[-1][1]
    stored = {words: n for words, n in stored_counts(found_in(lines)).items() if len(words) == 2}
    assert stored == {words: n for words, n in pairs.items() if n > left_out}


def test_fixed_phrases_are_those_planted_and_not_their_fragments(lines):
    found, tokens = found_in(lines), sum(map(len, lines))
    cohesion = dict(zip(spelt(found, found.fixed), found.cohesion.tolist(), strict=True))
    assert cohesion[PAIR] == pytest.approx(np.log(20 * tokens / (20 * 20)))
    assert cohesion[TRIPLE] == pytest.approx(np.log(10 * tokens / (10 * 10)))
    assert not {TRIPLE[:2], TRIPLE[1:], (0, 1), (1, 0)} & set(cohesion)


def test_a_phrase_stays_whole_beside_its_usual_function_word(lines):
    found = found_in([[0, *PAIR] if PAIR[0] in line else line for line in lines])
    assert PAIR in spelt(found, found.fixed)


@pytest.mark.parametrize("words", [("1918", "flu"), ("de-jure", "jure")])
def test_numbers_and_the_listed_parts_of_a_compound_make_no_phrase(lines, words):
    names = dict(enumerate(NAMES)) | dict(zip(PAIR, words, strict=True))
    found = found_in(lines, list(names.values()))
    assert {PAIR, TRIPLE} & set(spelt(found, found.fixed)) == {TRIPLE}


def test_a_corpus_in_which_nothing_recurs_has_no_phrases():
    found = found_in([[0, 1], [2], [3, 0]])
    assert len(found.fixed) == 0 and found.sequences.find(np.array([[0, 1]])).tolist() == [-1]
