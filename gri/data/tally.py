"""From the spellings counted in a corpus to its words."""

import numpy as np

from gri.data.spellings import Numbering
from gri.text.normalizer import Normalizer
from gri.text.orthography import FOLDABLE


class Tally:
    """How often each numbered word occurs, and which words stand for each numbered spelling."""

    def __init__(self, numbering: Numbering, counts: np.ndarray) -> None:
        self.numbering, self.counts = numbering, counts
        self._same = np.arange(len(counts), dtype=np.int32)  # a word's commonest spelling
        # A compound n is followed by the words `_parts[_ends[n] - _sizes[n] : _ends[n]]`.
        self._parts = np.zeros(0, dtype=np.int32)
        self._sizes = self._ends = np.zeros(len(counts), dtype=np.int32)
        self._has_parts = np.zeros(len(counts), dtype=bool)

    def settle(self, normalizer: Normalizer, min_count: int, has_compounds: bool) -> None:
        """Join the spellings of each word, and decide what becomes of hyphenated ones."""
        compounds = [word for word in self.numbering if "-" in word] if has_compounds else []
        parts = self.numbering.of("-".join(compounds).split("-") if compounds else [])
        sizes = np.array([word.count("-") + 1 for word in compounds], dtype=np.int64)
        wholes = np.repeat(self.numbering.of(compounds), sizes)  # one for each part
        self.counts = np.pad(self.counts, (0, len(self.numbering) - len(self.counts)))
        occurrences = self.counts[wholes]
        self._merge(normalizer)
        self._cut(wholes, self._same[parts], occurrences, min_count)

    def frequent(self, min_count: int) -> np.ndarray:
        """The numbers of the words that reach `min_count`, the most frequent first."""
        numbers = np.flatnonzero(self.counts >= max(min_count, 1))
        return numbers[np.argsort(-self.counts[numbers], kind="stable")]

    def by_spelling(self, values: np.ndarray) -> np.ndarray:
        """From a value for each word to one for each spelling."""
        return values[self._same]

    def with_parts(self, numbers: np.ndarray) -> np.ndarray:
        """A stretch of the corpus, with the parts that count placed after their compounds."""
        places = np.flatnonzero(self._has_parts.take(numbers))
        sizes = self._sizes[numbers[places]]
        firsts = self._ends[numbers[places]] - np.cumsum(sizes)
        parts = self._parts[np.repeat(firsts, sizes) + np.arange(sizes.sum())]
        return np.insert(numbers, np.repeat(places + 1, sizes), parts) if len(parts) else numbers

    def _merge(self, normalizer: Normalizer) -> None:
        self._same = np.arange(len(self.counts), dtype=np.int32)
        spellings: dict[str, set[int]] = {}
        for word in filter(FOLDABLE.search, self.numbering):
            spellings.setdefault(normalizer.fold(word), set()).add(self.numbering[word])
        for folded, numbers in spellings.items():
            if folded in self.numbering:
                numbers.add(self.numbering[folded])
            commonest, *others = sorted(numbers, key=lambda n: (-self.counts[n], n))
            self._same[others] = commonest
            self.counts[commonest] += self.counts[others].sum()
            self.counts[others] = 0

    def _cut(
        self, wholes: np.ndarray, parts: np.ndarray, occurrences: np.ndarray, min_count: int
    ) -> None:
        """A compound that is too rare gives way to its parts.

        A frequent one stays whole. A part that only it makes frequent, as `jure` in `de-jure`, is
        counted beside it, so that keeping compounds costs the vocabulary no word.
        """

        def counts_with(chosen: np.ndarray) -> np.ndarray:
            counts = self.counts.copy()
            np.add.at(counts, parts[chosen], occurrences[chosen])
            return counts

        is_rare = self.counts[self._same[wholes]] < min_count
        is_lost = counts_with(is_rare)[parts] < min_count
        could_stay = counts_with(np.ones_like(is_rare))[parts] >= min_count
        counted = is_rare | (is_lost & could_stay)
        self.counts = counts_with(counted)
        self.counts[wholes[is_rare]] = 0
        self._parts = parts[counted]
        self._sizes = np.bincount(wholes[counted], minlength=len(self.counts))
        self._ends, self._has_parts = np.cumsum(self._sizes), self._sizes > 0
