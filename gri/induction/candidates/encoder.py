"""The target words that are nearest by a pretrained encoder."""

import numpy as np
from pydantic import PositiveInt

from gri.geometry.neighbors import highest
from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries


class EncoderNeighbors(CandidateSource):
    """It proposes nothing in a run without `retrieval.encoder`."""

    count: PositiveInt = 12  # each takes a place from the other forms

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        csls = queries.encoder_csls
        if csls is None:
            return np.full((len(queries), 0), -1)
        return highest(csls, min(self.count, csls.shape[1]))[1]
