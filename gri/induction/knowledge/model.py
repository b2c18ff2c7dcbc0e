"""All that is known of two languages, once some pairs join them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from gri.core.arrays import open_fields, save_fields
from gri.induction.knowledge.seeds import Seeds
from gri.induction.knowledge.similarity import Similarity
from gri.induction.space import SharedSpace
from gri.induction.transliteration.transliterator import Transliterator
from gri.language.language import Language
from gri.lexicon.links import WordLinks

if TYPE_CHECKING:
    from gri.induction.knowledge.encoder import EncodedTargets

FORMAT_VERSION = 3
GLOSSES = 10_000  # lemmas, the most used, which are nearly all that a dictionary's glosses have
EVERYDAY = 1e-4  # the share of everyday use from which a word is as likely a gloss as any
UNUSUAL = 0.1  # a penalty, as in CSLS, for each factor of e by which a lexeme is rarer


@dataclass(frozen=True)
class BilingualModel:
    source: Language
    target: Language
    space: SharedSpace  # of each form's own vector, by the run's mapping
    seeds: Seeds
    similarity: Similarity
    transliterator: Transliterator
    links: WordLinks
    encoded: "EncodedTargets | None" = None

    @cached_property
    def unusualness(self) -> np.ndarray:
        """(target words,): a penalty for what a dictionary would seldom give as a gloss."""
        return UNUSUAL * np.log(EVERYDAY / self.target.everyday_lexemes).clip(0)

    @cached_property
    def glosses(self) -> np.ndarray:
        """The rows of the target's everyday lemmas, of those that are compared by meaning."""
        rows = np.arange(len(self.similarity.targets))
        lemmas = rows[self.target.morphology.lemmas[rows] == rows]
        lemmas = lemmas if len(lemmas) else rows
        return np.sort(lemmas[self.unusualness[lemmas].argsort(kind="stable")[:GLOSSES]])

    @cached_property
    def linked_lexemes(self) -> np.ndarray:
        """(target words,): how often each lexeme occurs in the aligned lines."""
        return self.links.target_counts @ self.target.morphology.lexemes

    def save(self, folder: Path) -> None:
        """The space is stored by the translator, as that of any other kind is."""
        self.source.save(folder / "source")
        self.target.save(folder / "target")
        if self.encoded:
            self.encoded.save(folder / "encoder")
        apart = "source", "target", "space", "encoded"
        save_fields(folder / "bilingual", FORMAT_VERSION, self, leave_out=apart)

    @classmethod
    def open(cls, folder: Path, space: SharedSpace, has_encoder: bool) -> Self:
        encoded = None
        if has_encoder:
            from gri.induction.knowledge.encoder import EncodedTargets

            encoded = EncodedTargets.open(folder / "encoder")
        apart = {side: Language.open(folder / side) for side in ("source", "target")}
        stored = folder / "bilingual"
        return open_fields(stored, FORMAT_VERSION, cls, space=space, encoded=encoded, **apart)
