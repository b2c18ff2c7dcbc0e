"""The target words that mean the same, by the evidence of all the forms of both words."""

import numpy as np
from pydantic import PositiveInt

from gri.geometry.neighbors import highest
from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries


class NearestMeanings(CandidateSource):
    """By pooled vectors and shared company. It proposes nothing with `retrieval.meaning=null`."""

    count: PositiveInt = 32  # the largest share, as only meaning can translate any word

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        meanings, senses = queries.knowledge.meanings, queries.senses
        if not meanings or not senses:
            return np.full((len(queries), 0), -1)
        count, cost = min(self.count, len(meanings.penalty)), meanings.penalty / 2
        rows = np.vstack([highest(line[None] - cost, count)[1] for line in senses.scores])
        return np.where(senses.vectors.any(axis=1, keepdims=True), rows, -1)


class TranslatedForms(CandidateSource):
    """The known translations of the word's other forms, whichever end their affixes are at."""

    count: PositiveInt = 6  # pairs

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        found = queries.known_forms
        if found is None:
            return np.full((len(queries), 0), -1)
        return np.where(found.probabilities > 0, found.targets, -1)[:, : self.count]
