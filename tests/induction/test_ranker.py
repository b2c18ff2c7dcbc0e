from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.neural_network import MLPClassifier

from gri.core.probability import calibration_error
from gri.data.dictionary import Dictionary
from gri.induction.network import Network
from gri.induction.ranker import Habits
from gri.induction.ranker_training import (
    Lessons,
    RankerSettings,
    Start,
    TooFewExamples,
    fit_ranker,
    merged,
)
from gri.induction.reranking import split_seeds

SETTINGS = RankerSettings(start=None)


def lessons(features, present, right):
    return Lessons(features, present, present, right, present, Habits.none(present))


def fitted(features, present, right, settings=SETTINGS, seed=0):
    return fit_ranker(lessons(features, present, right), settings, seed)[0]


def stated_by(ranker, features, present):
    return ranker.probabilities(features, present, Habits.none(present))


def drawn(words, seed):
    """Features, which candidates are present, which are right, and the true probabilities."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, words, 8))
    present = np.arange(8) < random.integers(4, 9, (words, 1))
    true = expit(2 * a - np.abs(b) - 2) * present
    features = {"a": a[present], "b": b[present], "c": c[present]}
    return features, present, random.random(present.shape) < true, true


@pytest.fixture(scope="module")
def ranker():
    return fitted(*drawn(1500, seed=0)[:3], SETTINGS, seed=0)


def test_the_probabilities_of_new_words_are_near_the_true_ones(ranker):
    features, present, _, true = drawn(2000, seed=1)
    stated = stated_by(ranker, features, present)
    assert not stated[~present].any()
    assert np.abs(stated - true)[present].mean() < 0.04
    assert (stated.argmax(axis=1) == true.argmax(axis=1)).mean() > 0.8


def test_calibration_keeps_the_order_and_ratios_of_a_words_candidates(ranker):
    plain, doubled = (
        stated_by(replace(ranker, calibration=np.array([1, 0, 0, bias])), *drawn(300, seed=0)[:2])
        for bias in np.log([1, 2])
    )
    first = plain.max(axis=1, keepdims=True)
    assert doubled == pytest.approx(plain * 2 / (1 + first))


def test_first_candidates_are_right_as_often_as_they_say(ranker):
    features, present, right, _ = drawn(2000, seed=1)
    stated = stated_by(ranker, features, present)
    firsts = np.arange(len(stated)), stated.argmax(axis=1)
    assert calibration_error(stated[firsts], right[firsts]) < 0.06


@pytest.fixture
def start(ranker, tmp_path):
    Start(ranker, np.array([0, 0, 0.5])).save(path := tmp_path / "start.json")
    return path


def test_with_no_words_to_learn_from_the_start_answers_alone(ranker, start):
    features, present, right, _ = drawn(100, seed=2)
    kept = fitted(features, present, np.zeros_like(right), RankerSettings(start=start))
    expected = stated_by(ranker, features, present)
    assert stated_by(kept, features, present) == pytest.approx(expected, abs=1e-3)


def test_a_start_takes_the_usual_value_of_a_lacking_feature_and_passes_over_a_new_one(
    ranker, start
):
    features, present, *_ = drawn(100, seed=2)
    other = {"new": features["c"], "b": features["b"], "a": features["a"]}
    expected = stated_by(ranker, features | {"c": np.full_like(features["c"], 0.5)}, present)
    stated = stated_by(Start.read(start).for_features(list(other)), other, present)
    assert stated == pytest.approx(expected, abs=1e-3)


def test_a_users_words_overrule_the_start(start):
    def flipped(words, seed):
        features, *rest = drawn(words, seed)
        return features | {"a": -features["a"]}, *rest

    adapted = fitted(*flipped(600, 3)[:3], RankerSettings(start=start))
    features, present, _, true = flipped(500, 4)
    assert (stated_by(adapted, features, present).argmax(1) == true.argmax(1)).mean() > 0.6


@pytest.mark.parametrize("seed", range(3))
def test_a_few_noisy_words_never_turn_the_ranking_upside_down(seed):
    features, present, right, _ = drawn(120, seed)
    right &= np.random.default_rng(seed).random((120, 1)) < 0.3
    assert (
        fitted(features, present, right, RankerSettings(start=None, steps=40)).joint[:2] > 0
    ).all()


def test_a_ranker_that_never_errs_is_nearly_sure():
    present = drawn(200, seed=0)[1]
    right = np.broadcast_to(np.arange(8) == 0, present.shape)
    features = {"a": right[present].astype(np.float32)}
    stated = stated_by(fitted(features, present, right), features, present)
    assert 0.9 < stated[:, 0].min() <= stated.max() < 1


def test_a_fit_follows_its_own_seed_and_leaves_torchs_alone():
    examples, brief, before = (
        drawn(100, seed=0)[:3],
        RankerSettings(start=None, steps=2),
        torch.get_rng_state(),
    )
    one, same, other = (fitted(*examples, brief, seed).network.hidden for seed in (1, 1, 2))
    assert np.array_equal(one, same) and not np.array_equal(one, other)
    assert torch.get_rng_state().equal(before)


def test_words_with_no_right_candidate_teach_nothing():
    features, present, right, _ = drawn(100, seed=0)
    with pytest.raises(TooFewExamples):
        fitted(features, present, np.zeros_like(right), SETTINGS, seed=0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_stored_arrays_predict_as_scikit_learn_does():
    raw = np.random.default_rng(0).normal(3, 2, (200, 4))
    inputs, labels = (raw - 3) / 2, raw[:, 0] > raw[:, 1]
    theirs = [MLPClassifier((6,), max_iter=5, random_state=n).fit(inputs, labels) for n in (0, 1)]
    networks = [Network.of_layers(zip(m.coefs_, m.intercepts_, strict=True)) for m in theirs]
    logits = np.mean([np.diff(model.predict_log_proba(inputs)) for model in theirs], axis=0)
    ours = merged(networks, np.full(4, 3.0), np.full(4, 2.0))
    assert ours.logits(raw) == pytest.approx(logits, abs=1e-4)
    ones, dense = np.array([[0, 3]]), np.array([[1.0, 0, 0, 1]])
    assert ours.logits_of_ones(ones) == pytest.approx(ours.logits(dense), abs=1e-6)


@pytest.mark.parametrize(("words", "expected"), [(5000, 1000), (8000, 1000), (500, 100)])
def test_a_word_is_withheld_with_all_its_translations(words, expected):
    pairs = tuple((f"w{n}", f"t{n}{mark}") for n in range(words) for mark in "ab")
    kept, withheld = split_seeds(Dictionary(pairs), 1000, 0.2, lateness=2)
    assert len(withheld.translations()) == expected
    assert sorted(kept.pairs + withheld.pairs) == sorted(pairs)
    assert not set(kept.translations()) & set(withheld.translations())
