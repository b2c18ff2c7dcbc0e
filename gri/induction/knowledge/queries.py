"""A batch of source words. Each thing about them is computed once, when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from gri.geometry.sparse import heaviest
from gri.induction.knowledge.model import BilingualModel
from gri.induction.knowledge.similarity import Similarities
from gri.induction.transliteration.transliterator import Readings

KNOWN_FORMS = 8  # seeds that are other forms of a word are read
FUNCTION_WORDS, FUNCTION_LETTERS = 500, 3  # the commonest words, if they are this short


class KnownForms(NamedTuple):
    targets: np.ndarray  # (words, KNOWN_FORMS): the rows of their translations, or -1
    weights: np.ndarray  # how surely each is a form of the word, times its own weight


class Queries:
    """Source words, as they were typed (`words`) and as they are matched (`normalized`)."""

    def __init__(self, words: Sequence[str], model: BilingualModel) -> None:
        self.words, self.model = words, model
        self.normalized = model.source.vocabulary.normalizer.each(words)
        self.rows = model.source.vocabulary.rows(words)  # -1 for a word that the corpus lacks
        self.proposed: dict[str, np.ndarray] = {}  # the target rows from each source so far

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def lexemes(self) -> csr_array:
        return self.model.source.lexemes_of(self.normalized, self.rows)

    @cached_property
    def forms(self) -> csr_array:
        return self.model.source.forms(self.lexemes, self.rows)

    @cached_property
    def is_lemma(self) -> np.ndarray:
        """(n, 1): the probability. A word that the corpus lacks is judged by its length."""
        source, lengths = self.model.source, np.array([*map(len, self.normalized)])
        commonest = heaviest(self.lexemes, 1)[0][:, 0]
        is_short = lengths <= [len(source.vocabulary[row]) for row in commonest.tolist()]
        unseen = is_short | (commonest < 0)
        return np.where(self.rows < 0, unseen, source.morphology.is_lemma[self.rows])[:, None]

    @cached_property
    def similarities(self) -> Similarities:
        return self.model.similarity.of_forms(self.forms, self.model.source, self.model.target)

    @cached_property
    def has_forms(self) -> np.ndarray:
        """(n, 1): whether the corpus has the word in any form."""
        return np.diff(self.forms.indptr)[:, None] > 0

    @cached_property
    def own_vectors(self) -> np.ndarray:
        """(n, dim), in the run's space; 0 for a word that has none."""
        return self.model.space.look_up(self.words)[0]

    @cached_property
    def known_forms(self) -> KnownForms:
        seeds = self.model.seeds
        places, weights = heaviest(seeds.of_other_forms(self.normalized, self.lexemes), KNOWN_FORMS)
        return KnownForms(np.where(places < 0, -1, seeds.targets[places]), weights)

    @cached_property
    def is_function_word(self) -> np.ndarray:
        """(n, 1): the commonest short words, whose likeness to a target word is chance."""
        fits = [word.isalpha() and len(word) <= FUNCTION_LETTERS for word in self.normalized]
        return (fits & (self.rows >= 0) & (self.rows < FUNCTION_WORDS))[:, None]

    @cached_property
    def copies(self) -> list[str]:
        """Each word, unchanged but for the target's rules of spelling."""
        spelt = self.model.source.vocabulary.normalizer.spellings(self.words)
        return self.model.target.vocabulary.normalizer.spellings(spelt)

    @cached_property
    def readings(self) -> Readings:
        return self.model.transliterator.read(self.normalized)

    @cached_property
    def letters(self) -> np.ndarray:
        """(n, 1): how many the transliterator reads, the word's end among them."""
        return np.diff(self.readings.starts)[:, None]

    @cached_property
    def transliterations(self) -> list[str]:
        return self.readings.likeliest()

    @cached_property
    def encoder_csls(self) -> np.ndarray | None:
        """(n, the most frequent target words), if the run has an encoder."""
        return self.model.encoded.csls(self.normalized) if self.model.encoded else None
