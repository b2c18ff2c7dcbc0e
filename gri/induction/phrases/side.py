"""One language's words, and how its corpus puts them together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gri.data.embeddings import Collocations
from gri.data.vocabulary import Vocabulary
from gri.induction.space import rows_in

FUNCTION_SHARE = 1e-3  # of the corpus: a commoner word is taken for a function word


@dataclass(frozen=True)
class Side:
    vocabulary: Vocabulary
    collocations: Collocations

    @cached_property
    def shares(self) -> np.ndarray:
        """Of each word in the corpus. Without counts, they follow from Zipf's law."""
        counts = self.collocations.sequences.counts[: len(self.vocabulary)].astype(float)
        counts = counts if counts.any() else 1 / np.arange(1, len(counts) + 1)
        return counts / counts.sum()

    @cached_property
    def content(self) -> np.ndarray:
        """How much each word says: near 0 for `of`, and near 1 for a rare word, or for row -1."""
        return np.append(FUNCTION_SHARE / (FUNCTION_SHARE + self.shares), 1).astype(np.float32)

    @cached_property
    def function_words(self) -> np.ndarray:
        return np.flatnonzero(self.shares > FUNCTION_SHARE)

    def words_of(self, phrase: str) -> list[str]:
        """As the corpus was cut: a compound that is too rare to be a word gives its parts."""
        words = self.vocabulary.normalizer.spelt_lines(" ".join(phrase.split()))
        find = self.vocabulary.find
        return [part for w in words for part in (w.split("-") if find(w) is None else [w])]

    def rows_of(self, words: Sequence[str]) -> np.ndarray:
        return rows_in(self.vocabulary, words)

    def text(self, rows: Iterable[int], space: str = " ") -> str:
        return space.join(self.vocabulary[row] for row in rows if row >= 0)

    def fixed_phrases(self) -> list[tuple[str, int]]:
        """Those that neither begin nor end with a function word, the commonest first."""
        sequences, nodes = self.collocations.sequences, self.collocations.fixed
        nodes = nodes[(-sequences.counts[nodes]).argsort(kind="stable")]
        rows = sequences.rows(nodes)
        edges = rows[np.arange(len(rows)), (rows < 0).sum(axis=1)], rows[:, -1]
        whole = ~np.isin(edges, self.function_words).any(axis=0)
        texts = map(self.text, rows[whole].tolist())
        return list(zip(texts, sequences.counts[nodes[whole]].tolist(), strict=True))
