from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.neural_network import MLPClassifier

from gri.data.dictionary import Dictionary
from gri.induction.network import Network
from gri.induction.reranker import HARDER, TRUST, Reranker, TooFewExamples, _correction
from gri.induction.shortlist import Shortlist
from gri.induction.withholding import split_seeds


def drawn(words, seed):
    """A shortlist, which candidates are right, and the true chances of that."""
    random = np.random.default_rng(seed)
    features = dict(zip("abc", random.normal(size=(3, words, 8)), strict=True))
    real = np.arange(8) < random.integers(4, 9, (words, 1))
    chances = expit(2 * features["a"] - np.abs(features["b"]) - 2) * real
    shortlist = Shortlist([""] * words, np.full(real.shape, ""), real, features)
    return shortlist, random.random(real.shape) < chances, chances


def test_the_chances_of_new_words_are_near_the_true_ones():
    reranker = Reranker.fit(*drawn(1500, seed=0)[:2], "abc", seed=0)
    shortlist, _, true = drawn(2000, seed=1)
    stated = reranker.chances(shortlist)
    assert not stated[~shortlist.real].any()
    assert np.abs(stated - true)[shortlist.real].mean() < 0.04
    assert (stated.argmax(axis=1) == true.argmax(axis=1)).mean() > 0.8


def test_the_correction_moves_first_candidates_to_their_share_right():
    """Through two levels of chance, Platt's curve is exact."""
    stated, share_right = np.array([0.3, 0.7]), np.array([0.1, 0.9])
    chances = np.stack([np.full(200, 0.2), stated.repeat(100)], axis=1)
    right = np.ones((200, 2), dtype=bool)
    right[:, 1] = (np.arange(100) < 100 * share_right[:, None]).ravel()
    slope, bias = _correction(chances, right)
    steadied = (200 * share_right + TRUST * stated) / (200 + TRUST)
    assert slope * logit(stated) + bias == pytest.approx(logit(steadied) - HARDER, abs=0.01)


def test_the_correction_keeps_the_order_and_ratios_of_a_words_candidates():
    shortlist, right, _ = drawn(300, seed=0)
    fitted = Reranker.fit(shortlist, right, "abc", seed=0)
    plain, doubled = (
        replace(fitted, correction=np.array([1, bias])).chances(shortlist)
        for bias in np.log([1, 2])
    )
    first = plain.max(axis=1, keepdims=True)
    assert doubled == pytest.approx(plain * 2 / (1 + first))


def test_a_reranker_that_never_errs_is_nearly_sure():
    shortlist, _, _ = drawn(200, seed=0)
    right = np.broadcast_to(np.arange(8) == 0, shortlist.real.shape)
    shortlist.features["a"][:] = right
    stated = Reranker.fit(shortlist, right, "a", seed=0).chances(shortlist)
    assert 0.9 < stated[:, 0].min() <= stated.max() < 1


def test_words_with_no_right_candidate_teach_nothing():
    shortlist, right, _ = drawn(100, seed=0)
    with pytest.raises(TooFewExamples):
        Reranker.fit(shortlist, np.zeros_like(right), "abc", seed=0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_stored_arrays_predict_as_scikit_learn_does():
    raw = np.random.default_rng(0).normal(3, 2, (200, 4))
    inputs, labels = (raw - 3) / 2, raw[:, 0] > raw[:, 1]
    settings = [{"max_iter": 5, "batch_size": 50, "random_state": seed} for seed in (0, 1)]
    ours = Network.mean([Network.fit(inputs, labels, 6, **each) for each in settings])
    theirs = [MLPClassifier((6,), **each).fit(inputs, labels) for each in settings]
    logits = np.mean([np.diff(model.predict_log_proba(inputs)) for model in theirs], axis=0)
    of_raw = ours.of_raw(np.full(4, 3.0), np.full(4, 2.0))
    assert of_raw.logits(raw) == pytest.approx(logits, abs=1e-4)


@pytest.mark.parametrize(("words", "expected"), [(5000, 1000), (8000, 1000), (500, 100)])
def test_a_word_is_withheld_with_all_its_translations(words, expected):
    pairs = tuple((f"w{n}", f"t{n}{mark}") for n in range(words) for mark in "ab")
    kept, withheld = split_seeds(Dictionary(pairs), 1000, 0.2)
    assert len(withheld.translations()) == expected
    assert sorted(kept.pairs + withheld.pairs) == sorted(pairs)
    assert not set(kept.translations()) & set(withheld.translations())
