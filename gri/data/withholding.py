"""Which seeds are kept from skip-gram's loss, for the parts that are fitted after it."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from gri.data.dictionary import Dictionary

FEWEST_WITHHELD = 20  # words: fewer teach nothing, and cannot fill the ranker's folds
ALPHABETICAL = 0.8  # of the words follow an earlier one; not all, as alphabets differ in order


def split_seeds(
    train: Dictionary, words: int, share: float = 0.2, lateness: float = 2
) -> tuple[Dictionary, Dictionary]:
    """The seeds to train on, and those of `words` source words, but at most `share` of them all.

    A word is drawn in proportion to its place to the power `lateness`. Dictionaries tend to list
    frequent words first: those are worth most in training, and are least like the words that are
    left to translate. In a list that is in alphabetical order, a word's place says nothing.
    """
    listed = list(dict.fromkeys(train.groups))
    ascending = sum(one < other for one, other in pairwise(listed)) > ALPHABETICAL * len(listed)
    weights = np.arange(1, len(listed) + 1, dtype=float) ** (0 if ascending else lateness)
    waits = np.random.default_rng(0).exponential(size=len(listed)) / weights
    chosen = {listed[at] for at in waits.argsort()[: min(words, int(share * len(listed)))]}
    if len(chosen) < FEWEST_WITHHELD:
        return train, replace(train, pairs=(), path=None)
    grouped = list(zip(train.pairs, train.groups, strict=True))
    kept = tuple(pair for pair, group in grouped if group not in chosen)
    withheld = tuple(pair for pair, group in grouped if group in chosen)
    return replace(train, pairs=kept), replace(train, pairs=withheld)
