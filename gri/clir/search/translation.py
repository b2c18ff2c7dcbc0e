"""Translating a query word by word, through `lexicon.tsv`, EDICT or any dictionary."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import regex

from gri.clir.search import edict
from gri.clir.search.analysis import stemmer
from gri.clir.search.index import Index
from gri.clir.search.segmentation import UNSPACED, LongestMatch
from gri.core.errors import InputError
from gri.formats.lexicon import is_lexicon, read_lexicon
from gri.formats.pairs import read_pairs
from gri.text.tokens import normalize, tokenize

# Turns similarities (CSLS, cosine) into probabilities: a lead of this much is odds of e to 1.
TEMPERATURE = 0.05
_SAMPLE_WORDS = 10_000
_SUFFIX = regex.compile(r"'\p{L}{1,2}$")


class Word(NamedTuple):
    source: str
    candidates: list[tuple[str, float]]  # (translation, probability), best first
    known: bool  # if not, the word passes through as its own candidate
    confidence: float  # that the first candidate is right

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
    return Word(word, [(word, 1.0)], known=False, confidence=float(is_found))


class QueryTranslator:
    """`entries` gives each word's candidates in order, with `scored` saying if scores count.

    A word whose entry is empty is left out of queries.
    """

    def __init__(
        self,
        entries: Mapping[str, Sequence[tuple[str, float]]],
        scored: bool = True,
        lang: str | None = None,
        path: Path | None = None,
    ) -> None:
        self._entries, self._scored, self._path = entries, scored, path
        self._stemmer = stemmer(lang) if lang else None

    @classmethod
    def read(
        cls, path: Path, into: str, lang: str | None = None, encoding: str | None = None
    ) -> "QueryTranslator":
        """`lang` is the language of the queries, and `into` that of the documents."""
        if edict.is_edict(path):
            listed = edict.translations(path, into_japanese=into == "ja")
        elif is_lexicon(path, encoding):
            return cls(read_lexicon(path, encoding), lang=lang, path=path)
        else:
            listed = {}
            pairs = ((normalize(s), normalize(t)) for s, t in read_pairs(path, encoding))
            for source, target in dict.fromkeys(pairs):
                listed.setdefault(source, []).append(target)
        entries = {word: [(target, 1.0) for target in targets] for word, targets in listed.items()}
        return cls(entries, scored=False, lang=lang, path=path)

    def translate(self, text: str, index: Index, candidates: int = 10) -> list[Word]:
        sources = [s for s in self._with_phrases(self._split(text)) if self._entries.get(s, True)]
        return [self._word(source, index, candidates) for source in sources]

    def check_direction(self, words: Sequence[Word], index: Index) -> None:
        """Refuse a lexicon whose sources match the documents and whose targets the queries."""
        known = sum(word.known for word in words)
        if 2 * known >= len(words):
            return
        targets = {entry[0][0] for entry in self._entries.values() if entry}
        if sum(word.source in targets for word in words) <= 2 * known:
            return
        held = [
            sum(index.analyzer.stem(word) in index.terms for word in side)
            for side in (self._entries, targets)
        ]
        if held[0] > 2 * held[1]:
            cause = "the columns are the wrong way round: the topics' language must come first"
            raise InputError(cause, self._path)

    def _split(self, text: str) -> list[str]:
        if not UNSPACED.search(text):
            return tokenize(text)
        runs = regex.findall(r"[\p{L}\p{M}\p{N}]+", normalize(text))
        return [word for run in runs for phrase in self._longest.phrases(run) for word in phrase]

    def _with_phrases(self, words: list[str]) -> Iterator[str]:
        """Adjacent words that the dictionary lists together are translated together."""
        while words:
            sizes = range(min(edict.LONGEST_PHRASE, len(words)), 1, -1)
            size = next((n for n in sizes if " ".join(words[:n]) in self._entries), 1)
            yield " ".join(words[:size])
            words = words[size:]

    def _word(self, source: str, index: Index, most: int) -> Word:
        # Vectors cannot tell one number from the next, so numbers always stand for themselves.
        entry = None if source.isdigit() else self._look_up(source)
        if not entry:
            return pass_through(source, index)
        if not self._scored:  # without scores, the collection is the only guide
            entry = [option for option in entry if index.documents_with(option[0])] or entry
        targets, scores = zip(*entry[:most], strict=True)
        weights = np.array(scores)
        if self._scored and not self._has_probabilities:
            weights = np.exp((weights - weights.max()) / TEMPERATURE)
        weights = np.maximum(weights, 1e-9)
        shares = (weights / weights.sum()).tolist()
        confidence = scores[0] if self._scored and self._has_probabilities else shares[0]
        return Word(source, list(zip(targets, shares, strict=True)), True, confidence)

    def _look_up(self, word: str) -> Sequence[tuple[str, float]] | None:
        """The word itself; else without a clitic such as `'s`; else a word with the same stem."""
        entry = self._entries.get(word) or self._entries.get(_SUFFIX.sub("", word))
        if entry or not self._stemmer:
            return entry
        return self._entries.get(self._by_stem.get(self._stemmer.stemWord(word), ""))

    @cached_property
    def _by_stem(self) -> dict[str, str]:
        """The shortest word with each stem, which is the likeliest dictionary form."""
        words = sorted(filter(self._entries.get, self._entries), key=len, reverse=True)
        return (
            dict(zip(self._stemmer.stemWords(words), words, strict=True)) if self._stemmer else {}
        )

    @cached_property
    def _longest(self) -> LongestMatch:
        return LongestMatch(filter(UNSPACED.fullmatch, self._entries))

    @cached_property
    def _has_probabilities(self) -> bool:
        """Cosines lie between 0 and 1 too, but a word's cosines add up to far more than 1."""
        scores = [[s for _, s in entry] for entry in islice(self._entries.values(), _SAMPLE_WORDS)]
        return all(0 <= s <= 1 for word in scores for s in word) and median(map(sum, scores)) < 2
