from itertools import product

import numpy as np
import pytest

from gri.data.embeddings import Embeddings
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from tests.induction.making import evidence_of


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
    return evidence_of(*map(Embeddings, sides), pairs[:100], pairs[100:150])
