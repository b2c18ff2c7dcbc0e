"""How much each kind of evidence says for a term, on the scale of a certain translation's 1.

The numbers were fitted together, to rank the relevant documents of Swahili, Tamil, Arabic and
Ukrainian topics first. They are the same for every language.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from gri.clir.search.context.names import Match
from gri.clir.search.context.related import Neighbor

FLATTENING = 0.38  # the power of a probability: a second-best translation is often a synonym
SEED = 0.65  # shared among a word's given translations, which may be of other senses
NO_TERM = 0.35  # stands for a translation that no document holds
RARITY = 0.35  # a word's terms share one idf, so the rarer of them get more weight by this power
RAREST_SHARE = 1e-3  # of the documents; below it, a term is no more telling
COMMON_RANK = 300  # in the searcher's language; a commoner word is mostly grammar
COMMONNESS = 0.3  # the power by which such a word loses weight
TYPICAL_LETTERS = 5


class Traits(NamedTuple):
    """What tells a name from a common word."""

    letters: int
    capitals: float  # the share of its occurrences in the run's corpus that have one
    confidence: float  # that the run's first translation is right


class LogWeight(NamedTuple):
    """A bias, and a factor for each of `Traits`."""

    bias: float
    log_letters: float
    capitals: float
    confidence: float

    def of(self, word: Traits) -> float:
        length = self.log_letters * log(word.letters / TYPICAL_LETTERS)
        sure = self.confidence * word.confidence
        return self.bias + length + self.capitals * word.capitals + sure


# A long word is in the documents by no accident.
UNCHANGED = LogWeight(bias=-0.5, log_letters=2.7, capitals=1.8, confidence=-3.9)
# The odds of a spelling grow with its length, which takes some of that back.
RESPELT = LogWeight(bias=-4.6, log_letters=-1.2, capitals=1.4, confidence=-3.4)
SPELLING_ODDS = 0.48  # well under 1, as the transliterator is surer than it should be
OF_BASE = -1.5  # for a match that needed an affix taken off
NAME_PRIOR = 0.25  # the power of a term's share of the documents: rare terms are many
MOST_LOG_WEIGHT = 3.0  # beyond it a match is certain, and the translations keep a little say

# The log weight of a related term. One that is near every word says nothing of this one.
RELATED_BIAS, RELATED_COSINE, RELATED_HUBNESS = -0.6, 1.3, -5.6


def of_unchanged(word: Traits) -> float:
    return exp(min(UNCHANGED.of(word), MOST_LOG_WEIGHT))


def of_name(word: Traits, match: Match, document_share: float) -> float:
    prior = NAME_PRIOR * log(document_share / RAREST_SHARE)
    spelling = SPELLING_ODDS * match.log_odds + OF_BASE * match.is_of_base
    return exp(min(RESPELT.of(word) + spelling + prior, MOST_LOG_WEIGHT))


def of_neighbor(neighbor: Neighbor) -> float:
    nearness = RELATED_COSINE * neighbor.cosine + RELATED_HUBNESS * neighbor.hubness
    return exp(RELATED_BIAS + nearness)


def sureness(evidence: np.ndarray) -> float:
    """From 0 to 1, as the best of a word's terms outweighs `NO_TERM`."""
    return float(evidence.max() / (evidence.max() + NO_TERM))


def rarity(document_shares: np.ndarray) -> np.ndarray:
    return (document_shares + RAREST_SHARE) ** -RARITY


def of_word(rank: int | None) -> float:
    """A word's frequency in the query. `rank` is its row in the run's vocabulary, if it has one."""
    commonness = 1 if rank is None else 1 + COMMON_RANK / (rank + 1)
    return float(commonness**-COMMONNESS)
