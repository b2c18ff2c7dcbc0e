"""The pairs that a model is fitted on, as a table in which a word finds its forms' translations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from gri.data.counts import FUNCTION_SHARE
from gri.data.vocabulary import Vocabulary
from gri.language.language import Language


class Seed(NamedTuple):
    word: str
    translation: str
    weight: float = 1  # the probability of an induced pair
    is_induced: bool = False


def single_words(
    pairs: Sequence[Seed], source: Vocabulary, target: Vocabulary
) -> list[tuple[str, str]]:
    """The pairs that hold no phrase, normalised."""
    singles = [pair for pair in pairs if " " not in pair.word + pair.translation]
    words = source.normalizer.each([pair.word for pair in singles])
    return list(zip(words, target.normalizer.each([p.translation for p in singles]), strict=True))


def _row_of(translation: str, target: Language) -> int:
    """A gloss such as `to eat` or `be afraid` counts as its one content word."""
    if (row := target.vocabulary.find(translation)) is not None:
        return row
    rows = target.vocabulary.rows(translation.split())
    content = rows[(rows < 0) | (target.everyday[rows] < FUNCTION_SHARE)]
    return int(content[0]) if len(rows) == 2 and len(content) == 1 else -1


@dataclass(frozen=True)
class Seeds:
    """Those whose translations are in the target's vocabulary."""

    words: list[str]  # normalised
    rows: np.ndarray  # in the source's vocabulary, or -1
    targets: np.ndarray
    weights: np.ndarray
    is_induced: np.ndarray
    lexemes: csr_array  # (seeds, source words): P(lexeme | the seed's word)

    @classmethod
    def of(cls, pairs: Sequence[Seed], source: Language, target: Language) -> Self:
        targets = np.array([_row_of(pair.translation, target) for pair in pairs], dtype=np.int64)
        usable = [pair for pair, row in zip(pairs, targets, strict=True) if row >= 0]
        typed = [pair.word for pair in usable]
        words, rows = source.vocabulary.as_in_text(typed), source.vocabulary.rows(typed)
        weights = np.array([pair.weight for pair in usable], dtype=np.float32)
        is_induced = np.array([pair.is_induced for pair in usable], dtype=bool)
        lexemes = source.lexemes_of(words, rows)
        return cls(words, rows, targets[targets >= 0], weights, is_induced, lexemes)

    def of_other_forms(self, words: Sequence[str], lexemes: csr_array) -> csr_array:
        """(words, seeds): how surely each seed is another form of the word, times its weight."""
        shared = lexemes @ self._by_lexeme
        shared.data *= self.weights[shared.indices] * ~self.are_own(words, shared)
        return shared

    def are_own(self, words: Sequence[str], found: csr_array) -> np.ndarray:
        """For each entry of (words, seeds). No word is evidence for itself."""
        return self.numbers(words).repeat(np.diff(found.indptr)) == self.own_numbers[found.indices]

    def numbers(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._numbers.get(word, -1) for word in words])

    @cached_property
    def own_numbers(self) -> np.ndarray:
        return self.numbers(self.words)

    def fertility(self, words: Sequence[str], targets: np.ndarray) -> np.ndarray:
        """How many other words have each of these words' `targets` (n, k) for a translation."""
        own = self._by_word[self.numbers(words)]
        lines = np.arange(len(words)).repeat(targets.shape[1])
        inside = targets.clip(max=len(self._totals) - 1)
        return (self._totals[inside] - own[lines, inside.ravel()].reshape(targets.shape)).clip(0)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(dict.fromkeys(self.words))}

    @cached_property
    def _by_lexeme(self) -> csr_array:
        return self.lexemes.T.tocsr()

    @cached_property
    def _by_word(self) -> csr_array:
        """(words, targets), with a last row and a last column that are empty."""
        shape = len(self._numbers) + 1, self.targets.max(initial=0) + 2
        return csr_array((self.weights, (self.own_numbers, self.targets)), shape)

    @cached_property
    def _totals(self) -> np.ndarray:
        return self._by_word.sum(axis=0)
