"""Which seeds are kept from training, to show the reranker what an unseen word looks like."""

import numpy as np

from gri.data.dictionary import Dictionary
from gri.text.tokens import normalize


def split_seeds(train: Dictionary, words: int, share: float) -> tuple[Dictionary, Dictionary]:
    """The seeds to train on, and those of `words` source words, but at most `share` of them all.

    Later words are likelier to be withheld. Dictionaries tend to list frequent words first: those
    are worth most in training, and are least like the words that are left to translate.
    """
    listed = list(dict.fromkeys(normalize(word) for word, _ in train.pairs))
    weights = np.arange(1, len(listed) + 1, dtype=float) ** 2
    waits = np.random.default_rng(0).exponential(size=len(listed)) / weights
    chosen = {listed[at] for at in waits.argsort()[: min(words, int(share * len(listed)))]}
    kept = tuple(pair for pair in train.pairs if normalize(pair[0]) not in chosen)
    withheld = tuple(pair for pair in train.pairs if normalize(pair[0]) in chosen)
    return Dictionary(kept, train.path), Dictionary(withheld, train.path)
