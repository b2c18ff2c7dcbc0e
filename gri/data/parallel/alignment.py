"""Word alignment: IBM model 2 (Brown et al., 1993) in both directions, trained to agree.

A link counts as far as both directions believe in it (Liang, Taskar and Klein, 2006). Word order
is learnt and not assumed, since a prior for the diagonal misleads in Japanese or Tamil.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

Line = Sequence[str]

_ROUNDS = 6
_SEPARATE_ROUNDS = 2  # before the directions must agree; the first is model 1's, without order
_NULL = 0.15  # the prior probability that a word translates none
_SMOOTHING = 0.001  # added to each count, or a rare word would claim its whole line (Moore, 2004)
_DISTANCES = 10  # bins to each side, for the gap between two words' relative places
_STEM = 4  # letters; in a short text most forms are rare, and their openings are not


@dataclass(frozen=True)
class Side:
    """The tokens of one language, line after line."""

    words: list[str]  # distinct and sorted
    tokens: np.ndarray  # places in `words`
    lengths: np.ndarray  # of the lines

    @classmethod
    def of(cls, lines: Sequence[Line]) -> Self:
        words = sorted({word for line in lines for word in line})
        places = {word: place for place, word in enumerate(words)}
        tokens = np.array([places[word] for line in lines for word in line])
        return cls(words, tokens, np.array([len(line) for line in lines]))

    @property
    def lines(self) -> np.ndarray:
        """The line of each token."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    @property
    def stems(self) -> np.ndarray:
        """A number for each token's first letters."""
        return np.unique([word[:_STEM] for word in self.words], return_inverse=True)[1][self.tokens]


@dataclass(frozen=True)
class Links:
    """Each source token with each target token of its line."""

    sources: np.ndarray  # places in the source's `tokens`
    targets: np.ndarray
    probabilities: np.ndarray


def align(source: Side, target: Side) -> Links:
    """The mean of two models: one of whole words, and one of their stems."""
    sizes = source.lengths * target.lengths
    lines = np.arange(len(sizes)).repeat(sizes)
    i, j = np.divmod(np.arange(len(lines)) - _starts(sizes)[lines], target.lengths[lines])
    gaps = (i + 0.5) / source.lengths[lines] - (j + 0.5) / target.lengths[lines]
    distances = ((gaps + 1) * _DISTANCES).astype(np.uint8)
    sources, targets = _starts(source.lengths)[lines] + i, _starts(target.lengths)[lines] + j
    del lines, i, j, gaps  # each is as long as the links, which are most of the memory
    by_word = _posteriors(source.tokens, target.tokens, sources, targets, distances)
    by_stem = _posteriors(source.stems, target.stems, sources, targets, distances)
    return Links(sources, targets, (by_word + by_stem) / 2)


def _starts(lengths: np.ndarray) -> np.ndarray:
    return lengths.cumsum() - lengths


def _posteriors(
    source: np.ndarray,
    target: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    distances: np.ndarray,
) -> np.ndarray:
    """EM. `source` and `target` number each token's word; the others have an entry a link."""
    width = target.max() + 1
    distinct, pairs = np.unique(source[sources] * width + target[targets], return_inverse=True)
    forward = _Direction(target, targets, pairs, distinct // width)
    backward = _Direction(source, sources, pairs, distinct % width)
    order = np.ones(len(pairs))
    for done in range(_ROUNDS):
        there, back = forward.expect(order), backward.expect(order)
        agreed = there * back
        forward.maximize(there if done < _SEPARATE_ROUNDS else agreed)
        backward.maximize(back if done < _SEPARATE_ROUNDS else agreed)
        if done:
            linked = np.bincount(distances, agreed) + _SMOOTHING
            order = (linked / np.bincount(distances).clip(1))[distances]
    return agreed


class _Direction:
    """Each token is the translation of one token of the other line, or of none."""

    def __init__(
        self, words: np.ndarray, tokens: np.ndarray, pairs: np.ndarray, given: np.ndarray
    ) -> None:
        """Each token's word; each link's token and pair of words; each pair's other word."""
        self._tokens, self._pairs, self._given = tokens, pairs, given
        self._distinct = words.max() + 1
        self._from_nothing = _NULL * np.bincount(words)[words] / len(words)
        self._translation = np.ones(len(given))  # P(word | the other word), for each pair

    def expect(self, order: np.ndarray) -> np.ndarray:
        """Each link's posterior. Its prior is in proportion to `order`."""
        tokens, joint = self._tokens, order * self._translation[self._pairs]
        nothing = self._from_nothing * np.bincount(tokens, order) / (1 - _NULL)
        return joint / (np.bincount(tokens, joint) + nothing)[tokens]

    def maximize(self, posteriors: np.ndarray) -> None:
        counts = np.bincount(self._pairs, posteriors)
        totals = np.bincount(self._given, counts) + _SMOOTHING * self._distinct
        self._translation = (counts + _SMOOTHING) / totals[self._given]
