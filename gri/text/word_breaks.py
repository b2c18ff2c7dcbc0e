"""Where words end in spelt text.

It follows Unicode's word-break classes (UAX #29), with two changes that dictionaries call for:
a hyphen joins, and a full stop or a colon does not. An orthography's own `Signs` are letters.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import regex

from gri.text.orthography import GLOTTAL_LETTERS, SINGLE_QUOTES
from gri.text.signs import JOINS, LETTERS, Signs
from gri.text.tokens import LINE_END, MAX_TOKEN_LENGTH

_PLAIN_LINES = r"(?:\p{L}(?<!\p{Lm})[\p{L}\p{M}]*+\n)++|\n"
_ONE_LETTER = r"[cdjlmnst]"
# What is elided before a vowel. It is a word of its own, so the apostrophe after it cuts.
_ELIDED = {
    ("fr", "fra", "oc", "oci"): rf"{_ONE_LETTER}|(?:jus|lors|puis|quoi)?qu",
    ("ca", "cat"): _ONE_LETTER,
    ("it", "ita", "co", "cos"): r"\p{Latin}+",
    ("ga", "gle"): r"[bdm]",
}
# In their Latin spelling an apostrophe is a letter or part of one, as in ng'ombe and o'zbek.
_APOSTROPHE_IS_A_LETTER = {"sw", "swa", "uz", "uzb", "br", "bre", "ha", "hau", "so", "som"}
_WRITE_GLOTTAL_STOPS = {"ay", "ch", "ff", "gn", "nv", "om", "qu", "sm", "to", "ty"}
_CLITIC = r"'(?:(?<=[\p{Latin}\p{N}]\p{M}*.)|(?=\p{Latin}))"
_JOIN = regex.compile(rf"[{JOINS}](?<=[^\s{JOINS}].)(?=[^\s{JOINS}])")
_MOST_EDGE_SIGNS = 3

_INSIDE_2 = r"[\p{L}\p{M}\p{N}\u200c\u200d\p{WB=ALetter}]*+"
# The last two choices leave 2010-2011 as two numbers, and covid-19 as one word.
_HYPHEN = r"-(?=\p{L})|-(?<!\p{N}-)(?=\p{N})"
_WORD_2 = rf"[\p{{L}}\p{{N}}]{_INSIDE_2}(?:(?:['·״](?=\p{{L}})|{_HYPHEN}){_INSIDE_2})*"


def pieces(word: str) -> list[str]:
    """What a compound joins.

    >>> pieces("well-known"), pieces("-kpa")
    (['well', 'known'], ['-kpa'])
    """
    return _JOIN.split(word)


def compounds_among(words: Iterable[str]) -> dict[str, list[str]]:
    """Each with its `pieces`."""
    hyphen, maqaf, tsheg = list(JOINS)
    joined = (word for word in words if hyphen in word or maqaf in word or tsheg in word)
    return {word: parts for word in joined if len(parts := pieces(word)) > 1}


def elides(language: str | None) -> bool:
    return any(language in codes for codes in _ELIDED)


class WordBreaks:
    """Version 2 knows no signs, and finds words only in its own flattened spelling."""

    def __init__(self, language: str | None, signs: Signs, version: int) -> None:
        self._language, self._signs, self._version = language, signs, version

    def words(self, spelt: str) -> list[str]:
        """However long: a run of Chinese is cut by whoever asks."""
        return self._found(spelt, self._word.findall)

    def lines(self, spelt: str) -> list[str]:
        """The words, with each `LINE_END` kept. Lines of one plain word are matched in bulk."""
        found = " ".join(self._found(spelt, self._word_or_lines.findall))
        return within_limit([*filter(None, found.replace(LINE_END, f" {LINE_END} ").split(" "))])

    def parted(self, normalized: str) -> str:
        """With a space for each hyphen, and for any apostrophe that marks a clitic or an ending."""
        has_mark = any(map(normalized.__contains__, "-'་"))
        return self._part_break.sub(" ", normalized) if has_mark else normalized

    @cached_property
    def has_clitics(self) -> bool:
        """In small languages, which have three-letter codes, an apostrophe is mostly a sound."""
        language = self._language or ""
        is_small = len(language) == 3 and language != "und" and not elides(language)
        is_letter = is_small or language in _WRITE_GLOTTAL_STOPS or self._signs.has_glottal_stop
        return language not in _APOSTROPHE_IS_A_LETTER and not (is_letter and self._version > 2)

    def _found(self, spelt: str, find: Callable[[str], list[str]]) -> list[str]:
        found, done = [], 0
        for start, end in self._listed(spelt) if self._signs.words else ():
            found += [*find(spelt[done:start]), spelt[start:end]]
            done = end
        return found + find(spelt[done:])

    def _listed(self, spelt: str) -> Iterator[tuple[int, int]]:
        """Where the listed words are, with any punctuation beside them."""
        for found in self._signed.finditer(spelt):
            start, end = found.span()
            before, after = (min(len(found[n]), _MOST_EDGE_SIGNS) + 1 for n in (1, 2))
            spans = ((start + i, end - j) for i in range(before) for j in range(after))
            if span := next((s for s in spans if self._signs.lists(spelt[s[0] : s[1]])), None):
                yield span

    @cached_property
    def _signed(self) -> regex.Pattern[str]:
        sign = _class(self._signs.characters + "'")
        either = f"[{LETTERS}{sign}]"
        has_one = f"(?<!{either})(?=[{LETTERS}]*+[{sign}])"
        inside = f"[{LETTERS}]++(?:[{sign}]++[{LETTERS}]++)*+"
        return regex.compile(f"{has_one}([{sign}]*+){inside}([{sign}]*+)")

    @cached_property
    def _pattern(self) -> str:
        if self._version == 2:
            elided = [rf"(?:{rule})(?='\p{{L}})" for rule in self._elided]
            return "|".join([*elided, _WORD_2])
        signs, inside = self._signs, f"[{LETTERS}]*+"
        joins = [rf"[{SINGLE_QUOTES}·״־་](?=\p{{L}})", _HYPHEN]
        joins.append(r'"(?<=\p{WB=Hebrew_Letter}.)(?=\p{WB=Hebrew_Letter})')
        if medial := _any_of(signs.medial.replace("-", "")):
            joins.insert(0, rf"(?:{medial}++-?|-(?={medial})){medial}*+(?=\p{{L}})")
            joins.append(rf"(?<=\p{{L}}){medial}++(?=\p{{N}})")
        initial, final = _any_of(signs.initial), _any_of(signs.final)
        opening = f"(?:(?<![{LETTERS}]){initial}++)?" if initial else ""
        # A glottal stop or a tone letter alone is no word.
        letter = r"[\p{L}\p{N}\p{Co}]"
        first = rf"(?:{letter}(?<![{GLOTTAL_LETTERS}])|\p{{WB=ALetter}}+{letter})"
        word = f"{opening}{first}{inside}(?:(?:{'|'.join(joins)}){inside})*"
        elided = [rf"(?i:{rule})(?=[{SINGLE_QUOTES}]\p{{L}})" for rule in self._elided]
        return "|".join([*elided, word + (rf"(?:(?!(?<=\d):){final}++)?" if final else "")])

    @property
    def _elided(self) -> list[str]:
        return [rule for codes, rule in _ELIDED.items() if self._language in codes]

    @cached_property
    def _word(self) -> regex.Pattern[str]:
        return regex.compile(self._pattern)

    @cached_property
    def _word_or_lines(self) -> regex.Pattern[str]:
        return regex.compile(f"{_PLAIN_LINES}|{self._pattern}")

    @cached_property
    def _part_break(self) -> regex.Pattern[str]:
        return regex.compile(_JOIN.pattern + (f"|{_CLITIC}" if self.has_clitics else ""))


def within_limit(found: list[str]) -> list[str]:
    """A compound too long to be a word gives its pieces."""
    if max(map(len, found), default=0) <= MAX_TOKEN_LENGTH:
        return found
    cut = (pieces(word) if len(word) > MAX_TOKEN_LENGTH else [word] for word in found)
    return [piece for each in cut for piece in each if len(piece) <= MAX_TOKEN_LENGTH]


def _class(signs: str) -> str:
    """For use inside a character class."""
    return "".join(rf"\U{ord(sign):08x}" for sign in signs.replace("'", SINGLE_QUOTES))


def _any_of(signs: str) -> str:
    """One of them, with any accents. Two hyphens are a dash."""
    if not signs:
        return ""
    no_dash = "(?!--|(?<=-)-)" if "-" in signs else ""
    return rf"(?:{no_dash}[{_class(signs)}]\p{{M}}*+)"
