"""Putting spaces between the words of Japanese, Chinese, Thai, Lao, Khmer, Burmese and Tibetan.

ICU's dictionaries find the words, and Tibetan is cut into syllables. The words of the user's own
dictionary overrule both.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import regex

from gri.text.normalizer import Normalizer
from gri.text.tokens import LINE_END

Item = TypeVar("Item")

_SAMPLE = 100_000  # characters, which reach past a preface in another language
_VERSION = 1  # of the rules here; raise it when any text would be cut differently
# Those whose words ICU knows, by ISO 639-1 and 639-3 code, with the written kinds of Chinese.
_LANGUAGES = {
    *("ja", "jpn", "th", "tha", "lo", "lao", "km", "khm", "my", "mya"),
    *("zh", "zho", "cmn", "yue", "wuu", "gan", "hak", "nan", "lzh"),
}
# ICU would cut few of another segmenter's words again, but most of the phrases between which Thai
# and Burmese have spaces. Each block of a corpus is judged by itself.
_CUTS_FOR_EACH_SPACE = 0.5
_DISTINCTIVE = 4  # letters; a shorter word often occurs by chance, across two others

_KATAKANA = r"[\p{Katakana}ー]"
_SIGN = rf"(?:[\p{{Han}}\p{{Hiragana}}\p{{Line_Break=SA}}]|{_KATAKANA})"
_SIGNS = regex.compile(f"{_SIGN}+")
_SPACE_BETWEEN_SIGNS = regex.compile(rf"[ \t](?<={_SIGN}.)[ \t]*(?={_SIGN})")
# A run of this many characters is a clause, since these scripts' words are half as long or less.
_CLAUSES = (
    (regex.compile(rf"(?:[\p{{Han}}\p{{Hiragana}}\p{{Yi}}]|{_KATAKANA})+"), 4),
    (regex.compile(r"[\p{Line_Break=SA}\p{Javanese}\p{Balinese}\p{Buginese}\p{Batak}]+"), 8),
)
_TSHEG = "་"
_SYLLABLES = regex.compile(rf"[\p{{L}}\p{{M}}]++(?:{_TSHEG}[\p{{L}}\p{{M}}]++)+")
_SPACE_BETWEEN_SYLLABLES = regex.compile(
    r" (?<=[\p{Tibetan}--།༎༔].) *(?=\p{Tibetan}(?<=\p{L}))", regex.V1
)
_LETTER, _MARK = regex.compile(r"\p{L}"), regex.compile(r"\p{M}")
_KATAKANA_RUN = regex.compile(f"{_KATAKANA}{{2,}}")
# NFKC takes these Thai and Lao letters apart, and ICU knows their words only with them whole.
_COMPOSED = {unicodedata.normalize("NFKC", letter): letter for letter in "ำຳໜໝ"}


def is_unspaced(normalizer: Normalizer) -> bool:
    """Whether its language is one to segment. Version 1 of the rules never did."""
    return normalizer.version > 1 and normalizer.language in _LANGUAGES


def lacks_spaces(text: str) -> bool:
    """Whether a text is mostly in these scripts, and no one has segmented it."""
    for script, longest in _CLAUSES:
        sizes = list(map(len, script.findall(text)))
        if 2 * sum(sizes) > len(text):
            return sum(sizes) >= longest * len(sizes)
    return False


def peek_lacks_spaces(
    items: Iterator[Item], text_of: Callable[[Item], str]
) -> tuple[bool, Iterator[Item]]:
    """`lacks_spaces` of a stream's opening, and the stream from its start."""
    opening, size = [], 0
    for item in items:
        opening.append(item)
        if (size := size + len(text_of(item))) >= _SAMPLE:
            break
    return lacks_spaces("\n".join(map(text_of, opening))[:_SAMPLE]), chain(opening, items)


