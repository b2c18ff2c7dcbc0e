"""The known translations of like words."""

import numpy as np

from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries


class PrecedentTranslations(CandidateSource):
    """Those of words with the same stem, and then those of words with a near vector."""

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        found = queries.precedents
        return np.where(found.probabilities > 0, found.targets, -1)
