"""Which target endings go with which source endings, so that a plural gets a plural."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gri.text.tokens import normalize

LONGEST_SOURCE_ENDING = 4
CLASSES = 200  # the commonest target endings; all others make one more class
SMOOTHING = 12.0  # pairs lent by the source ending of one letter less


class Endings:
    """Counts the last letters of the `pairs`' source words against the target's last `size`."""

    def __init__(self, pairs: Sequence[tuple[str, int]], targets: Sequence[str], size: int) -> None:
        endings = [normalize(word)[-size:] for word in targets]
        common = Counter(endings[row] for _, row in pairs).most_common(CLASSES)
        number = {ending: n for n, (ending, _) in enumerate(common, 1)}
        self._class_of = np.array([number.get(ending, 0) for ending in endings])
        self._row_of: dict[str, int] = {}
        seen = [
            (self._row_of.setdefault(ending, len(self._row_of) + 1), self._class_of[row])
            for word, row in pairs
            for ending in _source_endings(word)
        ]
        self._counts = np.zeros((len(self._row_of) + 1, len(number) + 1), dtype=np.float32)
        np.add.at(self._counts, tuple(np.array(seen).T), 1)
        totals = self._counts.sum(axis=0) + LONGEST_SOURCE_ENDING
        self._prior = totals / totals.sum()

    def agreement(self, words: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """log P(candidate's ending | word's ending) / P(candidate's ending), for `rows` (n, k)."""
        chances = self._prior
        for endings in zip(*map(_source_endings, words), strict=True):
            counts = self._counts[[self._row_of.get(ending, 0) for ending in endings]]
            chances = (counts + SMOOTHING * chances) / (counts.sum(1, keepdims=True) + SMOOTHING)
        return np.log(np.take_along_axis(chances / self._prior, self._class_of[rows], axis=1))


def _source_endings(word: str) -> list[str]:
    padded = normalize(word).rjust(LONGEST_SOURCE_ENDING)
    return [padded[-size:] for size in range(1, LONGEST_SOURCE_ENDING + 1)]
