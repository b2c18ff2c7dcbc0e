"""`translation=context`: names, related terms, and the collection's choice."""

from math import exp, log

import numpy as np
import pytest
from scipy.special import softmax

import gri
from gri.clir.search.bm25 import BM25
from gri.clir.search.context import together
from gri.clir.search.context.related import RelatedTerms
from gri.clir.search.context.weights import Clues, Weights
from gri.clir.search.options import RankingOptions
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.searcher import Searcher
from gri.core.errors import InputError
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
    assert found.words[0].confidence == dict(found.words[0].probabilities).get("barselona", 0)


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


def test_a_word_counts_as_far_as_it_is_rare(searched, seed, best_run):
    word, translation = seed
    rare = best_run.outcomes["dev"][0].word
    found = searched(f"{word} {rare}", best_run.translate(rare, 10)[-1][0], translation, "12")
    common, rarer = found.query.values()
    assert common < rarer < 1
    assert found.words[0].confidence == 1 > found.words[1].confidence


def test_a_term_gains_by_occurring_with_the_other_words(index_of):
    index = index_of("bank river", "bench park", "river boat", "park")
    bm25, (bank, bench, river) = BM25(index), map(index.terms.get, ("bank", "bench", "river"))
    ambiguous, clear = ((bank, 0.5), (bench, 0.5)), ((river, 1.0),)
    factors, _ = together.support([(ambiguous, 1.0), (clear, 1.0)], bm25, 0.4)
    says = softmax(bm25.scores({clear: 1.0})[:3] / together.SCORE_SCALE)
    assert factors == pytest.approx(1 + 0.4 * says[:2] * log(4))
    assert factors[0] > factors[1]
    assert together.support([(ambiguous, 1.0)], bm25, 0.4)[0].tolist() == [1, 1]


def test_the_evidence_for_a_term_is_the_sum_of_its_clues():
    nothing = Clues(*np.zeros((len(Clues._fields), 2)))
    clues = nothing._replace(
        guessed=np.array([0.25, 0]),
        unchanged=np.array([0, 1]),
        linked=np.array([0.36, 0]),
        linked_back=np.array([0.25, 0]),
        letters=np.array([10, 10]),
        document_share=np.array([0.1, 0.1]),
    )
    evidence = Weights(unchanged_bias=-1, unchanged_letters=2).evidence(clues)
    assert evidence == pytest.approx([0.5 + 0.6 * 0.5, exp(-1) * 2**2])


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
