"""How near a candidate is by a pretrained encoder, which scores only frequent target words."""

import numpy as np

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist


class EncoderFeatures(FeatureGroup):
    """There are none in a run without `retrieval.encoder`."""

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        csls = shortlist.queries.encoder_csls
        if csls is None:
            return {}
        known = shortlist.rows < csls.shape[1]
        scores = np.take_along_axis(csls, shortlist.rows * known, axis=1)
        best = csls.max(axis=1, keepdims=True)
        ranks = np.where(known, -scores, np.inf).argsort(axis=1, kind="stable").argsort(axis=1)
        return {
            "known": known,
            "csls": scores * known,
            "margin": (scores - best) * known,
            "best": best,
            "rank": known / (1 + ranks),
        }
