"""How near a candidate is in the shared space, by itself and beside its rivals."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy.special import softmax

from gri.geometry.normalize import unit
from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist

ABSENT_CSLS = -1  # of a place that holds no candidate


class VectorFeatures(FeatureGroup):
    sharpness: PositiveFloat = 12  # of the softmax over CSLS: a lead of 0.06 doubles a share
    leaders: PositiveInt = 10  # the first candidates, which lend their shares to their other forms

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, knowledge, rows = shortlist.queries, shortlist.knowledge, shortlist.rows
        both = np.stack([queries.vectors, queries.pooled_vectors], axis=2)
        cosines, pooled_cosines = np.moveaxis(shortlist.vectors @ both, 2, 0)
        csls = 2 * cosines - knowledge.space.hubness_array[rows]
        present = shortlist.present[:, : rows.shape[1]]
        pooled_csls = np.where(present, 2 * pooled_cosines - knowledge.penalty[rows], ABSENT_CSLS)

        shares = softmax(self.sharpness * pooled_csls, axis=1)[:, None]  # (n, 1, width)
        center = unit(shares @ shortlist.vectors)
        leaders = rows[:, : self.leaders, None]
        is_form = (shortlist.forms[:, :, None] == leaders).any(axis=0)  # (n, leaders, width)
        return {
            "cosine": cosines,
            "csls": csls,
            "csls_margin": shortlist.margin(csls),
            "pooled_csls": pooled_csls,
            "pooled_csls_margin": shortlist.margin(pooled_csls),
            "rank": np.log1p((-pooled_csls).argsort(axis=1).argsort(axis=1)),
            "centrality": (shortlist.vectors @ center.mT)[..., 0],
            "forms_share": np.sqrt(shares[..., : self.leaders] @ is_form)[:, 0],
        }
