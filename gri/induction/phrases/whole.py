"""The candidate translations of a phrase, and their features."""

from collections.abc import Sequence

import numpy as np

from gri.induction.phrases.choice import Features, Weights
from gri.induction.phrases.composition import Composer, Part, Words, word_by_word

UNTRANSLATED = 0.002  # the probability of a part that a candidate has no translation of

WEIGHTS: Weights = {
    "bias": -1.0,
    "translated": 1.0,
    "added": -2.5,
    "count": 0.3,
    "fixed": 0.7,
    "unattested": -1.0,
    "compound": 0.5,
}


def candidates_of(parts: Sequence[Part], composer: Composer) -> dict[Words, Words]:
    """Each candidate, and the words that it is made of."""
    sequences = [word_by_word(parts), *composer.attested(parts)]
    compounds = {(word,): pieces for word, pieces in composer.compounds(parts)}
    return {words: words for words in sequences} | compounds


def features_of(
    candidates: dict[Words, Words], parts: Sequence[Part], composer: Composer
) -> Features:
    collocations = composer.target.collocations
    rows = [np.array([[composer.rows.get(word, -1) for word in words]]) for words in candidates]
    nodes = np.concatenate([collocations.sequences.find(each) for each in rows])
    translated, added = np.array([_alignment(words, parts) for words in candidates.values()]).T
    return {
        "bias": np.ones(len(candidates)),
        "translated": translated,
        "added": added,
        "count": np.log1p(collocations.sequences.counts[nodes] * (nodes >= 0)).clip(max=5),
        "fixed": collocations.places(nodes) >= 0,
        "unattested": nodes < 0,
        "compound": np.array([words != pieces for words, pieces in candidates.items()]),
    }


def _alignment(words: Words, parts: Sequence[Part]) -> tuple[float, int]:
    """The log probability of the parts' translations in `words`, and how many are left over."""
    spans = {words[a:b] for a in range(len(words)) for b in range(a + 1, len(words) + 1)}
    total, explained = 0.0, set[str]()
    for part in parts:
        best = next((each for each in part.translations if each in spans), ())
        total += part.content * np.log(UNTRANSLATED + part.translations.get(best, 0))
        explained.update(best)
    return total, len(set(words) - explained)
