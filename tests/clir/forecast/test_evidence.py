import json
from collections import Counter

import numpy as np
import pytest
import torch

from gri.clir.forecast.back_translation import back_translator
from gri.clir.forecast.predictors import predictors
from gri.clir.forecast.relevance import cluster_precision, lead, reciprocal_rank
from gri.clir.forecast.sampling import agreement, sampled_queries
from gri.clir.search.bm25 import BM25, Hits, plain
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.searcher import Searcher
from gri.clir.search.translation import QueryTranslator, Word
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.induction.retrieval import CslsTranslator
from gri.induction.space import SharedSpace


def hits(documents, scores=None):
    return Hits(np.array(documents), np.ones(len(documents)) if scores is None else scores)


def test_the_guesses_at_one_relevant_document_are_their_formulas():
    evidence, delivered = hits([10, 1, 99], np.log([4.0, 9, 1]) + 5), hits(range(20))
    assert reciprocal_rank(evidence, delivered) == pytest.approx((4 / 11 + 9 / 2) / 14)
    assert lead(np.array([9.0, 8, 7, 6, 5, 1])) == pytest.approx(np.log(5))
    assert lead(np.array([9.0, 8])) == pytest.approx(np.log(10))


def test_cluster_precision_is_the_average_precision_of_a_documents_nearest(index_of):
    bm25 = BM25(index_of(*["sea ship"] * 4, *["war gun"] * 4))
    assert cluster_precision(bm25, hits([0]), hits(range(8))) == pytest.approx(1)
    mixed = hits([0, 4, 1, 5, 2])
    assert cluster_precision(bm25, hits([0]), mixed) == pytest.approx((1 + 2 / 3 + 3 / 5) / 4)


def test_translations_are_drawn_by_their_probabilities():
    samples = sampled_queries({((1, 0.6), (2, 0.4)): 2.0}, 100)
    drawn = Counter(tuple(sample.items()) for sample in samples)
    assert drawn == {((plain(1), 2.0),): 42, ((plain(2), 2.0),): 28, (): 30}


def test_agreement_falls_when_the_candidates_lead_to_other_documents(index_of):
    index = index_of("ship boat", "gun")
    ship, boat, gun = (index.terms[word] for word in ("ship", "boat", "gun"))
    synonyms, rivals = ({((ship, 0.5), (other, 0.5)): 1.0} for other in (boat, gun))
    assert agreement(BM25(index), synonyms, hits([0])) == pytest.approx(0.7, abs=0.02)
    assert agreement(BM25(index), rivals, hits([0])) == pytest.approx(0.35, abs=0.02)


def test_a_table_is_read_backwards(index_of):
    entries = {"kenya": [("british", 0.3)], "uingereza": [("british", 0.9)], "mji": [("city", 1.0)]}
    back, searcher = (
        back_translator(QueryTranslator(entries)),
        Searcher(index_of("british city", "2020")),
    )
    words = [Word(source, found, True, 1.0) for source, found in entries.items()]
    words.append(Word("2020", [("2020", 1.0)], False, 1.0))
    assert back.round_trips(words) == [
        ("uingereza", 0.5),
        ("uingereza", 1),
        ("mji", 1),
        ("2020", 1),
    ]

    search = searcher.search("kenya mji xyzw", QueryTranslator(entries))
    found = predictors(searcher, "", search, back)
    assert (found["round_trip"], found["matched"]) == pytest.approx((1.5 / 3, 8 / 12))


def test_a_runs_space_is_searched_backwards(tmp_path):
    source = Vectors(
        Vocabulary(["uingereza", "kenya", "mji"]), torch.tensor([[1, 0], [0.8, 0.6], [0, 1]])
    )
    target = Vectors(Vocabulary(["british", "city"]), torch.eye(2))
    CslsTranslator(SharedSpace(source, target, np.zeros(2))).save(tmp_path / "model")
    metrics = {"format_version": 3, "saw_test_dictionary": False, "isometry": {}, "seconds": {}}
    (tmp_path / "metrics.json").write_text(json.dumps(metrics))
    pairs = ("kenya", "british"), ("mji", "city"), ("mji", "unlisted")
    words = [Word(word, [(translation, 1.0)], True, 1.0) for word, translation in pairs]
    trips = back_translator(RunQueryTranslator(tmp_path)).round_trips(words)
    assert trips == [("uingereza", 0.5), ("mji", 1), ("", 0)]
