"""The one normaliser and tokeniser of corpora, dictionaries, look-ups and search."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from gri.core.errors import InputError
from gri.core.release import DISTRIBUTION
from gri.text import orthography, tokens, word_breaks
from gri.text.tokens import LINE_END

VERSIONS = (1, 2)
SHORTEST_STEM = 3  # letters that two forms of a word must share; unrelated words often share fewer
_ARTICLE = re.compile("^(?:l|un)'")


@dataclass(frozen=True)
class Normalizer:
    """Two strings are the same word if calling this on them gives the same result.

    With no `lang`, only rules that are safe in any language apply. Whatever stores words also
    stores its normaliser's fields. Version 1 is the rules of release 0.1, which ignore `lang`.

    >>> Normalizer("tr")("Isınma"), Normalizer()("Вікно́")
    ('ısınma', 'вікно')
    >>> Normalizer("fr").tokenize("L’arc-en-ciel, aujourd’hui")
    ['l', 'arc-en-ciel', "aujourd'hui"]
    """

    lang: str | None = None
    version: int = 2

    def __post_init__(self) -> None:
        if self.version not in VERSIONS:
            raise InputError(
                f"normalization={self.version} is not one of {', '.join(map(str, VERSIONS))}; "
                f"if a newer gri stored it, upgrade {DISTRIBUTION}"
            )

    @cached_property
    def language(self) -> str | None:
        """`lang` without its region or script: `pt` for `pt-BR`."""
        return re.split("[-_]", self.lang.lower())[0] if self.lang else None

    @property
    def tag(self) -> str | None:
        """`lang` as BCP 47 has it. A stored one may be anything that was typed."""
        from gri.text.languages import find_language

        return find_language(self.lang) if self.lang else None

    def __call__(self, text: str) -> str:
        """The form by which words are matched. To show a word, use `spelling`."""
        return self.fold(self.spelling(text))

    def each(self, words: Sequence[str]) -> list[str]:
        """As calling this on each word, and many times faster on a long list."""
        return _on_each(self, words)

    def spellings(self, words: Sequence[str]) -> list[str]:
        """As `each`, for `spelling`."""
        return _on_each(self.spelling, words)

    def spelling(self, text: str) -> str:
        """Normalised only as far as is still right to print: joiners, kaf and ye stay."""
        if self.version == 1:
            return tokens.normalize(text)
        return orthography.spelling(text, self.language)

    def fold(self, spelt: str) -> str:
        """From a `spelling` to the form by which it is matched."""
        if self.version == 1 or spelt.isascii():
            return spelt
        folded = orthography.fold(spelt, self.language)
        return spelt if folded == spelt else self(folded)

    def readings(self, word: str) -> list[str]:
        """The forms under which to look a word up: its own, and then any that it may stand for.

        >>> Normalizer().readings("Ilık"), Normalizer("fr").readings("l'eau")
        (['ilık', 'ılık'], ["l'eau", 'eau'])
        """
        forms = [self(word)]
        if self.version == 1:
            return forms
        if "I" in word and self.language is None:
            forms.append(self(word.replace("I", "ı")))
        if "I" in word and self.language in orthography.DOTLESS_I:  # a foreign name, as Intel
            forms.append(self(word.replace("I", "i")))
        if word_breaks.elides(self.language) and _ARTICLE.match(forms[0]):
            forms.append(_ARTICLE.sub("", forms[0]))
        return forms

    def tokenize(self, text: str) -> list[str]:
        """The normalised words of a text, without punctuation."""
        if self.version == 1:
            return tokens.tokenize(text)
        return word_breaks.words(self(text), self.language)

    def parts(self, word: str) -> list[str]:
        """The pieces of one of `tokenize`'s words, by which search finds it too.

        >>> [Normalizer().parts(word) for word in ("well-known", "harlem's", "п'ять")]
        [['well', 'known'], ['harlem', 's'], ["п'ять"]]
        """
        return word.split("'") if self.version == 1 else word_breaks.parts(word, self.language)

    def split(self, text: str) -> list[str]:
        """The `parts` of every word of a text."""
        if self.version == 1:
            return tokens.runs(text)
        return word_breaks.split(self(text), self.language)

    def spelt_lines(self, text: str) -> list[str]:
        """The `spelling` of each word, and each `LINE_END`. Quickest on lines of one word."""
        if self.version == 1:
            return tokens.tokenize_lines(text)
        return word_breaks.lines(self.spelling(text), self.language)


def _on_each(normalize: Callable[[str], str], words: Sequence[str]) -> list[str]:
    normalized = normalize(LINE_END.join(words)).split(LINE_END)
    return normalized if len(normalized) == len(words) else list(map(normalize, words))
