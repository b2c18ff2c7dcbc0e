"""A batch of source words. Each thing about them is computed once, when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from gri.geometry.normalize import unit
from gri.geometry.sparse import heaviest, scaled_rows, used_columns
from gri.induction.knowledge.model import BilingualModel
from gri.induction.knowledge.similarity import Similarities
from gri.induction.transliteration.transliterator import Readings

TYPED_NAME = 0.6  # that an unseen word which is typed with a capital is a name
KNOWN_FORMS = 8  # seeds that are other forms of a word are read
FUNCTION_WORDS, FUNCTION_LETTERS = 500, 3  # the commonest words, if they are this short


class KnownForms(NamedTuple):
    targets: np.ndarray  # (words, KNOWN_FORMS): the rows of their translations, or -1
    weights: np.ndarray  # how surely each is a form of the word, times its own weight


class Linked(NamedTuple):
    own: csr_array  # (words, target words): the expected number of links
    occurrences: np.ndarray  # (words, 1), in the lines
    pooled: csr_array  # (words, target lexemes): those of all the word's forms
    pooled_occurrences: np.ndarray


class Queries:
    """Source words, as they were typed (`words`) and as they are matched (`normalized`)."""

    def __init__(self, words: Sequence[str], model: BilingualModel) -> None:
        self.words, self.model = words, model
        self.normalized = model.source.vocabulary.as_in_text(words)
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
        unseen = (
            is_short | (commonest < 0) | [w in source.morphology.cited for w in self.normalized]
        )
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
    def linked(self) -> Linked:
        """What aligned lines link to the word, and to any of its forms."""
        links, lexemes = self.model.links, self.model.target.morphology.lexemes
        is_seen = self.rows >= 0
        return Linked(
            scaled_rows(links.counts[self.rows], is_seen),
            (links.source_counts[self.rows] * is_seen)[:, None],
            self.forms @ links.counts @ lexemes,
            (self.forms @ links.source_counts)[:, None],
        )

    @cached_property
    def linked_meanings(self) -> np.ndarray:
        """(n, dim): the mean of the linked words' vectors, by which their synonyms are found."""
        targets = self.model.similarity.targets
        weights, rows = used_columns(self.linked.pooled[:, : len(targets)].power(2))
        return unit(weights @ np.asarray(targets)[rows])

    @cached_property
    def capitals(self) -> np.ndarray:
        """(n, 1): how often it has a capital inside a sentence. An unseen word is as typed."""
        typed = [word[:1].isupper() and not word.isupper() for word in self.words]
        shares = self.model.source.cooccurrence.capitals[self.rows]
        return np.where(self.rows < 0, TYPED_NAME * np.array(typed), shares)[:, None]

    @cached_property
    def is_number(self) -> np.ndarray:
        return np.array([[word.isdigit()] for word in self.normalized])

    @cached_property
    def is_function_word(self) -> np.ndarray:
        """(n, 1): the commonest short words, whose likeness to a target word is chance."""
        fits = [word.isalpha() and len(word) <= FUNCTION_LETTERS for word in self.normalized]
        return (fits & (self.rows >= 0) & (self.rows < FUNCTION_WORDS))[:, None]

    @cached_property
    def copies(self) -> list[str]:
        """Each word, unchanged but for the target's rules of spelling."""
        spelt = self.model.source.vocabulary.normalizer.spellings(self.words)
        spelt = [
            key if key.isdigit() else word for word, key in zip(spelt, self.normalized, strict=True)
        ]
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
