"""Signs that are letters in one orthography and punctuation in others, as ' : + and ! are."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import regex

from gri.text.orthography import GLOTTAL_LETTERS, SINGLE_QUOTES
from gri.text.tokens import LINE_END

# For a character class. Minority languages' fonts have letters among the private-use characters.
LETTERS = r"\p{L}\p{M}\p{N}\p{Co}\u200c\u200d\u180e\p{WB=ALetter}"
JOINS = "-־་"  # hyphen, maqaf and tsheg: they join words that may also stand alone

_LEAST_SHARE = 0.005  # of the headwords; a rarer sign counts only in the words that have it
_ALWAYS_INSIDE = f"'·״{JOINS}"
_ONE_APOSTROPHE = str.maketrans(dict.fromkeys(SINGLE_QUOTES + GLOTTAL_LETTERS, "'"))
_LETTER = rf"[[{LETTERS}]--[{GLOTTAL_LETTERS}]]"
_PARTS = regex.compile(rf"(?V1)([^{_LETTER}]*+)({_LETTER}.*(?<={_LETTER}))(.*)")
_SIGN = regex.compile(rf"(?V1)[^{_LETTER}]")
_NEVER_A_LETTER = regex.compile(r"[\p{Ps}\p{Pe}\p{Pi}\p{Pf}/\\¿¡…]")
_ENDS_A_CLAUSE = regex.compile(r"[\p{Terminal_Punctuation}་]")
_PUNCTUATION = regex.compile(r"\p{P}")
_AROUND_A_WORD = r"[\p{Terminal_Punctuation}\"“”„«»‹›¿¡…་\s]"
_QUOTED = regex.compile(
    rf"([{SINGLE_QUOTES}]*+)([{LETTERS}]++(?:[-{SINGLE_QUOTES}]++[{LETTERS}]++)*+)"
    rf"([{SINGLE_QUOTES}]*+)|[{SINGLE_QUOTES}]++"
)
_QUOTE_OPENS = regex.compile(rf"[{SINGLE_QUOTES}](?<![{LETTERS}].)[{SINGLE_QUOTES}]*[{LETTERS}]")


class _Quote(NamedTuple):
    """An apostrophe at a word's edge, which may be a quotation mark."""

    at: int
    word: int  # where its word starts
    is_sure: bool
    is_likely: bool  # it is before a capital, or before punctuation


