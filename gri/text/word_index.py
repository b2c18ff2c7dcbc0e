"""Finding words in a long stored list at once: a dict of them would take most of a look-up."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

import numpy as np


def alphabetical_order(words: Sequence[str]) -> np.ndarray:
    return np.array(sorted(range(len(words)), key=words.__getitem__), dtype=np.int32)


class WordIndex(Mapping[str, int]):
    """From each of some distinct words to its place, by bisection.

    >>> index = WordIndex("cab", alphabetical_order("cab"))
    >>> index["c"], index.get("d")
    (0, None)
    """

    def __init__(self, words: Sequence[str], order: np.ndarray) -> None:
        self._words, self._order = words, np.asarray(order)

    def __getitem__(self, word: str) -> int:
        at = bisect_left(self._order, word, key=self._words.__getitem__)
        if at == len(self._order) or self._words[self._order[at]] != word:
            raise KeyError(word)
        return int(self._order[at])

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)
