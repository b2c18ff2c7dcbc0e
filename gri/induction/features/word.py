"""The source word alone, which tells how far to trust the other features."""

import numpy as np

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist


class WordFeatures(FeatureGroup):
    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries = shortlist.queries
        return {
            "rank": queries.log_ranks,
            "unseen": queries.rows[:, None] < 0,
            "length": np.log(queries.letters),
            "has_vector": queries.has_vector[:, None],
        }
