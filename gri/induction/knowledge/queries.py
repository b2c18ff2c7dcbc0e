"""A batch of source words. Each thing about them is computed once, when it is first needed."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from gri.geometry.normalize import unit
from gri.induction.knowledge.precedents import FoundPrecedents
from gri.induction.knowledge.tables import Knowledge
from gri.induction.meaning.language import Families
from gri.induction.meaning.meanings import Senses
from gri.induction.space import rows_in
from gri.induction.transliteration.transliterator import Readings


class Queries:
    def __init__(self, words: Sequence[str], knowledge: Knowledge) -> None:
        self.words, self.knowledge = words, knowledge
        self.normalized = knowledge.space.source.vocabulary.normalizer.each(words)
        self.vectors, self.has_vector = knowledge.space.look_up(words)
        self.proposed: dict[str, np.ndarray] = {}  # the target rows from each source so far

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, span: slice) -> Self:
        """Some of the words, with all that has been computed of them."""
        part = copy(self)
        part.proposed = {name: rows[span] for name, rows in self.proposed.items()}
        for name, value in vars(self).items():
            if name not in ("knowledge", "proposed") and value is not None:
                vars(part)[name] = value[span]
        return part

    @cached_property
    def rows(self) -> np.ndarray:
        """In the source's vocabulary, or -1."""
        return rows_in(self.knowledge.space.source.vocabulary, self.words)

    @cached_property
    def log_ranks(self) -> np.ndarray:
        """(n, 1). A word that the corpus lacks counts as its rarest."""
        rarest = len(self.knowledge.space.source.vocabulary)
        return self.knowledge.log_rank(np.where(self.rows < 0, rarest, self.rows))[:, None]

    @cached_property
    def is_native(self) -> np.ndarray:
        """(n, 1): the commonest short words, whose likeness to a target word is chance."""
        settings = self.knowledge.settings
        fits = [word.isalpha() and len(word) <= settings.native_letters for word in self.normalized]
        return (fits & (self.rows >= 0) & (self.rows < settings.native_words))[:, None]

    @cached_property
    def copies(self) -> list[str]:
        """Each word, unchanged but for the target's rules of spelling."""
        space = self.knowledge.space
        spelt = space.source.vocabulary.normalizer.spellings(self.words)
        return space.target.vocabulary.normalizer.spellings(spelt)

    @cached_property
    def relatives(self) -> Families:
        """The words that begin like each word, weighted by how far they are also used like it."""
        knowledge, settings = self.knowledge, self.knowledge.settings
        relatives = knowledge.orthographies.source_relatives
        rows, kinship = relatives.find(self.normalized, settings.relatives)
        cosines = np.vecdot(knowledge.space.source.at(rows), self.vectors[:, None]).clip(0)
        agreement = np.where(self.vectors.any(axis=1, keepdims=True), cosines, 1)
        return Families(rows, kinship**settings.pooling_power * agreement)

    @cached_property
    def pooled_vectors(self) -> np.ndarray:
        """Each word's vector pooled with those of its relatives, as a rare form's is noisy."""
        theirs = self.knowledge.space.source.at(self.relatives.rows)
        return unit(self.vectors + (self.relatives.weights[:, None] @ theirs)[:, 0])

    @cached_property
    def readings(self) -> Readings:
        return self.knowledge.transliterator.read(self.normalized)

    @cached_property
    def letters(self) -> np.ndarray:
        """(n, 1): how many the transliterator reads, the word's end among them."""
        return np.diff(self.readings.starts)[:, None]

    @cached_property
    def transliterations(self) -> list[str]:
        return self.readings.likeliest()

    @cached_property
    def precedents(self) -> FoundPrecedents:
        settings = self.knowledge.settings
        counts = settings.precedents_by_stem, settings.precedents_by_meaning
        return self.knowledge.precedents.find(self.normalized, self.pooled_vectors, *counts)

    @cached_property
    def senses(self) -> Senses | None:
        meanings = self.knowledge.meanings
        return meanings.senses(self.normalized, self.rows, self.relatives) if meanings else None

    @cached_property
    def known_forms(self) -> FoundPrecedents | None:
        """The known pairs whose words are a regular alternation away; its strength is `kinship`."""
        meanings, known = self.knowledge.meanings, self.knowledge.precedents
        if not meanings or not self.senses:
            return None
        return meanings.known_forms(self.normalized, self.senses.vectors, known)

    @cached_property
    def encoder_csls(self) -> np.ndarray | None:
        """(n, the most frequent target words), if the run has an encoder."""
        encoded = self.knowledge.encoded
        return encoded.csls(self.normalized) if encoded else None
