"""All that is known of two languages, once they are mapped by some pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from gri.core.arrays import open_fields, save_fields
from gri.induction.knowledge.lookalikes import Lookalikes
from gri.induction.knowledge.orthographies import Orthographies
from gri.induction.knowledge.precedents import Pair, Precedents
from gri.induction.knowledge.settings import KnowledgeSettings
from gri.induction.meaning.meanings import Meanings
from gri.induction.space import FORMAT_VERSION, SharedSpace
from gri.induction.transliteration.transliterator import Transliterator

if TYPE_CHECKING:
    from gri.induction.knowledge.encoder import EncodedTargets

_STORED_APART = "space", "settings", "encoded", "meanings"


@dataclass(frozen=True)
class Knowledge:
    space: SharedSpace
    settings: KnowledgeSettings
    orthographies: Orthographies
    transliterator: Transliterator
    precedents: Precedents
    seeds: dict[str, list[str]]  # the given translations of each normalised word
    forms: np.ndarray  # (targets, forms): the rows of each target word's other forms, or -1
    penalty: np.ndarray  # (targets,): CSLS's hubness, and more for a rare word
    encoded: "EncodedTargets | None" = None
    meanings: Meanings | None = None

    @classmethod
    def of(
        cls,
        space: SharedSpace,
        settings: KnowledgeSettings,
        orthographies: Orthographies,
        lookalikes: Lookalikes,
        transliterator: Transliterator,
        pairs: Sequence[Pair],
        encoded: "EncodedTargets | None" = None,
    ) -> Self:
        seeds: dict[str, list[str]] = {}
        for pair in pairs:
            if pair.probability == 1:
                word = space.source.vocabulary.normalizer(pair.word)
                seeds.setdefault(word, []).append(pair.translation)
        ranks = np.arange(len(space.target.vocabulary), dtype=np.float32)
        penalty = space.hubness_array + settings.rarity * np.log1p(ranks / settings.common_words)
        precedents = Precedents.of(pairs, space, settings)
        forms = lookalikes.forms(space.target.array, settings)
        tables = orthographies, transliterator, precedents, seeds, forms, penalty
        return cls(space, settings, *tables, encoded)

    @cached_property
    def target_words(self) -> np.ndarray:
        return np.array(self.space.target.vocabulary.words, dtype=object)

    def could_be_target(self, word: str) -> bool:
        """Whether the target has the word, or at least all of its letters."""
        in_alphabet = all(letter in self.orthographies.target_alphabet for letter in word)
        return in_alphabet or self.space.target.vocabulary.find(word) is not None

    def log_rank(self, rows: np.ndarray) -> np.ndarray:
        return np.log(rows + self.settings.rank_offset)

    def save(self, folder: Path) -> None:
        save_fields(folder, FORMAT_VERSION, self, leave_out=_STORED_APART)

    @classmethod
    def open(
        cls,
        folder: Path,
        space: SharedSpace,
        settings: KnowledgeSettings,
        encoded: "EncodedTargets | None",
        meanings: Meanings | None = None,
    ) -> Self:
        apart = dict(zip(_STORED_APART, (space, settings, encoded, meanings), strict=True))
        return open_fields(folder, FORMAT_VERSION, cls, **apart)
