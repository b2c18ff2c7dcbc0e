"""`Lexicon`: the pairs that people have given, accepted and rejected. No guess is stored here."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, Self

from gri.core.arrays import open_folder, save_folder
from gri.formats.entries import Entry
from gri.text.normalizer import Normalizer

FORMAT_VERSION = 1

Candidates = list[tuple[str, float]]  # (translation, score), the best first
WordPairs = tuple[tuple[str, str], ...]  # (word, translation), as they were typed
Respellings = dict[str, str]


class Origin(StrEnum):
    GIVEN = "given"  # in a dictionary
    ACCEPTED = "accepted"  # by an editor
    REJECTED = "rejected"


class Pair(NamedTuple):
    word: str
    translation: str
    origin: Origin = Origin.GIVEN
    file: str = ""  # the name of the one that says so
    round: int = 0  # of corrections; a sheet has that of the run that it was exported from, plus 1


class Cell(NamedTuple):
    """What an editor typed beside a headword, other than a translation."""

    word: str
    column: str
    text: str
    is_reverse: bool = False  # the headword is of the target language
    file: str = ""
    round: int = 0


@dataclass(frozen=True)
class Lexicon:
    """A word's accepted translations are in the editor's order of preference."""

    pairs: tuple[Pair, ...] = ()
    source: Normalizer = field(default=Normalizer(), compare=False)
    target: Normalizer = field(default=Normalizer(), compare=False)
    # For each side, the normalised words that its corpus spells otherwise, and how it spells them.
    in_text: tuple[Respellings, Respellings] = field(default=({}, {}), compare=False)
    read_entries: Callable[[], Iterable[Entry]] = field(default=tuple, compare=False, repr=False)
    cells: tuple[Cell, ...] = ()

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """What the dictionaries say besides: senses, parts of speech, variants, forms, examples."""
        return tuple(self.read_entries())

    def __bool__(self) -> bool:
        return bool(self.pairs or self.cells)

    @property
    def given(self) -> WordPairs:
        return self._of_origin(Origin.GIVEN)

    @property
    def accepted(self) -> WordPairs:
        return self._of_origin(Origin.ACCEPTED)

    @property
    def rejected(self) -> WordPairs:
        return self._of_origin(Origin.REJECTED)

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(pair.word for pair in self.pairs))

    @property
    def verdicts(self) -> Self:
        """The part that editors have judged."""
        return self.where(lambda pair: pair.origin is not Origin.GIVEN)

    @property
    def next_round(self) -> int:
        return 1 + max([0, *(p.round for p in self.pairs), *(cell.round for cell in self.cells)])

    def where(self, keeps: Callable[[Pair], bool]) -> Self:
        return replace(self, pairs=tuple(filter(keeps, self.pairs)))

    def reversed(self) -> Self:
        pairs = tuple(Pair(to, word, *rest) for word, to, *rest in self.pairs)  # type: ignore[arg-type]
        cells = tuple(cell._replace(is_reverse=not cell.is_reverse) for cell in self.cells)
        return type(self)(pairs, self.target, self.source, self.in_text[::-1], cells=cells)

    def overruled_by(self, later: Iterable[Pair]) -> Self:
        """What is said later of a pair replaces what was said of it, and comes first."""
        added = replace(self, pairs=tuple(later))
        kept = self.where(lambda pair: not added.origin(pair.word, pair.translation))
        return replace(self, pairs=added.pairs + kept.pairs)

    def says_the_same_as(self, other: "Lexicon") -> bool:
        """Whether every word would get the same answers and the same entry."""
        ours, theirs = ({cell[:4] for cell in each.cells} for each in (self, other))
        return self._opinions() == other._opinions() and ours == theirs

    def origin(self, word: str, translation: str) -> Origin | None:
        pair = self.pair(word, translation)
        return pair and pair.origin

    def pair(self, word: str, translation: str) -> Pair | None:
        return self.pairs_of(word).get(self._translation_key(translation))

    def pairs_of(self, word: str) -> dict[str, Pair]:
        """By the normalised translation."""
        if not self.pairs:
            return {}
        key = _key(word, self.source)
        found = self._by_word.get(key) or self._by_word.get(self.source.signs.bare(key))
        if found or key.isalpha():
            return found or {}
        return self._by_word.get(" ".join(self.source.tokenize(word)), {})  # without punctuation

    def translations(self, word: str) -> list[str]:
        """The accepted ones, and then the given."""
        pairs = self.pairs_of(word).values()
        origins = Origin.ACCEPTED, Origin.GIVEN
        return [pair.translation for origin in origins for pair in pairs if pair.origin is origin]

    def applied(self, word: str, guesses: Candidates) -> Candidates:
        """Accepted translations come first, and then given ones in the order of the guesses.

        They score 1, or as much as the best guess if that is more. Rejected ones never come.
        """
        if not (said := self.pairs_of(word)):
            return guesses
        keys = [self._translation_key(guess) for guess, _ in guesses]
        others = [guess for guess, key in zip(guesses, keys, strict=True) if key not in said]
        accepted = [pair for pair in said.values() if pair.origin is Origin.ACCEPTED]
        in_order = (said[key] for key in dict.fromkeys([*keys, *said]) if key in said)
        given = [pair for pair in in_order if pair.origin is Origin.GIVEN]
        certain = max([1.0, *(score for _, score in others)])
        return [(pair.translation, certain) for pair in accepted + given] + others

    def save(self, folder: Path) -> None:
        rules = {"source": asdict(self.source), "target": asdict(self.target)}
        save_entries(folder / "entries", self.entries)
        said = {"pairs": self.pairs, "cells": self.cells, "in_text": self.in_text}
        save_folder(folder, FORMAT_VERSION, **said, **rules)

    @classmethod
    def open(cls, folder: Path) -> Self:
        stored = open_folder(folder, FORMAT_VERSION)
        pairs = (
            Pair(word, to, Origin(origin), *more) for word, to, origin, *more in stored["pairs"]
        )
        cells = tuple(map(Cell._make, stored.get("cells", ())))
        rules = Normalizer(**stored["source"]), Normalizer(**stored["target"])
        ours, theirs = stored.get("in_text", ({}, {}))
        entries = partial(open_entries, folder / "entries")
        return cls(tuple(pairs), *rules, (ours, theirs), entries, cells)

    def _translation_key(self, translation: str) -> str:
        key = _key(translation, self.target)
        return self.in_text[1].get(key, key)

    def _of_origin(self, origin: Origin) -> WordPairs:
        return tuple((pair.word, pair.translation) for pair in self.pairs if pair.origin is origin)

    def _opinions(self) -> dict[str, tuple[list[str], set[str]]]:
        return {word: (self.translations(word), set(said)) for word, said in self._by_word.items()}

    @cached_property
    def _by_word(self) -> dict[str, dict[str, Pair]]:
        words = self.source.each([pair.word for pair in self.pairs])
        keys = self.target.each([pair.translation for pair in self.pairs])
        found: dict[str, dict[str, Pair]] = {}
        for word, key, pair in zip(words, keys, self.pairs, strict=True):
            word, key = " ".join(word.split()), " ".join(key.split())
            bare = word if word.isalpha() else " ".join(self.source.tokenize(pair.word))
            is_punctuated = bare and word.strip("-") == word  # and no affix, which is another word
            for spelling in (
                word,
                self.in_text[0].get(word, word),
                bare if is_punctuated else word,
            ):
                found.setdefault(spelling, {}).setdefault(self.in_text[1].get(key, key), pair)
        return found


def save_entries(folder: Path, entries: tuple[Entry, ...]) -> None:
    if entries:
        save_folder(folder, FORMAT_VERSION, entries=entries)


def open_entries(folder: Path) -> Iterable[Entry]:
    stored = open_folder(folder, FORMAT_VERSION)["entries"] if folder.exists() else ()
    return map(Entry.from_json, stored)


def _key(text: str, normalizer: Normalizer) -> str:
    return " ".join(normalizer(text).split())
