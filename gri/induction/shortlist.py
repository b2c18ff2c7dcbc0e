"""Each word's candidate translations, and the table of their features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gri.core.errors import InputError
from gri.induction.components import CandidateSource, FeatureGroup, Learnt, Proposals
from gri.induction.knowledge.queries import Queries
from gri.induction.knowledge.tables import Knowledge
from gri.induction.transliteration.letters import romanize, romanized_array
from gri.induction.transliteration.spelling import similarities


@dataclass(frozen=True)
class Shortlist:
    """A line for each word. Candidates from the vocabulary come first, and then any others."""

    queries: Queries
    candidates: np.ndarray  # (n, k) strings
    present: np.ndarray  # (n, k), false for the places that are left over
    rows: np.ndarray  # (n, width): the target rows of the first candidates, and 0 where left over

    def __getitem__(self, words: slice) -> "Shortlist":
        parts = self.candidates[words], self.present[words], self.rows[words]
        return Shortlist(self.queries[words], *parts)

    @property
    def knowledge(self) -> Knowledge:
        return self.queries.knowledge

    @cached_property
    def vectors(self) -> np.ndarray:
        """(n, width, d)."""
        return np.asarray(self.knowledge.space.target.array).take(self.rows, axis=0)

    @cached_property
    def forms(self) -> np.ndarray:
        """(forms, n, width): the rows of the candidates' other forms, or -1."""
        return np.ascontiguousarray(np.moveaxis(self.knowledge.forms[self.rows], -1, 0))

    @cached_property
    def romanized(self) -> np.ndarray:
        """(n, k) byte strings."""
        outside = self.candidates[:, self.rows.shape[1] :]
        normalized = self.knowledge.space.target.vocabulary.normalizer.each(
            outside.ravel().tolist()
        )
        spelt = romanized_array([*map(romanize, normalized)]).reshape(outside.shape)
        return np.hstack(
            [self.knowledge.orthographies.target_spellings.romanized[self.rows], spelt]
        )

    @cached_property
    def spelt_alike(self) -> np.ndarray:
        """(n, k): each candidate's likeness to the word's transliteration, by edit distance."""
        alike = similarities(romanized_array(self.queries.transliterations), self.romanized)
        return alike * ~self.queries.is_native

    @cached_property
    def searched(self) -> tuple[np.ndarray, np.ndarray]:
        """`rows`, with 0 for those that the search by meaning lacks, and which it has."""
        is_searched = np.zeros(self.rows.shape, dtype=bool)
        if senses := self.queries.senses:
            has_meaning = senses.vectors.any(axis=1, keepdims=True)
            is_searched = (self.rows < senses.scores.shape[1]) & has_meaning
            is_searched &= self.present[:, : self.rows.shape[1]]
        return self.rows * is_searched, is_searched

    def padded(self, values: np.ndarray) -> np.ndarray:
        """From the shape of `rows` to that of `candidates`."""
        padded = np.zeros(self.present.shape, dtype=values.dtype)
        padded[:, : values.shape[1]] = values
        return padded

    def margin(self, values: np.ndarray) -> np.ndarray:
        """How far each candidate falls short of its word's best."""
        values = self.padded(values)
        return values - np.where(self.present, values, values.min()).max(axis=1, keepdims=True)


