from itertools import product

import numpy as np
import pytest

from gri.data.dictionary import Dictionary
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.induction.retrieval import Evidence
from gri.mapping.orthogonal import procrustes


@pytest.fixture(scope="session")
def evidence():
    """200 words, whose translations have a noisy copy of their vectors. 150 are seeds."""
    random = np.random.default_rng(0)
    sources, targets = (
        random.permutation(["".join(each) for each in product(letters, repeat=4)])[:200].tolist()
        for letters in ("бкмао", "drsue")
    )
    vectors, noise = random.normal(size=(2, 200, 8)).astype(np.float32)
    pairs = tuple(zip(sources, targets, strict=True))
    sides = Vectors(Vocabulary(sources), vectors), Vectors(Vocabulary(targets), vectors + noise / 2)
    return Evidence(*sides, procrustes, Dictionary(pairs[:100]), Dictionary(pairs[100:150]))
