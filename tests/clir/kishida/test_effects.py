import numpy as np
import pandas as pd
import pytest

from gri.clir.kishida.effects import EffectScorer
from gri.clir.kishida.quality import Scorer, quality
from gri.clir.observer import Observer
from gri.clir.search.searcher import Searcher


@pytest.fixture
def scored(index_of):
    searcher = Searcher(index_of("ship boat", "ship sea", "gun war", "boat lake"))
    observer = Observer(searcher, Scorer(searcher.index), False, EffectScorer(searcher))

    def scored(translation, reference):
        rows = observer.word_scores(translation, None, reference)[1]
        return pd.DataFrame(rows).assign(topic="1", run="r", score=np.nan)

    return scored


def test_a_word_scores_by_the_documents_that_it_shares_with_its_translation(scored):
    words = scored("boat guns", "ship gun sea absent")
    assert words["automatic"].tolist() == [0.5, 1, 0, 0]
    assert words["translation"].tolist() == ["boat", "gun", "", ""]
    # Every document has the mean length, so a match adds just its BM25 idf.
    common, rare = np.log(2) * np.sqrt(2 * np.log(2)), np.log(4) * np.sqrt(np.log(10 / 3))
    assert words["weight"].tolist() == pytest.approx([common, rare, rare, 0])
    assert quality(words)["x_idf"][0] == pytest.approx((common / 2 + rare) / (common + 2 * rare))


@pytest.mark.parametrize(("translation", "reference"), [("absent", "ship"), ("ship", "absent")])
def test_x_is_0_where_either_side_finds_nothing(scored, translation, reference):
    assert quality(scored(translation, reference))["x_idf"].tolist() == [0]