@dataclass(frozen=True)
class Shortlister:
    """Asks each source for candidates, and each group for their features."""

    knowledge: Knowledge
    sources: Mapping[str, tuple[CandidateSource, Learnt]]
    groups: Mapping[str, tuple[FeatureGroup, Learnt]]
    width: int  # the most candidates from the vocabulary

    @classmethod
    def fit(
        cls,
        knowledge: Knowledge,
        sources: Mapping[str, CandidateSource],
        groups: Mapping[str, FeatureGroup],
        width: int,
    ) -> Self:
        in_order = sorted(sources.items(), key=lambda named: named[1].expands)
        return cls(
            knowledge,
            {name: (source, source.fit(knowledge)) for name, source in in_order},
            {name: (group, group.fit(knowledge)) for name, group in groups.items()},
            width,
        )

    def shortlist(self, words: Sequence[str]) -> Shortlist:
        queries, knowledge = Queries(words, self.knowledge), self.knowledge
        unlisted: list[dict[str, None]] = [{} for _ in words]
        for name, (source, learnt) in self.sources.items():
            proposals = source.propose(queries, learnt)
            if len(proposals) != len(words) or isinstance(proposals[0], str):
                raise InputError(f"retrieval.candidates.{name} must give a list for each word")
            queries.proposed[name] = self._rows(proposals, unlisted)
        padding = np.full((len(words), self.width), -1)
        rows = _distinct(np.hstack([*queries.proposed.values(), padding]))[:, : self.width]
        outside = _rectangle([list(each) for each in unlisted], "", object)
        readable = queries.has_vector | [
            knowledge.orthographies.is_source_word(word) for word in queries.normalized
        ]
        present = np.hstack([rows >= 0, outside != ""]) & readable[:, None]
        candidates = np.hstack([knowledge.target_words[rows.clip(0)], outside])
        return Shortlist(queries, candidates, present, rows.clip(0))

    def features(self, shortlist: Shortlist) -> dict[str, np.ndarray]:
        """Each feature, named group/feature, with a value for each candidate that is present."""
        columns, present = {}, shortlist.present
        places, counts = np.flatnonzero(present), present.sum(axis=1)
        for group_name, (group, learnt) in self.groups.items():
            for name, given in group.compute(shortlist, learnt).items():
                values = np.asarray(given, dtype=np.float32)
                if values.shape == shortlist.rows.shape:
                    values = shortlist.padded(values)
                if values.shape not in (present.shape, (len(present), 1)):
                    cause = f"has the shape {values.shape}, and the candidates {present.shape}"
                    raise InputError(f"retrieval.features.{group_name}: '{name}' {cause}")
                is_of_word = values.shape != present.shape
                column = values.repeat(counts) if is_of_word else values.take(places)
                if not np.isfinite(column).all():
                    raise InputError(f"retrieval.features.{group_name}: '{name}' is not finite")
                columns[f"{group_name}/{name}"] = column
        if not columns:
            raise InputError("retrieval.features: these groups give no feature")
        return columns

    def _rows(self, proposals: Proposals, unlisted: list[dict[str, None]]) -> np.ndarray:
        """The strings that have no row are added to `unlisted`."""
        if isinstance(proposals, np.ndarray) and proposals.dtype.kind == "i":
            return proposals
        find = self.knowledge.space.target.vocabulary.find
        lines: list[list[int]] = [[] for _ in unlisted]
        for strings, rows, outside in zip(proposals, lines, unlisted, strict=True):
            for string in filter(None, strings):
                if (row := find(string)) is None:
                    outside[string] = None
                else:
                    rows.append(row)
        return _rectangle(lines, -1, np.int64)


def _rectangle(lines: Sequence[Sequence[object]], filler: object, dtype: type) -> np.ndarray:
    width = max(map(len, lines))
    return np.array([[*line, *[filler] * (width - len(line))] for line in lines], dtype=dtype)


def _distinct(rows: np.ndarray) -> np.ndarray:
    """Each line's distinct rows in their order, and then -1.

    >>> _distinct(np.array([[7, -1, 3, 7, 5]]))
    array([[ 7,  3,  5, -1, -1]])
    """
    order = rows.argsort(axis=1, kind="stable")
    ascending = np.take_along_axis(rows, order, axis=1)
    ascending[:, 1:][ascending[:, 1:] == ascending[:, :-1]] = -1
    np.put_along_axis(rows := np.empty_like(rows), order, ascending, axis=1)
    return np.take_along_axis(rows, (rows < 0).argsort(axis=1, kind="stable"), axis=1)