class Segmenter:
    """Gives a text with spaces between its words. `words` are kept whole.

    >>> Segmenter(Normalizer("zh"))("我们学习自然语言")
    '我们 学习 自然 语言'
    >>> Segmenter(Normalizer("zh"), ["自然语言"])("我们学习自然语言")
    '我们 学习 自然语言'
    >>> Segmenter(Normalizer(), ["དཔེ་ཆ་"])("ང་དཔེ་ཆ་ཀློག།")
    'ང དཔེ་ཆ ཀློག།'
    """

    def __init__(self, normalizer: Normalizer, words: Iterable[str] = ()) -> None:
        self._normalizer, words = normalizer, set(words)
        tibetan = normalizer.each([word for word in words if _TSHEG in word])
        self._syllables = {tuple(word.split(_TSHEG)) for word in tibetan if _TSHEG in word}
        self._most_syllables = max(map(len, self._syllables), default=1)
        words = words if is_unspaced(normalizer) else set()
        spelt = (_readable(word, normalizer) for word in words if _SIGNS.search(word))
        # A phrase, or a name with a dot in it, would be cut by the tokeniser all the same.
        self._words = {
            word
            for word in spelt
            if len(word) > 1 and normalizer.tokenize(word) == [normalizer(word)]
        }
        self._unknown = {
            word
            for word in self._words
            if len(_LETTER.findall(word)) >= _DISTINCTIVE and _icu_cuts(word)
        }
        sizes: dict[str, set[int]] = {}
        for word in self._words:
            sizes.setdefault(word[:2], set()).add(len(word))
        self._sizes = {opening: sorted(each, reverse=True) for opening, each in sizes.items()}

    @property
    def identity(self) -> list[object]:
        """All that decides the result besides the normaliser, for a cache's key."""
        if not is_unspaced(self._normalizer):
            return [sorted(self._syllables)]
        from icu4py import icu_version

        return [_VERSION, icu_version, sorted(self._words)]

    def __call__(self, text: str) -> str:
        """A text that is segmented already keeps its own words."""
        if _TSHEG in text and self._normalizer.version > 2:
            text = LINE_END.join(map(self._cut_tibetan, text.split(LINE_END)))
        if not is_unspaced(self._normalizer):
            return text
        readable = _readable(text, self._normalizer)
        cuts = _icu_cuts(readable)
        if not _is_segmented(text, cuts):
            self._keep_words(readable, cuts)
            edges = pairwise([0, *sorted(cuts), len(readable)])
            readable = " ".join([readable[start:end] for start, end in edges])
        return readable

    def _cut_tibetan(self, line: str) -> str:
        """Most words have one or two syllables, so a segmented line has about a space a tsheg."""
        tshegs = sum(run.count(_TSHEG) for run in _SYLLABLES.findall(line))
        if 2 * len(_SPACE_BETWEEN_SYLLABLES.findall(line)) >= tshegs:
            return line
        return _SYLLABLES.sub(lambda run: " ".join(self._tibetan_words(run[0])), line)

    def _tibetan_words(self, run: str) -> Iterator[str]:
        syllables, start = run.split(_TSHEG), 0
        matched = self._normalizer.each(syllables) if self._syllables else syllables
        while start < len(syllables):
            ends = range(min(start + self._most_syllables, len(syllables)), start + 1, -1)
            end = next((at for at in ends if (*matched[start:at],) in self._syllables), start + 1)
            yield _TSHEG.join(syllables[start:end])
            start = end

    def _keep_words(self, text: str, cuts: set[int]) -> None:
        """Move the cuts out of the longest word at each place, from left to right."""

        def is_edge(at: int) -> bool:
            return at in cuts or not (0 < at < len(text) and _is_inside_word(text, at))

        def stands_at(start: int, end: int) -> bool:
            if (word := text[start:end]) not in self._words or end > len(text):
                return False
            if is_edge(start) and is_edge(end):
                return True
            # Around a word that it does not know, ICU's cuts are guesses.
            is_cut = word in self._unknown and not cuts.isdisjoint(range(start + 1, end))
            return is_cut and all(is_edge(at) or _may_cut(text, at) for at in (start, end))

        done, sizes = 0, self._sizes
        for start in [at for at in range(len(text) if sizes else 0) if text[at : at + 2] in sizes]:
            if start < done:
                continue
            for size in sizes[text[start : start + 2]]:
                if stands_at(start, start + size):
                    done = start + size
                    cuts.difference_update(range(start + 1, done))
                    cuts.update([at for at in (start, done) if not is_edge(at)])
                    break


def _readable(text: str, normalizer: Normalizer) -> str:
    """As ICU's dictionaries spell it. JSON can hold half a character, which ICU cannot."""
    spelt = normalizer.spelling(text.encode(errors="replace").decode())
    for parts, letter in _COMPOSED.items():
        spelt = spelt.replace(parts, letter)
    return spelt


def _icu_cuts(text: str) -> set[int]:
    """The places where a word of these scripts touches another. The tokeniser finds the rest."""
    from icu4py.breakers import WordBreaker

    beside_signs: set[int] = set()
    for run in _SIGNS.finditer(text):
        start, end = run.span()
        beside_signs.update(range(start + 1, end))
        beside_signs.update(at for at in (start, end) if 0 < at < len(text) and _may_cut(text, at))
    if not beside_signs:
        return beside_signs
    cuts = beside_signs.intersection(accumulate(map(len, WordBreaker(text, "und"))))
    # ICU spells out a foreign name that it does not know, but one katakana alone is no word.
    for run in _KATAKANA_RUN.finditer(text):
        edges = [run.start(), *sorted(cuts.intersection(range(*run.span())) - {run.start()})]
        for start, end in pairwise([*edges, run.end()]):
            if end - start == 1:
                cuts -= {start, end} - {*run.span()}
    return cuts


def _is_segmented(text: str, cuts: set[int]) -> bool:
    """A zero-width space does not count: writers put one only here and there."""
    return len(cuts) < _CUTS_FOR_EACH_SPACE * len(_SPACE_BETWEEN_SIGNS.findall(text))


def _is_inside_word(text: str, at: int) -> bool:
    return all(each.isalnum() or _MARK.match(each) for each in text[at - 1 : at + 1])


def _may_cut(text: str, at: int) -> bool:
    """Beside a sign, between two letters or digits, and never before a mark."""
    pair = text[at - 1 : at + 1]
    return pair[1].isalnum() and _is_inside_word(text, at) and bool(_SIGNS.search(pair))
