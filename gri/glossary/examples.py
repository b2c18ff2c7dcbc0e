"""A sentence of a corpus for each term, chosen to be short, whole and easy to read."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, tee

import numpy as np
import regex
from icu4py.breakers import SentenceBreaker

from gri.data.spellings import Numbering, word_numbers
from gri.data.vocabulary import Vocabulary
from gri.lexicon.lexicon import WordPairs
from gri.text.normalizer import Normalizer
from gri.text.tokens import LINE_END
from gri.text.unspaced import Segmenter

FEWEST_WORDS, MOST_WORDS = 6, 18  # fewer show no usage, and more are not read at a glance
FRAGMENT, EXTRA_WORD = 4, 1 / 3  # flaws: a sentence may be long, but should be whole
COMMON_WORDS = 20_000  # a reader may have to look up a rarer one
LINES = 12  # that are compared for one term, unless one has a flawless sentence
ENOUGH_TEXT = 50_000_000  # characters, after which only terms with no sentence are sought
LONGEST = 300  # characters; text without sentence ends is cut into pieces of this length

# A stop inside it, or after a word of one or two letters, may be that of an abbreviation.
_WHOLE = regex.compile(r"[\p{Lu}\p{Lo}]\P{Sentence_Terminal}*(?<! \p{L}{1,2})\p{Sentence_Terminal}")
_CLUTTER = regex.compile(r"[^\p{L}\p{M}\s,،、'’\-\p{Sentence_Terminal}\p{Join_Control}]")
_PIECE = regex.compile(rf"\S.{{0,{LONGEST - 1}}}(?!\S)|\S{{{LONGEST}}}")
_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")


@dataclass
class _Search:
    term: str
    words: list[str]  # of the term, normalised
    sentence: str = ""
    flaws: float = np.inf
    lines: int = 0


def find_examples(
    terms: Collection[str], blocks: Iterable[str], vocabulary: Vocabulary
) -> dict[str, str]:
    """For each word or phrase that the text has. Reading stops once all are served."""
    if not terms:
        return {}
    reader = _Reader(vocabulary, terms)
    searches = {term: _Search(term, words) for term in terms if (words := reader.words(term))}
    waiting: dict[str, list[_Search]] = {}
    for search in searches.values():
        waiting.setdefault(reader.rarest(search.words), []).append(search)
    for word, line, is_late in _lines_with(waiting, blocks, reader):
        for search in waiting[word]:
            reader.try_line(line, search)
        most_lines = 1 if is_late else LINES
        waiting[word] = [each for each in waiting[word] if each.flaws and each.lines < most_lines]
        if not waiting[word]:
            del waiting[word]
    return {term: search.sentence for term, search in searches.items() if search.sentence}


def aligned_examples(
    pairs: Collection[tuple[str, str]], lines: WordPairs, source: Vocabulary, target: Vocabulary
) -> dict[tuple[str, str], tuple[str, str]]:
    """For each term and its translation, the shortest aligned lines that show both in use."""
    lines = tuple(sorted((each for each in lines if len(each[0]) <= LONGEST), key=_length))
    places = []
    for side, vocabulary in enumerate((source, target)) if lines else ():
        reader = _Reader(vocabulary, terms := {pair[side] for pair in pairs})
        worded = [reader.words(line[side]) for line in lines]
        having: dict[str, set[int]] = {}
        for at, words in enumerate(worded):
            for word in words if len(words) >= FEWEST_WORDS else ():
                having.setdefault(word, set()).add(at)
        of_terms = ((term, reader.words(term) or [""]) for term in terms)
        places.append(
            {t: set.intersection(*(having.get(w, set()) for w in ws)) for t, ws in of_terms}
        )
    shared = ((pair, places[0][pair[0]] & places[1][pair[1]]) for pair in pairs if lines)
    return {pair: lines[min(both)] for pair, both in shared if both}


def _length(line: tuple[str, str]) -> int:
    return len(line[0]) + len(line[1])


def flaws(sentence: str, words: list[str], common: Collection[str]) -> float:
    """What makes a poor example, counted in rare words.

    >>> flaws("The cat sat on the mat.", ["the", "cat", "sat", "on", "the", "mat"], {"the", "on"})
    3.0
    """
    excess = max(FEWEST_WORDS - len(words), (len(words) - MOST_WORDS) * EXTRA_WORD, 0)
    fragment = 0 if _WHOLE.fullmatch(sentence) else FRAGMENT
    rare = sum(word not in common for word in words)
    return float(excess + fragment + rare + len(_CLUTTER.findall(sentence)))


class _Reader:
    """Cuts text into words as training did."""

    def __init__(self, vocabulary: Vocabulary, terms: Collection[str]) -> None:
        self.vocabulary, self.normalizer = vocabulary, vocabulary.normalizer
        self.segment = Segmenter(self.normalizer, terms)
        self.common = {*vocabulary.normalized[:COMMON_WORDS], *self.normalizer.each([*terms])}

    def words(self, text: str) -> list[str]:
        return self.normalizer.tokenize(self.segment(text))

    def rarest(self, words: list[str]) -> str:
        rows = self.vocabulary.rows(words)
        return words[np.where(rows < 0, len(self.vocabulary), rows).argmax()]

    def try_line(self, line: str, search: _Search) -> None:
        has_term = False
        for sentence in _sentences(line):
            words = self.words(sentence)
            if f" {' '.join(search.words)} " in f" {' '.join(words)} ":
                has_term = True
                # With a capital it may be part of a name, as in `Walk of Fame`.
                found = flaws(sentence, words, self.common) + (search.term not in sentence)
                if found < search.flaws:
                    search.sentence, search.flaws = sentence, found
        search.lines += has_term


def _sentences(line: str) -> Iterator[str]:
    for sentence in SentenceBreaker(" ".join(_CONTROL.sub(" ", line).split()), "und"):
        yield from _PIECE.findall(sentence.strip())


def _lines_with(
    waiting: dict[str, list[_Search]], blocks: Iterable[str], reader: _Reader
) -> Iterator[tuple[str, str, bool]]:
    """Each word that is still `waiting` with each line that has it, and whether enough was read."""
    written, cut = tee(blocks)
    numbering, read = Numbering(), 0
    numbered = word_numbers(map(reader.segment, cut), numbering, reader.normalizer)
    sought = _Sought(numbering, reader.normalizer)
    for block, numbers in zip(written, numbered, strict=True):
        lines, line_of = block.split(LINE_END), np.cumsum(numbers == 0)
        read += len(block)
        for place, word in sought.places(numbers, waiting):
            if word in waiting:
                yield word, lines[line_of[place]], read > ENOUGH_TEXT
        if read > ENOUGH_TEXT and all(each.sentence for left in waiting.values() for each in left):
            return
        if not waiting:
            return


class _Sought:
    """Which of a text's numbered spellings are those of the words that are sought."""

    def __init__(self, numbering: Numbering, normalizer: Normalizer) -> None:
        self.numbering, self.normalizer = numbering, normalizer
        self.words: dict[int, str] = {}
        self.seen = 0

    def places(self, numbers: np.ndarray, waiting: Collection[str]) -> list[tuple[int, str]]:
        new = islice(reversed(self.numbering.items()), len(self.numbering) - self.seen)
        self.words |= {number: self.normalizer.fold(spelling) for spelling, number in new}
        self.words = {number: word for number, word in self.words.items() if word in waiting}
        self.seen = len(self.numbering)
        places = np.flatnonzero(np.isin(numbers, list(self.words))).tolist()
        return [(place, self.words[numbers[place]]) for place in places]
