"""The target words that are nearest in the shared space."""

import numpy as np
from pydantic import PositiveInt

from gri.geometry.neighbors import nearest
from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries


class NearestVectors(CandidateSource):
    """By CSLS from the pooled forms of the word, with a penalty on rare target words."""

    count: PositiveInt = 16  # they reach the rare targets, and the words, that meanings lack

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        knowledge, pooled = queries.knowledge, queries.pooled_vectors
        rows = nearest(pooled, knowledge.space.target.array, self.count, knowledge.penalty / 2)[1]
        return np.where(pooled.any(axis=1, keepdims=True), rows, -1)
