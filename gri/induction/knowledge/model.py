"""All that is known of two languages, once some pairs join them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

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
