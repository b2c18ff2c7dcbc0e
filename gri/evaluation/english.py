"""Parts of speech and lemmas of English words, looked up out of context."""

from collections.abc import Iterable

from lemminflect import getAllInflections, getAllLemmas

from gri.data.vocabulary import Vocabulary

_TAGS = {"NOUN": "noun", "VERB": "verb", "ADJ": "adjective", "ADV": "adverb"}
PARTS_OF_SPEECH = *_TAGS.values(), "other"
_SHORT = 4  # letters; every language in Latin script shares some words of this length with English
_PLURAL_SHARE = 0.2  # a word whose plural is rarer than this, beside itself, is an adjective


def part_of_speech(word: str, corpus: Vocabulary) -> str:
    """The commonest one, by the forms that the corpus shows. `other` does not inflect.

    >>> corpus = Vocabulary(["walked", "walking", "window", "walk"])
    >>> [part_of_speech(word, corpus) for word in ("window", "walk", "london")]
    ['noun', 'verb', 'other']
    """

    def frequency(form: str) -> float:  # by Zipf's law
        return 0 if (row := corpus.find(form)) is None else 1 / (row + 10)

    parts = getAllLemmas(word := word.lower())
    if "VERB" in parts:
        forms = getAllInflections(verb := parts["VERB"][0], "VERB")
        if sum(map(frequency, {*forms.get("VBD", ()), *forms.get("VBG", ())})) > frequency(verb):
            return "verb"
    if "ADJ" in parts and frequency(word + "s") <= _PLURAL_SHARE * frequency(word):
        return "adjective"
    return next((name for tag, name in _TAGS.items() if tag in parts), "other")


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
    known = [bool(getAllLemmas(word.lower())) for word in words if len(word) > _SHORT]
    return 2 * sum(known) > len(known)
