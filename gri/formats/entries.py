"""A dictionary's entries, with all that a lexicographer says of a word besides its translations."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from gri.formats import typed
from gri.text.languages import find_language, same_language

LONGEST_GLOSS = 3  # words; what is longer is a definition
# An interlinear gloss has no spaces. In `3SG.POSS` the stop parts labels, and stays.
_SPACE_IN_GLOSS = re.compile(r"(?<=[^\W\d_])_(?=[^\W\d_])|(?<=[^\W\d_A-Z])\.(?=[^\W\d_A-Z](?!\.))")
_LANGUAGE_PAIR = re.compile(r"(?<![a-z])(?=([a-z]{2,3})-([a-z]{2,3})\.)")


class Example(NamedTuple):
    text: str
    translation: str = ""


class Sense(NamedTuple):
    translations: tuple[str, ...]
    part_of_speech: str = ""
    definition: str = ""
    examples: tuple[Example, ...] = ()
    notes: tuple[str, ...] = ()


class Entry(NamedTuple):
    headword: str
    senses: tuple[Sense, ...]
    variants: tuple[str, ...] = ()  # other spellings of the headword
    forms: tuple[str, ...] = ()  # inflected
    notes: tuple[str, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()  # any others, each with its name
    line: int = 0

    @property
    def translations(self) -> tuple[str, ...]:
        return distinct(each for sense in self.senses for each in sense.translations)

    def reversed(self) -> list[Self]:
        """An entry for each translation."""
        return [
            type(self)(word, (Sense((self.headword,), sense.part_of_speech),), line=self.line)
            for sense in self.senses
            for word in sense.translations
        ]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> Self:
        headword, senses, variants, forms, notes, fields, line = stored
        senses = tuple(
            Sense(tuple(words), part, definition, tuple(map(Example._make, examples)), tuple(said))
            for words, part, definition, examples, said in senses
        )
        named = tuple((name, value) for name, value in fields)
        return cls(headword, senses, tuple(variants), tuple(forms), tuple(notes), named, line)


def translations_in(glosses: Iterable[str], definitions: Iterable[str] = ()) -> tuple[str, ...]:
    """The glosses, and the short items of the definitions. Failing those, a whole definition.

    >>> translations_in(["sand.drawing; 3SG.POSS"], ["picture (in sand), a line that is drawn out"])
    ('sand drawing', '3SG.POSS', 'picture')
    """
    definitions = [text for each in definitions if (text := typed.plain(each))]
    spaced = (item if "$" in item else _SPACE_IN_GLOSS.sub(" ", item) for item in listed(glosses))
    short = (
        item
        for definition in definitions
        for clause in typed.without_remarks(definition).split(";")
        for item in _before_prose(typed.items(clause.strip()))
    )
    words = (each for each in (*spaced, *short) if any(map(str.isalnum, each)))  # not `?`
    return distinct(words) or tuple(definitions[:1])


def listed(cells: Iterable[str]) -> tuple[str, ...]:
    return distinct(item for cell in cells for item in typed.items(typed.plain(cell)))


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))


def is_named_backwards(path: str | Path, langs: Sequence[str | None]) -> bool:
    """Whether a name such as `wol-fra.tei` has the source last, or the target first."""
    pairs = _LANGUAGE_PAIR.findall(Path(path).name.lower())
    named = [find_language(code) for code in pairs[-1]] if pairs else []

    def agreements(tags: Sequence[str | None]) -> int:
        both = zip(tags, (lang and find_language(lang) for lang in langs), strict=False)
        return sum(bool(tag and lang and same_language(tag, lang)) for tag, lang in both)

    return agreements(named[::-1]) > agreements(named)


def _before_prose(items: list[str]) -> Iterable[str]:
    """After a long stretch, a comma is the definition's own, and lists nothing."""
    for item in items:
        if len(item.split()) > LONGEST_GLOSS or item[:1] == "[":
            return
        yield item
