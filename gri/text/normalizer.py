"""The one normaliser and tokeniser of corpora, dictionaries, look-ups and search."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

from gri.core.errors import InputError
from gri.core.release import DISTRIBUTION
from gri.text import orthography, tokens, word_breaks
from gri.text.equivalents import Equivalents, Pairs, optional_marks, without_marks
from gri.text.signs import Signs, has_sign, one_apostrophe
from gri.text.tokens import LINE_END

VERSIONS = (1, 2, 3)
VERSION = VERSIONS[-1]
SHORTEST_STEM = 3  # letters that two forms of a word must share; unrelated words often share fewer
_ARTICLE = re.compile("^(?:l|un)'")
_NO_SIGNS = Signs()


@dataclass(frozen=True)
class Normalizer:
    """Two strings are the same word if calling this on them gives the same result.

    With no `lang`, only rules that are safe in any language apply. Whatever stores words also
    stores its normaliser's fields. Version 1 is the rules of release 0.1, which ignore `lang`, and
    version 2 those of 0.2, which ignore the later fields.

    >>> Normalizer("tr")("Isınma"), Normalizer()("Вікно́")
    ('ısınma', 'вікно')
    >>> Normalizer("fr").tokenize("L’arc-en-ciel, aujourd’hui")
    ['l', 'arc-en-ciel', "aujourd'hui"]
    >>> Normalizer(letters=":+").tokenize("O:nenhste, k+ye")
    ['o:nenhste', 'k+ye']
    """

    lang: str | None = None
    version: int = VERSION
    letters: str | None = None  # the signs that the user calls letters; with None, headwords decide
    keep_case: bool = False
    equivalents: Pairs = ()  # spellings that count as one
    signs: Signs = _NO_SIGNS  # that are letters, by `letters` or by `for_headwords`
    optional: str = ""  # marks that a word may lose in order to be found, by `for_text`

    def __post_init__(self) -> None:
        if self.version not in VERSIONS:
            raise InputError(
                f"normalization={self.version} is not one of {', '.join(map(str, VERSIONS))}; "
                f"if a newer gri stored it, upgrade {DISTRIBUTION}"
            )
        stored: Any = self.signs
        signs = Signs(**stored) if isinstance(stored, dict) else stored
        if self.letters is not None:
            signs = replace(Signs.anywhere(self.letters), words=signs.words)
        object.__setattr__(self, "signs", signs)
        object.__setattr__(self, "equivalents", tuple(map(tuple, self.equivalents)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in asdict(self)}  # and no compiled pattern

    @cached_property
    def language(self) -> str | None:
        """`lang` without its region or script: `pt` for `pt-BR`."""
        return re.split("[-_]", self.lang.lower())[0] if self.lang else None

    @property
    def tag(self) -> str | None:
        """`lang` as BCP 47 has it. A stored one may be anything that was typed."""
        from gri.text.languages import find_language

        return find_language(self.lang) if self.lang else None

    def for_headwords(
        self, headwords: Iterable[str], text: Callable[[], str] = str, listed: bool = True
    ) -> Self:
        """With the signs that these words use as letters, unless a sample of `text` belies them.

        If they are `listed`, each is kept whole, however rare its signs.

        >>> Normalizer().for_headwords(["naʼ", "k+ye"]).tokenize("‘T+k+ ja’ kay’, ha'.")
        ['t+k+', 'jaʼ', 'kay', 'haʼ']
        """
        if self.version < 3:
            return self
        typed = self.spellings([word for word in dict.fromkeys(headwords) if " " not in word])

        def words_of_text(signs: Signs) -> set[str]:
            return set(map(one_apostrophe, replace(self, signs=signs).spelt_lines(text())))

        signs = self.signs
        if self.letters is None:
            signs = Signs.used_in(typed).borne_out(typed, words_of_text)
        words = {one_apostrophe(signs.bare(word)) for word in typed if listed and has_sign(word)}
        words = {word for word in words if has_sign(word)}
        if self.letters is not None:
            rules = replace(self, signs=signs)._breaks
            words = {word for word in words if rules.words(word) == [word]}
        return replace(self, signs=replace(signs, words=tuple(sorted(words))))

    def for_text(self, words: Collection[str], headwords: Sequence[str] = ()) -> Self:
        """With the marks that this text does not write as the headwords do. `words` are normalised.

        >>> Normalizer().for_text(["ba", "so"]).readings("Bá")
        ['bá', 'ba']
        """
        if self.version < 3:
            return self
        return replace(self, optional=optional_marks(words, self.each(headwords)))

    def __call__(self, text: str) -> str:
        """The form by which words are matched. To show a word, use `spelling`."""
        return self.fold(self.spelling(text))

    def each(self, words: Sequence[str]) -> list[str]:
        """As calling this on each word, and many times faster on a long list."""
        return _on_each(self, words)

    def spellings(self, words: Sequence[str]) -> list[str]:
        """As `each`, for `spelling`."""
        return _on_each(self.spelling, words)

    def folds(self, spelt: Sequence[str]) -> list[str]:
        """As `each`, for `fold`."""
        return _on_each(self.fold, spelt)

    def spelling(self, text: str) -> str:
        """Normalised only as far as is still right to print: no letter or mark is changed."""
        if self.version == 1:
            return tokens.normalize(text)
        if self.version == 2:
            return orthography.flattened(text, self.language)
        spelt = orthography.written(text, self.language, self.keep_case)
        # These languages have no glottal stop, and their articles must come off.
        return spelt.replace("ʼ", "’") if self._elides else spelt

    def fold(self, spelt: str) -> str:
        """From a `spelling` to the form by which it is matched."""
        if self.version == 1:
            return spelt
        if self.version == 2:
            folded = orthography.fold(spelt, self.language)
            return spelt if folded == spelt else self(folded)
        folded = self._simplified(spelt)
        return self._respell(folded) if self.equivalents else folded

    def unmarked(self, normalized: str) -> str:
        """Without its `optional` marks."""
        if not self.optional or (normalized.isascii() and ":" not in normalized):
            return normalized
        bare = without_marks(normalized, self.optional)
        return self.fold(bare) if bare and bare != normalized else normalized

    def readings(self, word: str) -> list[str]:
        """The forms under which to look a word up: its own, and then any that it may stand for.

        >>> Normalizer().readings("Ilık"), Normalizer("fr").readings("l'eau")
        (['ilık', 'ılık'], ["l'eau", 'eau'])
        """
        forms = [self(word)]
        if self.version == 1:
            return forms
        if "I" in word and self.language is None and not self.keep_case:
            forms.append(self(word.replace("I", "ı")))
        if "I" in word and self.language in orthography.DOTLESS_I and not self.keep_case:
            forms.append(self(word.replace("I", "i")))  # a foreign name, as Intel
        if self._elides and _ARTICLE.match(forms[0]):
            forms.append(_ARTICLE.sub("", forms[0]))
        if self.version > 2:
            if not word.isalpha():
                forms += [self.signs.bare(form) for form in forms]
            forms += [self.unmarked(form) for form in forms]
        return list(dict.fromkeys(forms))

    def tokenize(self, text: str) -> list[str]:
        """The normalised words of a text, without punctuation."""
        if self.version == 1:
            return tokens.tokenize(text)
        return self.folds(word_breaks.within_limit(self._words(self.spelling(text))))

    def parts(self, word: str) -> list[str]:
        """The pieces of one of `tokenize`'s words, by which search finds it too.

        >>> [Normalizer().parts(word) for word in ("well-known", "harlem's", "п'ять")]
        [['well', 'known'], ['harlem', 's'], ["п'ять"]]
        """
        return word.split("'") if self.version == 1 else self._breaks.parted(word).split(" ")

    def split(self, text: str) -> list[str]:
        """The `parts` of every word of a text."""
        return self.split_each([text])[0]

    def split_each(self, texts: Sequence[str]) -> list[list[str]]:
        """As `split` on each text, and far faster."""
        if self.version == 1:
            return list(map(tokens.runs, texts))
        are_plain = [self._is_plain and text.isascii() for text in texts]
        slow = (text for text, is_plain in zip(texts, are_plain, strict=True) if not is_plain)
        spelt = self.spellings([text.replace(LINE_END, " ") for text in slow])
        words = self.folds([" ".join(self._words(text)) for text in spelt])
        parts = map(str.split, map(self._breaks.parted, words))
        return [
            tokens.runs(text) if is_plain else next(parts)
            for text, is_plain in zip(texts, are_plain, strict=True)
        ]

    def spelt_lines(self, text: str) -> list[str]:
        """The `spelling` of each word, and each `LINE_END`."""
        return self.spelt_words(self.without_quotes(text))

    def without_quotes(self, text: str) -> str:
        """The first step of `spelt_lines`, which needs whole lines."""
        return self.signs.without_quotes(text, self.spelling)

    def spelt_words(self, unquoted: str) -> list[str]:
        """The second step of `spelt_lines`. It is quickest on lines of one word."""
        if self.version == 1:
            return tokens.tokenize_lines(unquoted)
        return self._breaks.lines(self.spelling(unquoted))

    def _words(self, spelt: str) -> list[str]:
        return self._breaks.words(self.without_quotes(spelt))

    def _simplified(self, spelt: str) -> str:
        if not spelt.isascii():
            spelt = orthography.fold(spelt, self.language)
        simple = orthography.simplified(spelt, self.language, self.letters or "")
        return simple if simple.isascii() else orthography.fold(simple, self.language)

    @cached_property
    def _breaks(self) -> word_breaks.WordBreaks:
        return word_breaks.WordBreaks(self.language, self.signs, self.version)

    @cached_property
    def _elides(self) -> bool:
        return word_breaks.elides(self.language)

    @cached_property
    def _is_plain(self) -> bool:
        """Whether the parts of ASCII text are its runs of letters and digits, in lower case."""
        has_own_rules = self.signs or self.keep_case or self.equivalents
        is_dotless = self.language in orthography.DOTLESS_I
        return self._breaks.has_clitics and not has_own_rules and not is_dotless

    @cached_property
    def _respell(self) -> Equivalents:
        return Equivalents(
            [
                (self._simplified(self.spelling(one)), self._simplified(self.spelling(other)))
                for one, other in self.equivalents
            ]
        )


def _on_each(normalize: Callable[[str], str], words: Sequence[str]) -> list[str]:
    normalized = normalize(LINE_END.join(words)).split(LINE_END)
    return normalized if len(normalized) == len(words) else list(map(normalize, words))
