"""Parts of speech and lemmas of English words, looked up out of context."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution

from lemminflect import getAllLemmas

from gri.core.files import read_lines

PARTS_OF_SPEECH = "noun", "name", "verb", "adjective", "adverb", "other", "unknown"
_PENN_TAGS = {"NNP": "name", "NN": "noun", "VB": "verb", "JJ": "adjective", "RB": "adverb"}
_SHORT = 4  # letters; every language in Latin script shares some words of this length with English


def part_of_speech(word: str) -> str:
    """By the word's commonest tag in Brill's lexicon.

    >>> [part_of_speech(word) for word in ("windows", "went", "london", "the", "qzx")]
    ['noun', 'verb', 'name', 'other', 'unknown']
    """
    tags = _commonest_tags()
    tag = tags.get(word) or tags.get(word.lower()) or tags.get(word.capitalize())
    if not tag:
        return "unknown"
    return next((part for start, part in _PENN_TAGS.items() if tag.startswith(start)), "other")


def lemmas(word: str) -> set[str]:
    """The word and all that it may be a form of. One that is not listed may end in -s or -'s.

    >>> sorted(lemmas("mice")), sorted(lemmas("hryvnias"))
    (['mice', 'mouse'], ['hryvnia', 'hryvnias'])
    """
    word = word.lower()
    bare = word.removesuffix("'s")
    listed = {lemma for found in getAllLemmas(bare).values() for lemma in found}
    return {word, bare} | (listed or ({bare.removesuffix("s")} if len(bare) > _SHORT else set()))


def is_english(words: Iterable[str]) -> bool:
    """Whether the lexicon knows most of the longer words."""
    known = [part_of_speech(word) != "unknown" for word in words if len(word) > _SHORT]
    return 2 * sum(known) > len(known)


@cache
def _commonest_tags() -> dict[str, str]:
    # TextBlob ships the lexicon. Importing it would load NLTK, and take longer than the report.
    path = str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt"))
    rows = (line.split() for _, line in read_lines(path) if not line.startswith(";;;"))
    return {row[0]: row[1] for row in rows}
