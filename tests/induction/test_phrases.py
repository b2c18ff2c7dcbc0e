"""A made-up language pair: adjectives follow their nouns in the source, and not in the target."""

from copy import copy
from itertools import product

import numpy as np
import pytest

from gri.data.ngrams import NgramVectors
from gri.data.vocabulary import Vocabulary
from gri.evaluation.scores import compare_with_gold, summarize
from gri.induction.phrases.model import PhraseModel
from gri.induction.retrieval import CslsTranslator, Translator
from gri.induction.space import SharedSpace
from gri.lexicon.lexicon import Origin, Pair
from tests.induction.making import embedded, evidence_of, reranking

WORDS, DIM, LINES = 1200, 16, 8000
OF = 0  # a function word
SWAPPED = [(row, row + 1) for row in range(20, 60, 2)]
LINKED, CLOSED, HYPHENATED = (60, 61), (62, 63), (64, 65)
CLOSED_WORD, HYPHENATED_WORD = 600, 601

random = np.random.default_rng(0)
SOURCE, TARGET = (
    random.permutation(["".join(each) for each in product(letters, repeat=5)])[:WORDS].tolist()
    for letters in ("бкмаоі", "drsuet")
)
TARGET[CLOSED_WORD] = TARGET[CLOSED[0]] + TARGET[CLOSED[1]]
TARGET[HYPHENATED_WORD] = f"{TARGET[HYPHENATED[0]]}-{TARGET[HYPHENATED[1]]}"
MEANINGS = random.normal(size=(WORDS, DIM)).astype(np.float32)
for compound, parts in (CLOSED_WORD, CLOSED), (HYPHENATED_WORD, HYPHENATED):
    MEANINGS[compound] = MEANINGS[[*parts]].sum(axis=0)


def source(*rows):
    return " ".join(SOURCE[row] for row in rows)


def target(*rows):
    return " ".join(TARGET[row] for row in rows)


def trained(words, planted, seed):
    """Each line is of words like its topic. `planted` are (phrase, topic)."""
    random = np.random.default_rng(seed)
    directions = MEANINGS / np.linalg.norm(MEANINGS, axis=1, keepdims=True)
    like = np.argsort(-directions @ directions.T, axis=1)[:, 1:25]
    topics = [((row,), row) for row in random.integers(WORDS, size=LINES)] + planted * 20
    around = like[
        np.array([t for _, t in topics])[:, None], random.integers(24, size=(len(topics), 6))
    ]
    lines = [
        [*others[:3], *middle, *others[3:], -1]
        for (middle, _), others in zip(topics, around.tolist(), strict=True)
    ]
    filler = np.tile([OF, -1], 400_000)  # beside which every other word is rare
    noise = random.normal(size=MEANINGS.shape)
    return embedded(words, MEANINGS + noise / 3, np.concatenate([*lines, filler]))


@pytest.fixture(scope="module")
def evidence():
    ours = [(pair, row) for pair in SWAPPED for row in pair]
    theirs = [(pair[::-1], row) for pair in SWAPPED for row in pair]
    theirs += [((LINKED[0], OF, LINKED[1]), LINKED[0])]
    sides = trained(SOURCE, ours, 1), trained(TARGET, theirs, 2)
    pairs = tuple(zip(SOURCE, TARGET, strict=True))
    return evidence_of(*sides, (*pairs[:300], (source(70, 71), target(72, 73))), pairs[300:400])


@pytest.fixture(scope="module")
def translator(evidence):
    return reranking(rounds=0, shortlist=16).fit(evidence)


def best(translator, *phrases):
    return [ranked[0][0] for ranked in translator.rank(phrases, 1)]


def test_words_are_put_in_the_order_that_the_target_corpus_has(translator):
    ranked = translator.rank([source(*pair) for pair in SWAPPED], 3)
    phrases = [next(text for text, _ in found if " " in text) for found in ranked]
    assert phrases == [target(*pair[::-1]) for pair in SWAPPED]


