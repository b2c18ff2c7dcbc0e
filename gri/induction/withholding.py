"""Which seeds are kept from training, to show the reranker what an unseen word looks like."""

from dataclasses import replace

import numpy as np

from gri.data.dictionary import Dictionary


def split_seeds(
    train: Dictionary, words: int, share: float, lateness: float
) -> tuple[Dictionary, Dictionary]:
    """The seeds to train on, and those of `words` source words, but at most `share` of them all.

    A word is drawn in proportion to its place to the power `lateness`. Dictionaries tend to list
    frequent words first: those are worth most in training, and are least like the words that are
    left to translate.
    """
    normalize = train.normalizer
    listed = list(dict.fromkeys(normalize(word) for word, _ in train.pairs))
    weights = np.arange(1, len(listed) + 1, dtype=float) ** lateness
    waits = np.random.default_rng(0).exponential(size=len(listed)) / weights
    chosen = {listed[at] for at in waits.argsort()[: min(words, int(share * len(listed)))]}
    kept = tuple(pair for pair in train.pairs if normalize(pair[0]) not in chosen)
    withheld = tuple(pair for pair in train.pairs if normalize(pair[0]) in chosen)
    return replace(train, pairs=kept), replace(train, pairs=withheld)
