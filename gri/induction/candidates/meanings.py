"""The target words that mean the same, by the evidence of all the forms of both words."""

import numpy as np
from pydantic import PositiveInt

from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries

SAMPLE = 128  # targets for each that is wanted


class NearestMeanings(CandidateSource):
    """By pooled vectors and shared company. It proposes nothing with `retrieval.meaning=null`."""

    count: PositiveInt = 32  # the largest share, as only meaning can translate any word

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        meanings, senses = queries.knowledge.meanings, queries.senses
        if not meanings or not senses:
            return np.full((len(queries), 0), -1)
        count, cost = min(self.count, len(meanings.penalty)), meanings.penalty / 2
        rows = np.vstack([_highest(line - cost, count) for line in senses.scores])
        return np.where(senses.vectors.any(axis=1, keepdims=True), rows, -1)


class TranslatedForms(CandidateSource):
    """The known translations of the word's other forms, whichever end their affixes are at."""

    count: PositiveInt = 6  # pairs

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        found = queries.known_forms
        if found is None:
            return np.full((len(queries), 0), -1)
        return np.where(found.probabilities > 0, found.targets, -1)[:, : self.count]


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Places, the highest first. The first targets set a bar that leaves few to be sorted."""
    passed = np.flatnonzero(scores >= np.partition(scores[: SAMPLE * count], -count)[-count])
    return passed[(-scores[passed]).argsort(kind="stable")[:count]]
