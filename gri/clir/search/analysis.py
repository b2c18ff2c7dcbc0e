"""From text to index terms. Documents and queries pass through the same `Analyzer`."""

import logging
from collections.abc import Sequence
from itertools import pairwise

import regex
import Stemmer

from gri.clir.search.segmentation import LongestMatch, sudachi_words
from gri.core.errors import InputError
from gri.text.tokens import normalize

log = logging.getLogger(__name__)

UNSPACED_LANGUAGES = {"ja", "zh", "ko", "th", "lo", "km", "my"}

# An apostrophe separates index terms, so that `Harlem's` and `l'église` match without a stemmer.
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ASCII_WORDS = bytes(ord(c.lower()) if c.isalnum() else 32 for c in map(chr, range(128))) * 2


def stemmer(lang: str) -> Stemmer.Stemmer | None:
    """Snowball's stemmer for a language code, if it has one."""
    try:
        return Stemmer.Stemmer(lang, 0)
    except KeyError:
        return None


class Analyzer:
    """`tokens` is `words`, `bigram`, `longest` (against `dictionary`) or `sudachi`."""

    def __init__(
        self,
        lang: str = "en",
        tokens: str = "auto",
        stem: bool | None = None,
        dictionary: Sequence[str] = (),
    ) -> None:
        if tokens == "auto":
            unspaced = lang in UNSPACED_LANGUAGES
            tokens = "longest" if dictionary else "bigram" if unspaced else "words"
        if tokens == "longest" and not dictionary:
            raise InputError("tokens=longest needs terms=, a word list or EDICT")
        self.snowball = stemmer(lang) if tokens == "words" else None
        if stem and not self.snowball:
            log.warning("lang=%s tokens=%s has no stemmer, so words are kept whole", lang, tokens)
        self.lang, self.tokens, self.dictionary = lang, tokens, list(dictionary)
        self.stems = stem is not False and self.snowball is not None
        self._longest = LongestMatch(dictionary)

    def terms(self, text: str) -> list[str]:
        return [self.stem(token) for token in self.unstemmed(text)]

    def stem(self, token: str) -> str:
        return self.snowball.stemWord(token) if self.snowball and self.stems else token

    def unstemmed(self, text: str) -> list[str]:
        """The words and, under longest match, a compound of each two adjacent ones."""
        if self.tokens != "longest":
            return self.words(text)
        phrases = self._phrases(text)
        compounds = [left + right for phrase in phrases for left, right in pairwise(phrase)]
        return [word for phrase in phrases for word in phrase] + compounds

    def words(self, text: str) -> list[str]:
        if self.tokens == "words":
            return _runs(text)
        if self.tokens == "bigram":
            return [run[i : i + 2] for run in _runs(text) for i in range(max(len(run) - 1, 1))]
        if self.tokens == "sudachi":
            return sudachi_words(normalize(text))
        return [word for phrase in self._phrases(text) for word in phrase]

    def components(self, term: str) -> list[str]:
        """The parts of a compound or phrase; a simple word is its own only part."""
        if self.tokens == "sudachi":
            return sudachi_words(term, shortest=True)
        words = self.words(term)
        if self.tokens == "longest" and len(words) == 1:
            return self._longest.components(words[0])
        return words

    def _phrases(self, text: str) -> list[list[str]]:
        return [phrase for run in _runs(text) for phrase in self._longest.phrases(run)]


def _runs(text: str) -> list[str]:
    if text.isascii():  # several times faster than the pattern, with the same result
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(normalize(text))
