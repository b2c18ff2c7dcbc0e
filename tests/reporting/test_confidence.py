import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve

from gri.evaluation.scores import Outcome
from gri.reporting import confidence, figures

UNANSWERED = Outcome("w", ["gold"], [], False, None)


def outcomes(scores, right):
    pairs = zip(scores, right, strict=True)
    return [Outcome("w", ["gold"], [("guess", s)], True, 1 if r else 2) for s, r in pairs]


@pytest.fixture
def sample():
    random = np.random.default_rng(0)
    scores = (random.integers(100, size=300) + 0.5) / 100  # with ties, and none on a bin's edge
    return scores, random.random(300) < scores


def test_precision_matches_scikit_learn_and_unanswered_words_lower_coverage(sample):
    scores, right = sample
    curve = confidence.precision_curve(outcomes(scores, right) + [UNANSWERED] * 100).iloc[::-1]
    precision, _, thresholds = precision_recall_curve(right, scores)
    assert curve.index.tolist() == thresholds.tolist()
    assert curve["precision"].tolist() == pytest.approx(precision[:-1])
    assert curve["coverage"].tolist() == [(scores >= cut).sum() / 400 for cut in thresholds]


def test_calibration_matches_scikit_learn(sample):
    scores, right = sample
    bins = confidence.calibration(outcomes(scores, right))
    observed, stated = calibration_curve(right, scores, n_bins=10)
    assert bins["right"].tolist() == pytest.approx(observed)
    assert bins["score"].tolist() == pytest.approx(stated)
    error = (bins["words"] * np.abs(observed - stated)).sum() / 300
    title = figures.confidence(outcomes(scores, right), True).axes[1].get_title()
    assert title == f"Calibration error: {error:.3f}"


def test_cuts_are_chosen_on_dev_and_scored_on_test():
    dev = outcomes(range(40, 0, -1), [True] * 16 + [False] * 24)
    test = outcomes([30, 25, 21, 20], [True, False, False, True])
    cuts = confidence.cuts({"dev": dev, "test": test}, calibrated=False).set_index("aim")
    assert cuts.loc[0.8].tolist() == pytest.approx([21, 3 / 4, 1 / 3])  # 16 of dev's first 20
    assert confidence.cuts({"test": test * 10}, calibrated=False).empty


@pytest.mark.parametrize("right", [True, False])
def test_calibrated_scores_choose_their_cuts_without_answers(right):
    test = outcomes([0.875] * 10 + [0.75] * 10 + [0.125] * 20, [right] * 40)
    cuts = confidence.cuts({"test": test}, calibrated=True).set_index("aim")
    assert cuts["score"].to_dict() == {0.8: 0.75, 0.7: 0.75, 0.5: 0.75, 0.3: 0.125}
    assert cuts.loc[0.8].tolist() == [0.75, 0.5, right]


def test_no_answer_gives_no_figure_and_no_cut():
    assert figures.confidence([UNANSWERED], True) is None
    assert confidence.cuts({"test": [UNANSWERED]}, True).empty
    assert confidence.cuts({}, False).empty


def test_calibration_error_weighs_each_bin_by_its_words():
    test = outcomes([0.95] * 10 + [0.25] * 30, [True] * 8 + [False] * 26 + [True] * 6)
    expected = (10 * (0.95 - 0.8) + 30 * (0.25 - 0.2)) / 40
    assert confidence.calibration_error([*test, UNANSWERED]) == pytest.approx(expected)
