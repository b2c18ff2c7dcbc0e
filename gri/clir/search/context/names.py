"""Names and loans, found by their sound among the collection's own words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from gri.clir.search.index import Index
from gri.induction.knowledge.model import BilingualModel
from gri.induction.transliteration import spelling
from gri.induction.transliteration.kernels import Beam
from gri.language.spellings import Spellings

SPELLINGS = 12  # that are kept for each word
LEAST_LOG_ODDS = 2  # over a chance spelling; the weight of a worse match would be nothing
_ENDINGS = 8  # that the stemmer takes most often, and that are tried on a term
_MOST_TERMS = 100_000  # the commonest are searched, as a trie takes 150 bytes a letter
# No spelling is favoured for being frequent, since a name is mostly rare.
_BEAM = Beam(size=128, least_reading=5e-4, least_ratio=1e-5, frequency_power=0, rank_offset=1)


class Match(NamedTuple):
    term: int
    log_odds: float  # that it spells the word, against its being any word of the language


class NameFinder:
    """`known` are the target language's words, with their terms."""

    def __init__(self, index: Index, known: dict[str, int], model: BilingualModel) -> None:
        self._model = model
        self._terms = _unstemmed(index, known) | known
        self._words = list(self._terms)
        self._spellings = Spellings.of(self._words)  # only its trie is used

    def find(self, words: Sequence[str]) -> list[list[Match]]:
        readings = self._model.transliterator.read(words)
        rows = spelling.search(self._spellings, readings, SPELLINGS, _BEAM)
        odds = spelling.score(
            self._model.target.spellings, readings, self._spellings.romanized[rows]
        )[..., 1]
        found: list[list[Match]] = [[] for _ in words]
        for line, column in np.argwhere((rows >= 0) & (odds >= LEAST_LOG_ODDS)).tolist():
            term = self._terms[self._words[rows[line, column]]]
            found[line].append(Match(term, float(odds[line, column])))
        return found


def _unstemmed(index: Index, known: dict[str, int]) -> dict[str, int]:
    """An index keeps only stems. Those of no known word get the endings that they may have lost."""
    stems = list(index.terms)
    lost = Counter(_ending(stems[term], word) for word, term in known.items())
    endings = [ending for ending, _ in lost.most_common(_ENDINGS + 1)]
    explained = set(known.values())

    def words(term: int) -> Iterator[str]:
        yield (stem := stems[term])
        for kept, whole in () if term in explained else endings:
            if index.analyzer.stem(word := stem.removesuffix(kept) + whole) == stem:
                yield word

    commonest = (-index.document_frequency).argsort(kind="stable")[:_MOST_TERMS].tolist()
    return {word: term for term in commonest for word in words(term)}


def _ending(stem: str, word: str) -> tuple[str, str]:
    """
    >>> _ending("citi", "city")
    ('i', 'y')
    """
    shared = Prefix.similarity(stem, word)
    return stem[shared:], word[shared:]
