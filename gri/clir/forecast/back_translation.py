"""From a translation back to the searcher's language, with no second lexicon."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.translation import QueryTranslator, Word

_RIVALS = 30_000  # a run's commonest source words; the rarer ones are mostly their other forms
_ROUNDING = 1e-4  # keeps a word from being ahead of itself


class RoundTrip(NamedTuple):
    word: str  # what the translation most likely means, in the searcher's language
    score: float  # 1 / the rank of the searcher's own word among those meanings


class BackTranslator(ABC):
    def round_trips(self, words: Sequence[Word]) -> list[RoundTrip]:
        """A word that stands for itself comes back as itself, if any document holds it."""
        translated = [word for word in words if word.best != word.source]
        trips = iter(self._round_trips(translated) if translated else [])
        return [
            next(trips) if word.best != word.source else RoundTrip(word.source, word.confidence)
            for word in words
        ]

    @abstractmethod
    def _round_trips(self, words: Sequence[Word]) -> list[RoundTrip]: ...


class TableBackTranslator(BackTranslator):
    """A lexicon, read from right to left: first the words that list the translation earliest."""

    def __init__(self, entries: Mapping[str, Sequence[tuple[str, float]]]) -> None:
        self._sources: dict[str, list[tuple[int, float, int, str]]] = defaultdict(list)
        for source, candidates in entries.items():
            for place, (target, score) in enumerate(candidates):
                self._sources[target].append((place, -score, len(candidates), source))

    def _round_trips(self, words: Sequence[Word]) -> list[RoundTrip]:
        return list(map(self._round_trip, words))

    def _round_trip(self, word: Word) -> RoundTrip:
        listed = self._sources.get(word.best, [])
        if not listed:
            return RoundTrip("", 0.0)
        # A form that was looked up by its stem is not listed, and counts as the last.
        own = next((row for row in listed if row[-1] == word.source), max(listed))
        ahead = sum(row[:-1] < own[:-1] for row in listed)
        return RoundTrip((min(listed) if ahead else own)[-1], 1 / (1 + ahead))


class SpaceBackTranslator(BackTranslator):
    """The source words nearest to the translation, in a run's shared space."""

    def __init__(self, translator: RunQueryTranslator) -> None:
        self._space = translator.space
        source = self._space.source
        self._rivals = source.at(np.arange(min(_RIVALS, len(source.vocabulary.words))))

    def _round_trips(self, words: Sequence[Word]) -> list[RoundTrip]:
        source, target = self._space.source, self._space.target
        rows = [target.vocabulary.find(word.best) for word in words]
        translations = target.at(np.array([row or 0 for row in rows]))
        own, has_vector = self._space.look_up([word.source for word in words])
        trips = []
        for n, cosines in enumerate(translations @ self._rivals.T):
            if rows[n] is None:
                trips.append(RoundTrip("", 0.0))
                continue
            ahead = np.count_nonzero(cosines > own[n] @ translations[n] + _ROUNDING)
            nearest = source.vocabulary.words[int(cosines.argmax())] if ahead else words[n].source
            trips.append(RoundTrip(nearest, float(has_vector[n] / (1 + ahead))))
        return trips


def back_translator(translator: QueryTranslator | None) -> BackTranslator | None:
    """It shares what `translator` has read."""
    if isinstance(translator, RunQueryTranslator):
        return SpaceBackTranslator(translator)
    return TableBackTranslator(translator.entries) if translator else None
