"""What the two word lists show by themselves, and so is worked out once for a whole fit."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Self

from gri.data.vocabulary import Vocabulary
from gri.induction.knowledge.relatives import Relatives
from gri.induction.knowledge.settings import KnowledgeSettings
from gri.induction.transliteration.spelling import Spellings


@dataclass(frozen=True)
class Orthographies:
    source_alphabet: str
    target_alphabet: str
    source_relatives: Relatives
    target_spellings: Spellings

    @classmethod
    def of(cls, source: Vocabulary, target: Vocabulary, settings: KnowledgeSettings) -> Self:
        return cls(
            _alphabet(source, settings.rare_letter),
            _alphabet(target, settings.rare_letter),
            Relatives.of(source.normalized, settings.stem_letters, settings.shortest_stem),
            Spellings.of(target.normalized, settings.trigram_smoothing),
        )

    def is_source_word(self, word: str) -> bool:
        """One word, mostly in letters that the source language has."""
        known = sum(letter in self.source_alphabet for letter in word)
        return len(word.split()) == 1 and 2 * known > len(word)


def _alphabet(vocabulary: Vocabulary, least_share: float) -> str:
    counts = Counter(chain.from_iterable(map(set, vocabulary.normalized)))
    return "".join(sorted(c for c, n in counts.items() if n >= least_share * len(vocabulary)))
