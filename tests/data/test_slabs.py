import numpy as np
import pytest

from gri.data.corpus import load_corpus
from gri.data.slabs import Slabs


@pytest.mark.parametrize("lines", [200, 3000])
def test_an_epoch_has_every_word_once_and_keeps_most_neighbors(tmp_path, lines):
    text = tmp_path / "text.txt"
    text.write_text("a b c d e f g h i j\n" * lines)
    corpus = load_corpus(text)
    slabs = [slab.ids for slab in Slabs(corpus, epochs=1, seed=0)]
    ids = np.concatenate(slabs)
    assert np.bincount(ids[ids >= 0]).tolist() == [lines] * 10
    neighbors = sum(((slab[:-1] >= 0) & (slab[1:] >= 0)).sum() for slab in slabs)
    assert neighbors > 0.9 * 9 * lines
