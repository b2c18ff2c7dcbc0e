"""The paper's x: how well a translated topic matches the one written in the documents' language."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from gri.clir.kishida.synonyms import Synonyms
from gri.clir.search.analysis import stemmer
from gri.clir.search.index import Index

IDENTICAL, SYNONYM, PARTIAL, WRONG = 1.0, 0.8, 0.5, 0.0
_LIST_COMMA = re.compile(r"[，、]|(?<!\d),|,(?!\d{3})")
_LISTS_SHARE = 0.8  # of the titles; some lists have only one term
_LONGEST_TERM = 5  # words; more between two commas is a clause


def list_terms(title: str) -> list[str]:
    return [term.strip() for term in _LIST_COMMA.split(title) if term.strip()]


def are_lists(titles: Collection[str]) -> bool:
    """Whether nearly all the titles are lists of short terms, as in NTCIR-4."""
    lists = (list_terms(title) for title in titles)
    count = sum(
        len(terms) > 1 and all(len(term.split()) <= _LONGEST_TERM for term in terms)
        for terms in lists
    )
    return count >= _LISTS_SHARE * len(titles)


class Scorer:
    def __init__(self, index: Index, synonyms: Synonyms | None = None) -> None:
        self._index, self._synonyms = index, synonyms or Synonyms()
        snowball = stemmer(index.analyzer.lang)
        self._stem = cache(snowball.stemWord) if snowball else str
        self._normalize = cache(index.analyzer.normalizer)
        self._components = cache(index.analyzer.components)

    def score(self, reference: str, translation: str) -> float:
        """Rule A for words, then rule B for compounds and phrases."""
        reference, translation = self._normalize(reference), self._normalize(translation)
        if whole := self._word_score(reference, translation):
            return whole
        ours, theirs = self._components(reference), self._components(translation)
        if not (ours and theirs) or self._synonyms.are_katakana_spellings(reference, translation):
            return WRONG
        if len(ours) == len(theirs) == 1:
            return self._word_score(ours[0], theirs[0])
        if ours == theirs:  # they differ only in spaces or punctuation
            return IDENTICAL
        matches = [[self._word_score(a, b) > 0 for b in theirs] for a in ours]
        if all(map(any, matches)) and all(map(any, zip(*matches, strict=True))):
            return SYNONYM
        return PARTIAL if any(map(any, matches)) else WRONG

    def score_topic(
        self, references: Sequence[str], translations: Sequence[Sequence[str]], paired: bool = False
    ) -> list[dict[str, object]]:
        """A row for each distinct reference word, against its partner or its best match.

        Each of `translations` is one word's or term's readings, of which the best counts.
        """
        paired = paired and len(references) == len(translations)
        rows: dict[str, dict[str, object]] = {}
        for place, reference in enumerate(map(self._normalize, references)):
            rivals = translations[place] if paired else list(chain(*translations))
            scores = [self.score(reference, rival) for rival in rivals]
            best = max(scores, default=WRONG)
            row = {
                "reference": reference,
                "translation": rivals[scores.index(best)] if best or (paired and rivals) else "",
                "idf": idf_weight(len(self._index), self._index.documents_with(reference)),
                "automatic": best,
            }
            rows.setdefault(reference, row)
        return list(rows.values())

    def _word_score(self, one: str, other: str) -> float:
        if one == other:
            return IDENTICAL
        if self._synonyms.are_katakana_spellings(one, other):
            return WRONG
        shares_stem = self._stem(one) == self._stem(other)
        return SYNONYM if shares_stem or self._synonyms.are_synonyms(one, other) else WRONG


def idf_weight(documents: int, document_frequency: int) -> float:
    return float(np.log(documents / max(document_frequency, 1)))


def quality(words: pd.DataFrame) -> pd.DataFrame:
    """`x_simple` and `x_idf` by topic and run. An assessor's `score` wins over the automatic.

    Where the words have a `weight`, it stands in for their idf.
    """
    score, weight = words["score"].fillna(words["automatic"]), words.get("weight", words["idf"])
    parts = words.assign(score=score, weight=weight, weighted=score * weight)
    topics = parts.groupby(["topic", "run"], sort=False)
    simple = topics["score"].mean()
    weighted = (topics["weighted"].sum() / topics["weight"].sum()).fillna(simple)
    return pd.DataFrame({"x_simple": simple, "x_idf": weighted.clip(0, 1)}).reset_index()
