"""Translating a query word by word, through `lexicon.tsv`, EDICT or any dictionary."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import regex

from gri.clir.search.analysis import stemmer
from gri.clir.search.index import Index
from gri.clir.search.lexicons.checks import check_lexicon
from gri.clir.search.lexicons.files import read_listing
from gri.clir.search.segmentation import UNSPACED, LongestMatch
from gri.core.files import Files, each_file
from gri.formats.headings import ColumnsOfEach
from gri.text.equivalents import without_marks
from gri.text.normalizer import Normalizer
from gri.text.tokens import MAX_TOKEN_LENGTH

log = logging.getLogger(__name__)

# Turns similarities (CSLS, cosine) into probabilities: a lead of this much is odds of e to 1.
TEMPERATURE = 0.05
_LEAST_WEIGHT = 1e-9  # a word whose scores are all 0 still has its candidates
_SAMPLE_WORDS = 10_000  # whose scores are looked at
# Several of a word's translations can be right, so their probabilities may add up to over 1.
_IMPLAUSIBLE_SUM = 2
_TYPED_WORD = re.compile(r"[\w'’]+")
_ANY_LANGUAGE = Normalizer()
_VERSION_1_CLITIC = regex.compile(r"'\p{L}{1,2}$")


class Word(NamedTuple):
    source: str
    candidates: list[tuple[str, float]]  # (translation, probability), best first
    known: bool  # if not, the word passes through as its own candidate
    confidence: float  # that the first candidate is right
    is_attested: bool = True  # in the lexicon, its corpus or the documents, and so a real word
    # The lexicon's own `probabilities`, if the collection has since reordered the candidates.
    stated: Sequence[tuple[str, float]] | None = None

    @property
    def probabilities(self) -> list[tuple[str, float]]:
        """Of each translation's being right, where `candidates` has their shares of 1."""
        if self.stated is not None or not self.known:
            return list(self.stated or ())
        first = self.candidates[0][1]
        return [(target, self.confidence * share / first) for target, share in self.candidates]

    @property
    def best(self) -> str:
        return self.candidates[0][0]

    @property
    def likely(self) -> list[str]:
        """The first candidate, and those at least half as probable."""
        return [target for target, p in self.candidates if 2 * p >= self.candidates[0][1]]


def pass_through(word: str, index: Index) -> Word:
    """An untranslated word is probably right if it is a number, or a name that a document holds."""
    is_found = word.isdigit() or index.documents_with(word) > 0
    return Word(word, [(word, 1.0)], known=False, confidence=float(is_found), is_attested=is_found)


