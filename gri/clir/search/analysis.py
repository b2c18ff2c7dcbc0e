"""From text to index terms. Documents and queries pass through the same `Analyzer`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex
import Stemmer

from gri.clir.search.segmentation import LongestMatch, sudachi_words
from gri.core.errors import InputError
from gri.text.normalizer import SHORTEST_STEM, Normalizer

log = logging.getLogger(__name__)

UNSPACED_LANGUAGES = {"ja", "zh", "ko", "th", "lo", "km", "my"}

# Among bigrams, a character that may be a whole word is also counted alone, under this mark.
CHARACTER_MARK = "*"
# Korean has spaces, and its particles follow the noun, so there only a first syllable may be one.
_WORD_CHARACTER = regex.compile(r"\p{Han}|(?<!\p{Hangul})\p{Hangul}")


def stemmer(lang: str) -> Stemmer.Stemmer | None:
    """Snowball's stemmer for a language code, if it has one."""
    try:
        return Stemmer.Stemmer(lang, 0)
    except KeyError:
        return None


class AffixStemmer:
    """Strips the longest prefix that leaves a stem, and then the longest such suffix.

    >>> AffixStemmer(["-s", "-ings", "re-"])("rebuildings")
    'build'
    """

    def __init__(self, affixes: Iterable[str]) -> None:
        longest_first = sorted(affixes, key=len, reverse=True)
        self._prefixes = [affix[:-1] for affix in longest_first if affix.endswith("-")]
        self._suffixes = [affix[1:] for affix in longest_first if affix.startswith("-")]

    def __call__(self, word: str) -> str:
        word = _first_stem(word, map(word.removeprefix, self._prefixes))
        return _first_stem(word, map(word.removesuffix, self._suffixes))


def _first_stem(word: str, cuts: Iterable[str]) -> str:
    return next((stem for stem in cuts if SHORTEST_STEM <= len(stem) < len(word)), word)


class Analyzer:
    """`tokens` is `words`, `bigram`, `longest` (against `dictionary`) or `sudachi`.

    `stem` says whether Snowball stems, or lists the affixes to strip in its place. An index
    records it as `stems`.
    """

    def __init__(
        self,
        lang: str = "en",
        tokens: str = "auto",
        stem: bool | list[str] | None = None,
        dictionary: Sequence[str] = (),
        rules: Normalizer | None = None,
    ) -> None:
        self.normalizer = replace(rules or Normalizer(), lang=lang)
        if tokens == "auto":
            unspaced = lang in UNSPACED_LANGUAGES
            tokens = "longest" if dictionary else "bigram" if unspaced else "words"
        if tokens == "longest" and not dictionary:
            raise InputError("tokens=longest needs terms=, a word list or EDICT")
        self.snowball = stemmer(lang) if tokens == "words" else None
        self.affixes = stem if isinstance(stem, list) and tokens == "words" else []
        self._stripper = AffixStemmer(self.affixes)
        if stem and not (self.snowball or self.affixes):
            log.warning("lang=%s tokens=%s has no stemmer, so words are kept whole", lang, tokens)
        self.lang, self.tokens, self.dictionary = lang, tokens, list(dictionary)
        self.stems = self.affixes or (stem is not False and self.snowball is not None)
        self.counts_characters = tokens == "bigram" and self.normalizer.version > 1
        self._longest = LongestMatch(dictionary)

    def terms(self, text: str) -> list[str]:
        """What a query looks for. A word of one character is found inside any bigram."""
        tokens = self.unstemmed(text)
        if self.counts_characters:
            return [CHARACTER_MARK + t if _WORD_CHARACTER.fullmatch(t) else t for t in tokens]
        return [self.stem(token) for token in tokens]

    def characters(self, text: str) -> list[str]:
        """The terms that a document has beside its `unstemmed` ones."""
        return self._characters(self.normalizer(text))

    def document_tokens(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """Each text's `unstemmed` and `characters`. Normalising many at once is far faster."""
        if self.normalizer.version == 1 or self.tokens == "sudachi":
            yield from map(self.unstemmed, texts)
            return
        for words in self.normalizer.split_each(texts):
            characters = self._characters(" ".join(words)) if self.counts_characters else []
            yield self._segmented(words, compounds=True) + characters

    def stem(self, token: str) -> str:
        if self.affixes:
            return self._stripper(token)
        return self.snowball.stemWord(token) if self.snowball and self.stems else token

    def unstemmed(self, text: str) -> list[str]:
        """The words and, under longest match, a compound of each two adjacent ones."""
        if self.tokens == "sudachi":
            return self.words(text)
        return self._segmented(self.normalizer.split(text), compounds=True)

    def words(self, text: str) -> list[str]:
        if self.tokens == "sudachi":
            return sudachi_words(self.normalizer(text))
        return self._segmented(self.normalizer.split(text), compounds=False)

    def components(self, term: str) -> list[str]:
        """The parts of a compound or phrase; a simple word is its own only part."""
        if self.tokens == "sudachi":
            return sudachi_words(term, shortest=True)
        words = self.words(term)
        if self.tokens == "longest" and len(words) == 1:
            return self._longest.components(words[0])
        return words

    def _segmented(self, words: list[str], compounds: bool) -> list[str]:
        if self.tokens == "words":
            return words
        # In text without spaces, a mark between two letters parts words.
        runs = " ".join(words).replace("'", " ").replace("·", " ").split()
        if self.tokens == "bigram":
            return [run[i : i + 2] for run in runs for i in range(max(len(run) - 1, 1))]
        phrases = [phrase for run in runs for phrase in self._longest.phrases(run)]
        joined = [a + b for phrase in phrases for a, b in pairwise(phrase)] if compounds else []
        return [word for phrase in phrases for word in phrase] + joined

    def _characters(self, normalized: str) -> list[str]:
        found = _WORD_CHARACTER.findall(normalized) if self.counts_characters else ()
        return [CHARACTER_MARK + character for character in found]
