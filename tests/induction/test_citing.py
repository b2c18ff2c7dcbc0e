"""Pooling candidates under their citation forms, by a worked example."""

from types import SimpleNamespace

import numpy as np
import pytest

from gri.data.vocabulary import Vocabulary
from gri.induction.citation.translator import CitingTranslator

SOURCE = Vocabulary(["wheel", "wheels", "mushroom"])
TARGET = Vocabulary(["колесо", "колеса", "колесах", "віз", "гриб", "гриби"])
WHEEL = [("віз", 0.4), ("колеса", 0.3), ("колесах", 0.2), ("віл", 0.1)]
ANSWERS = {"wheel": WHEEL, "wheels": WHEEL, "mushroom": [("гриби", 1.0), ("віз", 0.1)]}


@pytest.fixture
def citing():
    sides = {"source": SOURCE, "target": TARGET}
    space = SimpleNamespace(**{side: SimpleNamespace(vocabulary=v) for side, v in sides.items()})
    by_form = SimpleNamespace(space=space, rank=lambda words, k: [ANSWERS[w][:k] for w in words])
    return CitingTranslator(by_form, np.array([True, False, True]), np.array([0, 0, 0, 3, 4, 4]))


def test_a_citation_form_is_right_unless_all_its_forms_are_wrong(citing):
    (ranked,) = citing.rank(["wheel"], 3)
    assert [word for word, _ in ranked] == ["колесо", "віз", "віл"]
    assert [chance for _, chance in ranked] == pytest.approx([1 - 0.7 * 0.8, 0.4, 0.1])


def test_an_inflected_word_keeps_inflected_answers_and_a_seed_its_own(citing):
    assert citing.rank(["wheels", "mushroom"], 2) == [WHEEL[:2], [("гриби", 1.0), ("гриб", 0.999)]]
