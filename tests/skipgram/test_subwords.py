from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gri.data.ngrams import character_ngrams
from gri.skipgram.subwords import Pieces

sizes = st.integers(1, 5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("aя<𐌰", max_size=7), max_size=12), sizes, sizes, st.integers(1, 30))
def test_pieces_are_each_words_commonest_shared_ngrams(words, shortest, more, limit):
    of_word = [character_ngrams(word, shortest, shortest + more - 1) for word in words]
    common = Counter(gram for grams in of_word for gram in grams).most_common(limit)
    shared = [gram for gram, count in common if count > 1]
    pieces = Pieces.with_ngrams(words, shortest, shortest + more - 1, limit)
    assert pieces.ngrams == shared
    assert pieces.starts.dtype == pieces.rows.dtype == np.int32
    assert [rows.tolist() for rows in np.split(pieces.rows, pieces.starts)[1:-1]] == [
        [row, *(len(words) + shared.index(gram) for gram in grams if gram in shared)]
        for row, grams in enumerate(of_word)
    ]