def test_an_unattested_phrase_takes_the_usual_order_and_is_less_probable(translator):
    (unattested,), (attested,) = translator.rank([source(80, 91), source(*SWAPPED[0])], 1)
    assert unattested[0] == target(91, 80) and unattested[1] < attested[1] < 1


def test_a_function_word_may_be_added_or_dropped(translator):
    added, dropped = best(translator, source(*LINKED), source(20, OF, 21))
    assert (added, dropped) == (target(LINKED[0], OF, LINKED[1]), target(21, 20))


def test_two_words_may_become_a_compound(translator):
    found = best(translator, source(*CLOSED), source(*HYPHENATED))
    assert found == [TARGET[CLOSED_WORD], TARGET[HYPHENATED_WORD]]


def test_a_seed_phrase_is_certain_and_serves_inside_a_longer_one(translator):
    typed = source(70, 71).upper().replace(" ", " \u00a0")
    assert translator.rank([typed], 1) == [[(target(72, 73), 1.0)]]
    (found,) = translator.rank([source(70, 71, 90)], 3)
    assert next(text for text, _ in found if " " in text) == target(90, 72, 73)


def test_the_fixed_phrases_are_listed_with_their_counts(translator):
    counts = dict(translator.model.source.phrases.listed_terms())
    assert all(counts[source(*pair)] >= 40 for pair in SWAPPED)
    assert list(counts.values()) == sorted(counts.values(), reverse=True)


def test_a_stored_translator_answers_alike_whatever_is_asked_beside(translator, tmp_path):
    translator.save(tmp_path)
    asked = [source(*CLOSED), SOURCE[603], source(20, 21), "? !", source(*CLOSED)]
    for text, together in zip(asked, Translator.load(tmp_path).rank(asked, 5), strict=True):
        assert dict(translator.rank([text], 5)[0]) == pytest.approx(dict(together), abs=1e-4)


@pytest.mark.parametrize("typed", [f"{SOURCE[20]} 猫", source(*range(20, 40)), "? !"])
def test_what_cannot_be_translated_whole_gets_no_answer(translator, typed):
    assert translator.rank([typed], 3) == [[]]


def test_csls_never_spells_a_phrase_out_as_one_word(translator):
    grams = sorted({word[at : at + 3] for word in SOURCE for at in range(3)})
    ngrams, space = NgramVectors(grams, MEANINGS[: len(grams)]), translator.space
    csls = CslsTranslator(SharedSpace(space.source, space.target, None, space.projection, ngrams))
    phrase, word = csls.rank([source(20, 21), SOURCE[20] + SOURCE[21]], 1)
    assert not phrase and word


def knowing(translator, pairs):
    changed = copy(translator)
    changed.answer_first_from(translator.lexicon.overruled_by(pairs))
    return changed


def test_the_lexicons_phrases_adjust_the_weights(translator):
    taught = knowing(
        translator, [Pair(source(row, row + 1), "other") for row in range(100, 160, 2)]
    )
    taught.phrases = PhraseModel.fit(taught.parts)
    before, after = (each.rank([source(80, 91)], 1)[0][0][1] for each in (translator, taught))
    assert after < before


def test_a_rejected_translation_of_a_word_makes_no_phrase(translator):
    edited = knowing(translator, [Pair(source(20), target(20), Origin.REJECTED)])
    assert target(21, 20) in dict(translator.rank([source(20, 21)], 50)[0])
    assert target(21, 20) not in dict(edited.rank([source(20, 21)], 50)[0])


def test_phrases_of_known_words_are_scored():
    gold = {
        "нервова система": ["Nervous  System"],
        "морозиво": ["ice cream"],
        "нервова клітина": ["nervous system"],
    }
    ranked = [[("nervous system", 0.9)], [("ice", 0.5), ("ice cream", 0.2)], []]
    known = ["нервова", "система", "морозиво"], ["nervous", "system", "ice", "cream"]
    scores = summarize(compare_with_gold(gold, ranked, *map(Vocabulary, known)))
    assert [scores[name] for name in ("covered", "total", "p1", "mrr")] == [2, 3, 0.5, 0.75]
