"""Words and their row numbers."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property

from gri.text.tokens import normalize


class Vocabulary:
    """Distinct words, the most frequent first."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __getitem__(self, row: int) -> str:
        return self.words[row]

    def find(self, word: str) -> int | None:
        """The row of the word as typed, else in lower case, else in any case, else None."""
        if (row := self._exact.get(word)) is not None:
            return row
        folded = normalize(word)
        for spelling in (unicodedata.normalize("NFC", word), folded):
            if (row := self._exact.get(spelling)) is not None:
                return row
        return self._normalized.get(folded)

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _normalized(self) -> dict[str, int]:
        return {normalize(word): row for row, word in reversed(list(enumerate(self.words)))}
