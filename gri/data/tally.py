"""From the spellings counted in a corpus to its words and their ids."""

from collections.abc import Iterable, Iterator

import numpy as np
from numba import njit

from gri.data.spellings import Numbering
from gri.text.normalizer import Normalizer
from gri.text.tokens import LINE_END
from gri.text.word_breaks import compounds_among

BOUNDARY = -1  # the id that ends a line
_RARE = -2  # the id of a word that is left out


class Tally:
    """How often each numbered word occurs, and which words stand for each numbered spelling."""

    def __init__(self, numbering: Numbering, counts: np.ndarray) -> None:
        self.numbering, self.counts = numbering, counts
        self._same = np.arange(len(counts), dtype=np.int32)  # a word's commonest spelling
        # A compound n is followed by the words `_parts[_ends[n - 1] : _ends[n]]`.
        self._parts = np.zeros(0, dtype=np.int32)
        self._ends = np.zeros(len(counts), dtype=np.int64)
        self._has_parts = np.zeros(len(counts), dtype=bool)

    def settle(self, normalizer: Normalizer, min_count: int, has_compounds: bool) -> None:
        """Join the spellings of each word, and decide what becomes of hyphenated ones."""
        compounds = compounds_among(self.numbering) if has_compounds else {}
        parts = self.numbering.of([piece for pieces in compounds.values() for piece in pieces])
        sizes = np.array([*map(len, compounds.values())], dtype=np.int64)
        wholes = np.repeat(self.numbering.of([*compounds]), sizes)  # one for each part
        self.counts = np.pad(self.counts, (0, len(self.numbering) - len(self.counts)))
        occurrences = self.counts[wholes]
        self._merge(normalizer)
        are_words = np.repeat(["་" not in word for word in compounds], sizes).astype(bool)
        self._cut(wholes, self._same[parts], occurrences, are_words, min_count)

    def frequent(self, min_count: int) -> np.ndarray:
        """The numbers of the words that reach `min_count`, the most frequent first."""
        numbers = np.flatnonzero(self.counts >= max(min_count, 1))
        return numbers[np.argsort(-self.counts[numbers], kind="stable")]

    def to_ids(self, blocks: Iterable[np.ndarray], kept: np.ndarray) -> Iterator[np.ndarray]:
        """Numbers to places among the `kept` words, less other words and blank lines."""
        id_of = np.full(len(self.counts), _RARE, dtype=np.int32)
        id_of[kept], id_of[0] = np.arange(len(kept)), BOUNDARY
        tables = id_of[self._same], self._has_parts, self._ends, id_of[self._parts]
        is_in_line = False
        for numbers in blocks:
            ids, is_in_line = _to_ids(numbers, *tables, is_in_line)
            yield ids
        if is_in_line:
            yield np.array([BOUNDARY], dtype=np.int32)

    def _merge(self, normalizer: Normalizer) -> None:
        self._same = np.arange(len(self.counts), dtype=np.int32)
        spellings: dict[str, set[int]] = {}
        for number, (word, folded) in enumerate(
            zip(self.numbering, [LINE_END, *normalizer.folds([*self.numbering][1:])], strict=True)
        ):
            if folded != word:
                spellings.setdefault(folded, set()).add(number)
        for folded, numbers in spellings.items():
            if folded in self.numbering:
                numbers.add(self.numbering[folded])
            commonest, *others = sorted(numbers, key=lambda n: (-self.counts[n], n))
            self._same[others] = commonest
            self.counts[commonest] += self.counts[others].sum()
            self.counts[others] = 0

    def _cut(
        self,
        wholes: np.ndarray,
        parts: np.ndarray,
        occurrences: np.ndarray,
        are_words: np.ndarray,
        min_count: int,
    ) -> None:
        """A compound that is too rare gives way to its parts.

        A frequent one stays whole. A part that only it makes frequent, as `jure` in `de-jure`, is
        counted beside it, so that keeping compounds costs the vocabulary no word.
        The syllables of a Tibetan word are not such parts.
        """

        def counts_with(chosen: np.ndarray) -> np.ndarray:
            counts = self.counts.copy()
            np.add.at(counts, parts[chosen], occurrences[chosen])
            return counts

        is_rare = self.counts[self._same[wholes]] < min_count
        is_lost = counts_with(is_rare)[parts] < min_count
        could_stay = counts_with(np.ones_like(is_rare))[parts] >= min_count
        counted = is_rare | (is_lost & could_stay & are_words)
        self.counts = counts_with(counted)
        self.counts[wholes[is_rare]] = 0
        self._parts = parts[counted]
        sizes = np.bincount(wholes[counted], minlength=len(self.counts))
        self._ends, self._has_parts = np.cumsum(sizes), sizes > 0


@njit(cache=True)
def add_counts(counts: np.ndarray, numbers: np.ndarray) -> int:
    """Count each number, and return how many were words and not line ends."""
    line_ends = counts[0]
    for number in numbers:
        counts[number] += 1
    return int(len(numbers) - (counts[0] - line_ends))


@njit(cache=True)
def _to_ids(
    numbers: np.ndarray,
    id_of: np.ndarray,
    has_parts: np.ndarray,
    ends: np.ndarray,
    part_ids: np.ndarray,
    is_in_line: bool,
) -> tuple[np.ndarray, bool]:
    size = len(numbers)
    for number in numbers:
        if has_parts[number]:
            size += ends[number] - ends[number - 1]
    ids, size = np.empty(size, np.int32), 0
    for number in numbers:
        word = id_of[number]
        if word >= 0 or (word == BOUNDARY and is_in_line):
            ids[size] = word
            size, is_in_line = size + 1, word >= 0
        if has_parts[number]:
            for at in range(ends[number - 1], ends[number]):
                if part_ids[at] >= 0:
                    ids[size] = part_ids[at]
                    size, is_in_line = size + 1, True
    return ids[:size], is_in_line
