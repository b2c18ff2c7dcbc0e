"""How much each kind of evidence says for a term, on the scale of a certain translation's 1.

`experiments/clir_weights.py` fits the numbers in `weights.json`. They serve every language.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

SHIPPED = Path(__file__).with_name("weights.json")
RAREST_SHARE = 1e-3  # of the documents; below it, a term is no more telling
COMMON_RANK = 300  # in the searcher's language; a commoner word is mostly grammar
TYPICAL_LETTERS = 5
MOST_LOG_WEIGHT = 3.0  # beyond it a match is certain, and the translations keep a little say


class Clues(NamedTuple):
    """What speaks for each of a word's terms. A clue that a term lacks is 0."""

    guessed: np.ndarray  # the translator's probability
    given: np.ndarray  # its share of the translations in the user's dictionary
    accepted: np.ndarray
    linked: np.ndarray  # the share of the word's occurrences that aligned lines link to the term
    linked_back: np.ndarray  # and of the term's
    unchanged: np.ndarray  # whether it is the word itself
    spelling: np.ndarray  # the log odds that it spells the word
    cosine: np.ndarray  # of a related term
    hubness: np.ndarray  # how near that is to any word
    document_share: np.ndarray
    # These are of the word, and tell a name from a common word.
    letters: np.ndarray
    capitals: np.ndarray  # the share of its occurrences in the run's corpus that have one
    confidence: np.ndarray  # that the run's first translation is right


class Weights(NamedTuple):
    """The defaults are where the fit starts. A name that ends in `bias` is of a log weight."""

    flattening: float = 0.5  # the power of a probability: a second-best is often a synonym
    given_bias: float = 0  # a dictionary's translations may be of other senses
    linked_bias: float = 0
    linked_power: float = 0.5
    linked_back_power: float = 0.5
    unchanged_bias: float = 0
    unchanged_letters: float = 0  # a long word is in the documents by no accident
    unchanged_capitals: float = 0
    unchanged_confidence: float = 0
    spelling_bias: float = -5
    spelling_letters: float = 0
    spelling_capitals: float = 0
    spelling_confidence: float = 0
    spelling_odds: float = 0.5
    spelling_prior: float = 0  # the power of a term's share of the documents: rare terms are many
    related_bias: float = -2
    related_cosine: float = 0
    related_hubness: float = 0
    rarity: float = 0  # a word's terms share one idf, so the rarer get more weight by this power
    commonness: float = 0  # the power by which a common word loses weight
    together: float = 0  # a term's gain for each unit of idf, if it occurs with the other words

    def evidence(self, clues: Clues) -> np.ndarray:
        traits = np.stack(
            [np.log(clues.letters / TYPICAL_LETTERS), clues.capitals, clues.confidence]
        )
        of_unchanged = self.unchanged_letters, self.unchanged_capitals, self.unchanged_confidence
        of_spelling = self.spelling_letters, self.spelling_capitals, self.spelling_confidence
        spelt = self.spelling_bias + np.array(of_spelling) @ traits
        spelt += self.spelling_prior * np.log(clues.document_share / RAREST_SHARE)
        related = self.related_cosine * clues.cosine + self.related_hubness * clues.hubness
        linked = _power(clues.linked, self.linked_power)
        return (
            _power(clues.guessed, self.flattening)
            + clues.accepted
            + _weight(clues.given, self.given_bias)
            + _weight(linked * _power(clues.linked_back, self.linked_back_power), self.linked_bias)
            + _weight(clues.unchanged, self.unchanged_bias + np.array(of_unchanged) @ traits)
            + _weight(clues.spelling > 0, spelt + self.spelling_odds * clues.spelling)
            + _weight(clues.cosine > 0, self.related_bias + related)
        )

    def of_rarity(self, clues: Clues) -> np.ndarray:
        return (clues.document_share + RAREST_SHARE) ** -self.rarity

    def of_word(self, rank: np.ndarray | float) -> np.ndarray:
        """A word's frequency in the query, from its row in the run's vocabulary, or infinity."""
        return np.power(1 + COMMON_RANK / (rank + 1), -self.commonness)


@cache
def shipped_weights() -> Weights:
    return Weights(**json.loads(SHIPPED.read_bytes())["weights"])


def _weight(amount: np.ndarray, log_weight: np.ndarray | float) -> np.ndarray:
    return amount * np.exp(np.minimum(log_weight, MOST_LOG_WEIGHT))


def _power(shares: np.ndarray, power: float) -> np.ndarray:
    return np.power(shares, power, out=np.zeros(len(shares)), where=shares > 0)
