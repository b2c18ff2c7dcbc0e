"""Words and their row numbers."""

import unicodedata
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from gri.core.arrays import open_folder, save_folder
from gri.text.equivalents import without_marks
from gri.text.normalizer import Normalizer
from gri.text.tokens import LINE_END
from gri.text.word_index import WordIndex, alphabetical_order

FORMAT_VERSION = 1
_ANY_LANGUAGE = Normalizer()


class Vocabulary:
    """Distinct words, the most frequent first."""

    def __init__(self, words: Iterable[str], normalizer: Normalizer = _ANY_LANGUAGE) -> None:
        self.words = list(words)
        self.normalizer = normalizer

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __getitem__(self, row: int) -> str:
        return self.words[row]

    def find(self, word: str) -> int | None:
        """The row of the word as typed, else in lower case, else in any spelling, else None."""
        if (row := self._exact.get(word)) is not None:
            return row
        for spelling in (unicodedata.normalize("NFC", word), self.normalizer.spelling(word)):
            if (row := self._exact.get(spelling)) is not None:
                return row
        rows = map(self._normalized.get, self.normalizer.readings(word))
        return next((row for row in rows if row is not None), None)

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row, or -1."""
        return np.array([-1 if row is None else row for row in map(self.find, words)], np.int64)

    def for_headwords(self, headwords: Sequence[str]) -> Self:
        """It finds them without the tone and length marks that its own words do not have."""
        fitted = type(self)(self.words, self.normalizer.for_text(self.normalized, headwords))
        vars(fitted)["normalized"] = self.normalized
        return fitted

    def as_in_text(self, words: Sequence[str]) -> list[str]:
        """Each word normalised, in the vocabulary's spelling where it has one."""
        rows = map(self.find, words)
        spelt = [word if row is None else self[row] for word, row in zip(words, rows, strict=True)]
        return self.normalizer.each(spelt)

    def is_phrase(self, text: str) -> bool:
        """Whether it is several words. A vector file may list those as one."""
        return len(_words_of(text)) > 1 and self.find(text) is None

    def save(self, folder: Path) -> None:
        """With what `find` would otherwise work out from every word."""
        words, forms = self.words, self._normalized.items()
        save_folder(
            folder,
            FORMAT_VERSION,
            words=words,
            normalizer=asdict(self.normalizer),
            order=alphabetical_order(words),
            other_forms={form: row for form, row in forms if form != words[row]},
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        parts = open_folder(folder, FORMAT_VERSION)
        vocabulary = cls(parts["words"], Normalizer(**parts["normalizer"]))
        exact: Any = WordIndex(vocabulary.words, parts["order"])
        vars(vocabulary).update(_exact=exact, _normalized=ChainMap(parts["other_forms"], exact))
        return vocabulary

    def has_words(self, text: str) -> bool:
        """Whether it has the word, or every word of the phrase."""
        words = [text] if self.find(text) is not None else _words_of(text)
        return all(self.find(word) is not None for word in words)

    @cached_property
    def array(self) -> np.ndarray:
        """The words, to be indexed by arrays of rows."""
        return np.array(self.words, dtype=object)

    @cached_property
    def normalized(self) -> list[str]:
        """Each word in the form by which it is matched."""
        return self.normalizer.each(self.words)

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _normalized(self) -> dict[str, int]:
        """The first row of each form. A word's other readings count only where none has it."""
        rows = self._unmarked() | {
            reading: row
            for row, word in reversed(list(enumerate(self.words)))
            if "I" in word
            for reading in self.normalizer.readings(word)
        }
        return rows | dict(zip(reversed(self.normalized), reversed(range(len(self))), strict=True))

    def _unmarked(self) -> dict[str, int]:
        """Words without their optional marks, where that leaves no doubt which one is meant."""
        if not self.normalizer.optional:
            return {}
        bare = without_marks(LINE_END.join(self.normalized), self.normalizer.optional).split(
            LINE_END
        )
        found: dict[str, list[int]] = {}
        for row, (word, form) in enumerate(zip(self.normalized, bare, strict=False)):
            if form != word:
                found.setdefault(self.normalizer.unmarked(word), []).append(row)
        return {form: rows[0] for form, rows in found.items() if len(rows) == 1}


def _words_of(phrase: str) -> list[str]:
    """A Tibetan word that was not kept whole is a phrase of its syllables."""
    return phrase.replace("་", " ").split()