@dataclass(frozen=True)
class Signs:
    """Those that may begin a word, stand inside it and end it. `'` stands for every apostrophe."""

    initial: str = ""
    medial: str = ""
    final: str = ""
    words: tuple[str, ...] = ()  # headwords that are kept whole, whatever signs they have

    def __post_init__(self) -> None:
        object.__setattr__(self, "words", tuple(self.words))

    def __bool__(self) -> bool:
        return bool(self.medial or self.words)

    @classmethod
    def anywhere(cls, letters: str) -> Self:
        signs = _sorted(set(_SIGN.findall(one_apostrophe("".join(letters.split())))))
        return cls(signs, signs, signs)

    @classmethod
    def used_in(cls, headwords: Sequence[str]) -> Self:
        """A symbol is then a letter anywhere, and a mark of punctuation only where they have it.

        >>> Signs.used_in(["o:nen", "k+ye", "naʼ", "ah!", "etc."])
        Signs(initial='+', medial="'+:", final="'+", words=())
        """
        counts = Counter[str](), Counter[str](), Counter[str]()
        for word in headwords:
            for count, signs in zip(counts, _signs_of(word), strict=True):
                count.update(signs)
        initial, medial, final = (
            {sign for sign, uses in count.items() if uses >= _LEAST_SHARE * len(headwords)}
            for count in counts
        )
        # `ah!` is no sign of a click, and `etc.` none of a glottal stop.
        letters = ({":"} | initial | medial) - set(".,་")
        final = {sign for sign in final if sign in letters or not _ENDS_A_CLAUSE.match(sign)}
        initial -= set(".,")
        symbols = {sign for sign in initial | medial | final if not _PUNCTUATION.match(sign)}
        medial = (medial - set(_ALWAYS_INSIDE)) | initial | final
        return cls(_sorted(initial | symbols), _sorted(medial), _sorted(final | symbols))

    def borne_out(
        self, headwords: Sequence[str], words_of_text: Callable[[Self], set[str]]
    ) -> Self:
        """Less the signs that the text does not write, such as the hyphen of a suffix."""
        found = words_of_text(self) if self.medial else set()
        signed, bare = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
        for word in map(one_apostrophe, headwords if found else ()):
            for place, signs in enumerate(_signs_of(word)):
                signed.update((place, sign) for sign in signs if word in found)
                missed = (sign for sign in signs if word.replace(sign, "") in found)
                bare.update((place, sign) for sign in missed if word not in found)

        def kept(place: int, signs: str) -> str:
            return "".join(sign for sign in signs if bare[place, sign] <= 4 * signed[place, sign])

        initial, final = kept(0, self.initial), kept(2, self.final)
        medial = {*kept(1, self.medial)} - set(_ALWAYS_INSIDE) | {*initial, *final}
        return type(self)(initial, _sorted(medial), final)

    def bare(self, typed: str) -> str:
        """Without the punctuation around it.

        >>> Signs().bare("¡ah!"), Signs(final="!").bare("¡ah!")
        ('ah', 'ah!')
        """
        return self._around.sub("", typed) or typed

    def lists(self, word: str) -> bool:
        return one_apostrophe(word) in self._words

    @cached_property
    def characters(self) -> str:
        """All that may be part of a word, though they are not letters."""
        return _sorted({*self.medial, *_SIGN.findall("".join(self.words))})

    @property
    def has_glottal_stop(self) -> bool:
        """Whether an apostrophe at a word's edge may be a letter."""
        return "'" in self.initial + self.final

    def without_quotes(self, text: str, spelling: Callable[[str], str]) -> str:
        """With a space for each pair of apostrophes that are quotation marks.

        >>> Signs(final="'").without_quotes("ja' ‘kay nal’, che' 'na'', 'le je' na.'", str.lower)
        "ja'  kay nal , che'  na' ,  le je' na. "
        """
        if not self.has_glottal_stop or not _QUOTE_OPENS.search(text):
            return text
        lines = text.split(LINE_END)
        for number in [n for n, line in enumerate(lines) if _QUOTE_OPENS.search(line)]:
            characters = list(lines[number])
            for quote in _paired(*self._quotes(lines[number], spelling)):
                characters[quote.at] = " "
            lines[number] = "".join(characters)
        return LINE_END.join(lines)

    def _quotes(self, line: str, spelling: Callable[[str], str]) -> tuple[list[_Quote], ...]:
        """Those that may open a quotation, and those that may close one."""
        opening, closing = [], []
        for found in _QUOTED.finditer(line):
            before, word, after = (part or "" for part in found.groups())
            start, last = found.start(), found.end() - 1
            if not word:
                closing.append(_Quote(last, start, True, True))
            if not word or not (before or after) or self.lists(spelling(found[0])):
                continue
            if before and not self.lists(spelling(before + word)):
                is_sure = len(before) > 1 or "'" not in self.initial
                opening.append(_Quote(start, start, is_sure, word[0].isupper()))
            if after:
                is_sure = len(after) > 1 or "'" not in self.final
                is_sure = is_sure or bool(before and self.lists(spelling(before + word)))
                closing.append(
                    _Quote(last, start, is_sure, not line[last + 1 : last + 2].isspace())
                )
        return opening, closing

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def _around(self) -> regex.Pattern[str]:
        first, last = (f"(?![{regex.escape(s)}])" if s else "" for s in (self.initial, self.final))
        return regex.compile(f"^(?:{first}{_AROUND_A_WORD})+|(?:{last}{_AROUND_A_WORD})++$")


def one_apostrophe(text: str) -> str:
    return text.translate(_ONE_APOSTROPHE)


def has_sign(word: str) -> bool:
    """But for the apostrophes and hyphens that any word may have inside it."""
    before, inside, after = _signs_of(word, _SIGN.findall)
    return bool(before or after or inside.difference(_ALWAYS_INSIDE))


def _possible_letters(text: str) -> list[str]:
    return [sign for sign in _SIGN.findall(text) if not _NEVER_A_LETTER.match(sign)]


def _signs_of(
    word: str, find: Callable[[str], list[str]] = _possible_letters
) -> tuple[set[str], ...]:
    """Before its first letter, among its letters, and after its last."""
    found = None if word.isalpha() and word.isascii() else _PARTS.fullmatch(one_apostrophe(word))
    return tuple(set(find(part)) for part in (found.groups() if found else ("", "", "")))


def _sorted(signs: set[str]) -> str:
    return "".join(sorted(signs))


def _paired(opening: list[_Quote], closing: list[_Quote]) -> Iterator[_Quote]:
    """A sure mark finds its partner among the doubtful. Two of those pair only round one word."""
    done = -1
    for last in [quote for quote in closing if quote.is_sure]:
        if firsts := [quote for quote in opening if done < quote.at < last.at]:
            sure = [quote for quote in firsts if quote.is_sure]
            first = sure[-1] if sure else min(firsts, key=lambda quote: not quote.is_likely)
            opening.remove(first)
            closing[:] = [quote for quote in closing if not first.at < quote.at <= last.at]
            yield from (first, last)
        done = last.at
    for first, following in zip(opening, [*opening[1:], None], strict=False):
        lasts = [
            quote
            for quote in closing
            if (quote.word == first.word or (first.is_sure and quote.at > first.at))
            and not (following and following.at < quote.at)
        ]
        if lasts:
            yield from (first, min(lasts, key=lambda q: (q.word != first.word, not q.is_likely)))
