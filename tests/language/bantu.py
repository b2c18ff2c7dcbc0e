"""A made-up language whose affixes are prefixes, and another that has none."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from gri.data.embeddings import Embeddings
from tests.induction.making import embedded

PREFIXES, STEMS = ("wana", "ali", "ku"), 200


class Bantu(NamedTuple):
    stems: list[str]
    targets: list[str]
    source: Embeddings
    target: Embeddings


def made_up(letters, random):
    return random.permutation(["".join(s) for s in product(letters, repeat=5)])[:STEMS].tolist()


@cache
def bantu():
    """The corpus has each stem only behind prefixes.

    The two texts are different, but the same meanings occur together in both.
    """
    random = np.random.default_rng(0)
    stems, targets = made_up("bcdfghj", random), made_up("pqrstvx", random)
    meanings, friends = random.normal(size=(STEMS, 32)), random.integers(STEMS, size=(STEMS, 4))

    def text(forms):
        firsts = random.integers(STEMS, size=20_000)
        lines = np.c_[firsts, friends[firsts, random.integers(4, size=len(firsts))]]
        return np.c_[forms * lines + random.integers(forms, size=lines.shape), [-1] * len(lines)]

    forms = [prefix + stem for stem in stems for prefix in PREFIXES]
    vectors = meanings.repeat(3, axis=0) + 0.6 * random.normal(size=(len(forms), 32))
    source = embedded(forms, vectors, text(3).ravel())
    target = embedded(targets, meanings + 0.5 * random.normal(size=meanings.shape), text(1).ravel())
    return Bantu(stems, targets, source, target)
