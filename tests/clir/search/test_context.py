"""`translation=context`: names, related terms, sureness, and the collection's choice."""

from math import exp, log

import numpy as np
import pytest
from scipy.special import softmax

import gri
from gri.clir.search.bm25 import BM25
from gri.clir.search.context import together, weights
from gri.clir.search.context.names import base_forms
from gri.clir.search.context.related import RelatedTerms
from gri.clir.search.options import RankingOptions
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.searcher import Searcher
from gri.core.errors import InputError
from gri.language.alternations import Alternations
from gri.lexicon.lexicon import Origin, Pair


@pytest.fixture
def searched(best_run, index_of):
    def searched(query, *texts, translation="context", rejected=()):
        translator = RunQueryTranslator(best_run.path)
        verdicts = [Pair(*pair, Origin.REJECTED) for pair in rejected]
        translator.lexicon = translator.lexicon.overruled_by(verdicts)
        searcher = Searcher(index_of(*texts), RankingOptions(translation=translation))
        return searcher.search(query, translator)

    return searched


@pytest.fixture(scope="module")
def seed(best_run):
    return best_run.lexicon.given[0]


def test_a_name_is_found_among_the_collections_words(searched):
    texts = "port of Marseille", "port of Barselona", "port of Rotterdam"
    assert not len(searched("Баркелона", *texts, translation="weighted").hits.documents)
    found = searched("Баркелона", *texts)
    assert found.hits.documents[0] == 1
    assert found.words[0].best == "barselona"


def test_rejecting_one_form_of_a_right_translation_does_not_bar_its_term(searched, seed):
    word, translation = seed
    texts = "other words", f"a {translation}"
    found = searched(word, *texts, rejected=[(word, translation + "s"), (word, f"a {translation}")])
    assert found.hits.documents[0] == 1


def test_an_editors_rejection_holds_for_a_name(searched):
    found = searched("Барселона", "Barselona", "port", rejected=[("Барселона", "Barselona")])
    assert 0 not in found.hits.documents


def test_a_number_stands_only_for_itself(searched):
    assert searched("1976", "1966", "1976", "976").hits.documents.tolist() == [1]


@pytest.mark.parametrize("query", ["", "?!", "猫", "-", "я" * 300])
def test_a_query_that_nothing_answers_finds_nothing(searched, query):
    assert not len(searched(query, "12", "34").hits.documents)


def test_a_word_counts_as_far_as_it_is_sure_and_rare(searched, seed, best_run):
    word, translation = seed
    rare = best_run.outcomes["dev"][0].word
    found = searched(f"{word} {rare}", best_run.translate(rare, 10)[-1][0], translation, "12")
    sure, doubtful = (max(share for _, share in concept) for concept in found.query)
    assert 1 > sure > doubtful > 0
    common, rarer = found.query.values()
    assert common < rarer < 1
    assert found.words[0].confidence == 1 > found.words[1].confidence


def test_a_term_gains_by_occurring_with_the_other_words(index_of):
    index = index_of("bank river", "bench park", "river boat", "park")
    bm25, (bank, bench, river) = BM25(index), map(index.terms.get, ("bank", "bench", "river"))
    ambiguous, clear = ((bank, 0.5), (bench, 0.5)), ((river, 1.0),)
    factors, _ = together.support([(ambiguous, 1.0), (clear, 1.0)], bm25)
    says = softmax(bm25.scores({clear: 1.0})[:3] / together.SCORE_SCALE)
    assert factors == pytest.approx(1 + together.GAIN * says[:2] * log(4))
    assert factors[0] > factors[1]
    assert together.support([(ambiguous, 1.0)], bm25)[0].tolist() == [1, 1]


def test_a_long_capitalised_word_that_the_run_doubts_is_kept():
    name, common = weights.Traits(5, capitals=1, confidence=0.2), weights.Traits(2, 0, 0.9)
    assert weights.of_unchanged(name) == pytest.approx(exp(-0.5 + 1.8 - 3.9 * 0.2))
    assert weights.of_unchanged(name) > 0.2**weights.FLATTENING > 100 * weights.of_unchanged(common)


def test_base_forms_are_the_shorter_alternants():
    strengths = np.array([[0, 0.5, 0.2], [0.5, 0, 0.9], [0.2, 0.9, 0]])
    alternations = Alternations(["", "", ""], ["", "a", "ami"], strengths)
    assert base_forms("sovami", alternations) == ["sova", "sov"]
    assert base_forms("sova", alternations) == ["sov"]
    assert base_forms("ami", alternations) == []


def test_related_terms_are_the_nearest_by_csls(monkeypatch):
    monkeypatch.setattr("gri.clir.search.context.related.NEIGHBORS", 1)
    related = RelatedTerms(np.array([7, 8]), np.array([[1, 0], [0.8, 0.6]]), np.array([0.9, 0.1]))
    assert list(related.find(np.array([[1.0, 0], [0, 0]]))) == [[(8, 0.8, 0.1)], []]


def test_search_uses_context_wherever_it_can(best_run, runs, write, ranked):
    keys = {"docs": write("d", "a\tBarselona\nb\tport"), "topics": write("t", "1\tБаркелона")}
    assert ranked(**keys, lexicon=best_run.path)["1"][0] == "a"
    assert ranked(**keys, lexicon=runs / "best")["1"][0] == "a"
    for lexicon in runs / "gri", best_run.path / "lexicon.tsv":
        assert ranked(**keys, lexicon=lexicon) == {}
        with pytest.raises(InputError, match="needs the folder of a `best` run"):
            ranked(**keys, lexicon=lexicon, translation="context")


def test_a_phrase_of_the_seeds_is_translated_whole(best_run, index_of):
    translator = RunQueryTranslator(best_run.path)
    translator.lexicon = translator.lexicon.overruled_by([Pair("головне місто", "capital")])
    searcher = Searcher(index_of("port", "the capital"), RankingOptions(translation="context"))
    found = searcher.search("Яке Головне  місто?", translator)
    assert (found.words[-1].source, found.words[-1].best) == ("головне місто", "capital")
    assert found.hits.documents[0] == 1


def test_a_corrected_word_finds_all_forms_of_its_correction(best_run, write, index_of, no_report):
    word = best_run.outcomes["test"][0].word
    guesses = best_run.translate(word)[1][0]
    sheet = write("sheet.tsv", f"headword\ttranslation\tcorrection\n{word}\tcamels\tcamel\n")
    run = gri.map_vectors(f"run={best_run.path}", f"corrections={sheet}", f"out={sheet}.run")
    searcher = Searcher(index_of("a camel at the well", "two camels", guesses))
    assert searcher.search(word, RunQueryTranslator(run.path)).hits.documents[:2].tolist() == [1, 0]
