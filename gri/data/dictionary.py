"""Word pairs, and their division into train, dev and test."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gri.data.vocabulary import Vocabulary


@dataclass(frozen=True)
class Dictionary:
    pairs: tuple[tuple[str, str], ...]

    def translations(self) -> dict[str, list[str]]:
        """Each distinct source word with its translations, in file order."""
        grouped: dict[str, list[str]] = {}
        for source, target in self.pairs:
            grouped.setdefault(source, []).append(target)
        return grouped

    def rows(self, source: Vocabulary, target: Vocabulary) -> Tensor:
        """The (n, 2) rows of the pairs that both vocabularies know, in file order."""
        found = dict.fromkeys((source.find(s), target.find(t)) for s, t in self.pairs)
        return torch.tensor([pair for pair in found if None not in pair], dtype=torch.long).view(
            -1, 2
        )


@dataclass(frozen=True)
class Splits:
    train: Dictionary
    dev: Dictionary | None = None
    test: Dictionary | None = None
