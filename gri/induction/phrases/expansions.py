"""The phrases that a word may translate to: those that have one of its likeliest translations.

A word that is guessed to mean `gun` may be used more like `machine gun`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gri.induction.meaning.meanings import Meanings
from gri.induction.meaning.morphology import best_of_each
from gri.induction.phrases.choice import Features, Weights, logits
from gri.induction.phrases.senses import PhraseVectors
from gri.induction.phrases.side import FUNCTION_CONTENT, Side
from gri.induction.phrases.traits import traits_of

ANCHORS = 3  # translations of a word whose phrases are tried
PHRASES = 8  # are kept for each target word; twice as many are no more often right
LEAST_ANCHOR = 0.003  # is added to a translation's probability


@dataclass(frozen=True)
class Expansions:
    """A line for each of the commonest target words, and a last one that is empty."""

    places: np.ndarray  # of its fixed phrases
    odds: np.ndarray  # of each, from its `own_features`; 0 for a place that is left over

    @classmethod
    def of(cls, target: Side, meanings: Meanings, weights: Weights) -> Self:
        rows, words = target.fixed_rows, len(meanings.bridge.vectors)
        is_anchor = (rows >= 0) & (rows < words) & (target.content[rows] >= FUNCTION_CONTENT)
        places, anchors = np.nonzero(is_anchor)[0], rows[is_anchor]
        odds = np.exp(logits(own_features(places, anchors, target, meanings), weights))
        places, odds = best_of_each(anchors, places, odds, (words + 1, PHRASES))
        return cls(places.astype(np.int32), odds)

    def around(self, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `places` and `odds` for each line of target rows (n, ANCHORS), with none twice."""
        lines = anchors.clip(max=len(self.places) - 1)
        places, odds = (
            np.asarray(a)[lines].reshape(len(lines), -1) for a in (self.places, self.odds)
        )
        is_earlier = np.tri(places.shape[1], k=-1, dtype=bool) & (odds > 0)[:, None]
        return places, odds * ~((places[:, :, None] == places[:, None]) & is_earlier).any(axis=2)


def own_features(
    places: np.ndarray, anchors: np.ndarray, target: Side, meanings: Meanings
) -> Features:
    """Of fixed phrases, each with one of its words. They hold whatever is being translated."""
    rows, fixed, counts = (
        target.fixed_rows,
        target.collocations.fixed,
        target.collocations.sequences.counts,
    )
    traits = traits_of(rows, fixed, target, meanings)
    return {name: values[places] for name, values in traits.items()} | {
        "content": (target.content[rows] * (rows >= 0)).sum(axis=1)[places],
        "share": np.log(counts[fixed[places]] / counts[anchors]),
    }


def word_features(
    places: np.ndarray, probabilities: np.ndarray, senses: np.ndarray, vectors: PhraseVectors
) -> Features:
    """From the `probabilities` of some words' anchors, and the words' own vectors."""
    return {
        "bias": np.ones(places.shape),
        "cosine": vectors.cosines_at(places, senses),
        "anchor": np.log(LEAST_ANCHOR + probabilities).repeat(PHRASES, axis=1),
        "best_word": np.broadcast_to(probabilities[:, :1], places.shape),
    }
