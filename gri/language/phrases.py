"""One language's words, and how its corpus puts them together."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gri.data.counts import FUNCTION_SHARE, Collocations
from gri.data.vocabulary import Vocabulary
from gri.text.unspaced import is_unspaced
from gri.text.word_breaks import pieces

Words = tuple[str, ...]

FUNCTION_CONTENT = 1 / 2  # the `content` of a word that has just `FUNCTION_SHARE`
TERM_COHESION = 4  # nats; under it, most phrases are free combinations of common words


@dataclass(frozen=True)
class Phrases:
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
        return [part for w in words for part in (pieces(w) if find(w) is None else [w])]

    def words_at(self, rows: Iterable[int]) -> Words:
        return tuple(self.vocabulary[row] for row in rows if row >= 0)

    def text(self, words: Words) -> str:
        return ("" if is_unspaced(self.vocabulary.normalizer) else " ").join(words)

    @cached_property
    def fixed_rows(self) -> np.ndarray:
        """The words of each fixed phrase, as `Sequences.rows` gives them."""
        return self.collocations.sequences.rows(self.collocations.fixed)

    def edges(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each sequence begins with a function word, and whether it ends in one."""
        first = rows[np.arange(len(rows)), (rows >= 0).argmax(axis=1)]
        return self.content[first] < FUNCTION_CONTENT, self.content[rows[:, -1]] < FUNCTION_CONTENT

    def listed_terms(self) -> list[tuple[str, int]]:
        """`terms` as text, each with its count."""
        rows, counts = self.terms()
        texts = (" ".join(self.words_at(line)) for line in rows.tolist())
        return list(zip(texts, counts.tolist(), strict=True))

    def terms(self) -> tuple[np.ndarray, np.ndarray]:
        """The words and counts of the fixed phrases that a glossary might list, commonest first."""
        collocations, rows = self.collocations, self.fixed_rows
        is_term = (collocations.cohesion >= TERM_COHESION) & ~np.any(self.edges(rows), axis=0)
        counts = collocations.sequences.counts[collocations.fixed[is_term]]
        order = (-counts).argsort(kind="stable")
        return rows[is_term][order], counts[order]