class QueryTranslator:
    """`entries` gives each word's candidates in order, with `scored` saying if scores count.

    A word whose entry is empty is left out of queries. Scores are `probabilities` or similarities.
    """

    def __init__(
        self,
        entries: Mapping[str, Sequence[tuple[str, float]]],
        scored: bool = True,
        rules: Normalizer = _ANY_LANGUAGE,
        path: Path | None = None,
        probabilities: bool | None = None,
    ) -> None:
        self.entries, self._scored, self._path = entries, scored, path
        self._normalizer = rules
        self._stemmer = stemmer(rules.lang) if rules.lang else None
        self._stated_probabilities = probabilities
        self._assumed_probabilities: dict[int, bool] = {}

    @classmethod
    def read(
        cls,
        paths: Files,
        target: Normalizer,
        source: Normalizer = _ANY_LANGUAGE,
        encoding: str | None = None,
        columns: ColumnsOfEach | None = None,
        scores: str | None = None,
    ) -> "QueryTranslator":
        """`source` has the rules of the queries, and `target` those of the documents."""
        entries, scored, source, stated = read_listing(paths, source, target, encoding, columns)
        probabilities = scores == "probabilities" if scores else stated
        return cls(entries, scored, source, each_file(paths)[0], probabilities)

    def prepare(self, texts: Iterable[str], index: Index, candidates: int) -> None:
        """Told of all the queries first, a subclass may translate their words together."""

    def translate(self, text: str, index: Index, candidates: int = 10) -> list[Word]:
        readings = self._readings(text, index)
        words = [part for word in self._split(text) for part in self._known_parts(word)]
        found = [
            self._word(readings.get(source, [source]), index, candidates)
            for source in self._with_phrases(words)
            if self.entries.get(source, True)
        ]
        return self._as_typed(found, text)

    def check(self, words: Sequence[Word], index: Index) -> None:
        """Refuse or warn of a lexicon that is not between the queries and the documents."""
        pairs = {source: entry[0][0] for source, entry in self.entries.items() if entry}
        queried = [(w.source, [t for t, _ in w.candidates] if w.known else []) for w in words]
        check_lexicon(pairs, queried, index, self._path)

    def _as_typed(self, words: list[Word], text: str) -> list[Word]:
        """A word that passes through must not carry the queries' rules into the documents."""
        spelt = [] if self._normalizer.version < 3 else self._normalizer.spelt_lines(text)
        typed = dict(zip(self._normalizer.folds(spelt), spelt, strict=True))
        return [
            word._replace(
                source=shown, candidates=word.candidates if word.known else [(shown, 1.0)]
            )
            if (shown := typed.get(word.source, word.source)) != word.source
            else word
            for word in words
        ]

    def _listed(self) -> Collection[str]:
        """The words and phrases that have a translation."""
        return [word for word, entry in self.entries.items() if entry]

    def _split(self, text: str) -> list[str]:
        if not UNSPACED.search(text):
            return self._normalizer.tokenize(text)
        runs = [run for word in self._normalizer.split(text) for run in word.split("·")]
        words = (word for run in runs for phrase in self._longest.phrases(run) for word in phrase)
        return [word for word in words if len(word) <= MAX_TOKEN_LENGTH]

    def _readings(self, text: str, index: Index) -> dict[str, list[str]]:
        """Turkish lowers I to ı, but not in `Intel`; the documents' language may differ too."""
        found = {}
        for typed in _TYPED_WORD.findall(text):
            if "I" in typed and len(typed) <= MAX_TOKEN_LENGTH:
                forms = self._normalizer.readings(typed)
                found[forms[0]] = [*forms, index.analyzer.normalizer(typed)]
        return found

    def _known_parts(self, word: str) -> list[str]:
        """A compound that the lexicon lacks is translated by its parts, less a clitic letter."""
        parts = self._normalizer.parts(word)
        if self._normalizer.version == 1 or len(parts) == 1 or self._look_up(word):
            return [word]
        clitics = [p for p in parts if len(p) == 1 and (f"'{p}" in word or f"{p}'" in word)]
        return [part for part in parts if part not in clitics] or parts

    def _with_phrases(self, words: list[str]) -> Iterator[str]:
        """Adjacent words that the dictionary lists together are translated together."""
        start = 0
        while start < len(words):
            listed = (each for each in self._phrases(words, start) if each[1] in self.entries)
            size, phrase = next(listed, (1, words[start]))
            yield phrase
            start += size

    def _phrases(self, words: list[str], start: int) -> Iterator[tuple[int, str]]:
        """Each number of words from `start` that an entry could be, as it would be written."""
        marks = " " if self._normalizer.version == 1 else " -་"
        for size in range(min(self._longest_phrase, len(words) - start), 1, -1):
            yield from ((size, mark.join(words[start : start + size])) for mark in marks)

    def _word(self, readings: list[str], index: Index, most: int) -> Word:
        source = readings[0]
        # Vectors cannot tell one number from the next, so numbers always stand for themselves.
        entry = None if source.isdigit() else next(filter(None, map(self._look_up, readings)), None)
        if not entry:
            return pass_through(next(filter(index.documents_with, readings), source), index)
        if not self._scored:  # without scores, the collection is the only guide
            entry = [option for option in entry if index.documents_with(option[0])] or entry
        targets, scores = zip(*entry[:most], strict=True)
        weights = np.array(scores)
        are_probabilities = self._scored and self._has_probabilities(most)
        if self._scored and not are_probabilities:
            weights = np.exp((weights - weights.max()) / TEMPERATURE)
        weights = np.maximum(weights, _LEAST_WEIGHT)
        shares = (weights / weights.sum()).tolist()
        confidence = scores[0] if are_probabilities and 0 <= scores[0] <= 1 else shares[0]
        return Word(source, list(zip(targets, shares, strict=True)), True, confidence)

    def _look_up(self, word: str) -> Sequence[tuple[str, float]] | None:
        """The word itself, or else a word with the same stem."""
        entry = self.entries.get(word)
        if not entry and self._normalizer.version == 1:
            entry = self.entries.get(_VERSION_1_CLITIC.sub("", word))
        if not entry and self._normalizer.version > 2:
            entry = self._by_marks(word)
        if entry or not self._stemmer:
            return entry
        return self.entries.get(self._by_stem.get(self._stemmer.stemWord(word), ""))

    def _by_marks(self, word: str) -> Sequence[tuple[str, float]] | None:
        """A word with no tone marks is any that has them. Others lose those that no entry has."""
        if word == without_marks(word):
            found = [each for marked in self._marked.get(word, ()) for each in self.entries[marked]]
            return sorted(dict(found).items(), key=lambda each: -each[1])
        return self.entries.get(self._unmarking.unmarked(word))

    @cached_property
    def _marked(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for word in self._listed():
            if (not word.isascii() or ":" in word) and (bare := without_marks(word)) != word:
                found.setdefault(self._normalizer.fold(bare), []).append(word)
        return found

    @cached_property
    def _unmarking(self) -> Normalizer:
        return self._normalizer.for_text(self._listed())

    def _has_probabilities(self, most: int) -> bool:
        """Unless it is stated, they are if they can be. Rows that no query uses have no say."""
        if self._stated_probabilities is not None:
            return self._stated_probabilities
        if most not in self._assumed_probabilities:
            self._assumed_probabilities[most] = self._assume_probabilities(most)
        return self._assumed_probabilities[most]

    def _assume_probabilities(self, most: int) -> bool:
        is_version_1 = self._normalizer.version == 1
        entries = islice(self.entries.values(), _SAMPLE_WORDS)
        scores = [[s for _, s in entry[: None if is_version_1 else most]] for entry in entries]
        if not all(0 <= score <= 1 for word in scores for score in word):
            return False
        if not (is_plausible := median(map(sum, scores)) < _IMPLAUSIBLE_SUM):
            log.info("%s: its scores add up to too much to be probabilities", self._path)
        return is_plausible

    @cached_property
    def _by_stem(self) -> dict[str, str]:
        """The shortest word with each stem, which is the likeliest dictionary form."""
        words = sorted(self._listed(), key=len, reverse=True)
        return (
            dict(zip(self._stemmer.stemWords(words), words, strict=True)) if self._stemmer else {}
        )

    @cached_property
    def _longest(self) -> LongestMatch:
        return LongestMatch(filter(UNSPACED.fullmatch, self._listed()))

    @cached_property
    def _longest_phrase(self) -> int:
        lengths = (
            word.count(" ") + word.count("-") + word.count("་") + 1 for word in self._listed()
        )
        return max(lengths, default=1)
