"""The other forms of each target word: those that are spelt like it, and used like it too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gri.core.threads import in_threads, spans
from gri.induction.knowledge.relatives import Relatives
from gri.induction.knowledge.settings import KnowledgeSettings

BLOCK = 256  # words whose relatives' vectors are held at once


@dataclass(frozen=True)
class Lookalikes:
    """Each word's relatives by spelling, which stay the same from one map to the next."""

    rows: np.ndarray  # (words, relatives)
    kinship: np.ndarray

    @classmethod
    def of(cls, words: Sequence[str], settings: KnowledgeSettings) -> Self:
        relatives = Relatives.of(words, settings.stem_letters, settings.shortest_stem)
        found = in_threads(
            lambda block: relatives.find(words[block], settings.relatives), spans(len(words), BLOCK)
        )
        return cls(*map(np.vstack, zip(*found, strict=True)))

    def forms(self, vectors: np.ndarray, settings: KnowledgeSettings) -> np.ndarray:
        """(words, forms): the rows of each word's closest forms, and then -1."""

        def of_block(block: slice) -> np.ndarray:
            rows, kinship = self.rows[block], self.kinship[block]
            is_alike = kinship > settings.form_kinship  # the others' vectors need not be fetched
            cosines = (vectors[rows * is_alike] @ vectors[block, :, None])[..., 0]
            is_form = is_alike & (cosines > settings.form_cosine)
            closeness = np.where(
                is_form, kinship + cosines - settings.form_rarity * np.log1p(rows), -np.inf
            )
            best = (-closeness).argsort(axis=1, kind="stable")[:, : settings.forms]
            return np.take_along_axis(np.where(is_form, rows, -1), best, axis=1)

        return np.vstack(in_threads(of_block, spans(len(vectors), BLOCK)))
