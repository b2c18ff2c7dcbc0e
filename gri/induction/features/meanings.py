"""How near a candidate is in meaning, beside rival candidates and rival source words."""

import numpy as np
from pydantic import PositiveFloat
from scipy.special import softmax

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist


class MeaningFeatures(FeatureGroup):
    """There are none with `retrieval.meaning=null`."""

    sharpness: PositiveFloat = 8  # of the softmax over CSLS: a lead of 0.09 doubles a share
    least_margin: float = -1.5  # a candidate that trails by more is simply unrelated

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        meanings, senses = shortlist.knowledge.meanings, shortlist.queries.senses
        if not meanings or not senses:
            return {}
        rows, searched = shortlist.searched
        scores = np.take_along_axis(senses.scores, rows, axis=1)
        vectors = np.asarray(meanings.bridge.vectors).take(rows, axis=0)
        cosines = (vectors @ senses.vectors[..., None])[..., 0]
        csls = 2 * scores - meanings.penalty[rows]

        # Of the words that fit a target best, the query's own forms are no rivals.
        forms = np.where(senses.families.weights > 0, senses.families.rows, -1)
        is_own = (meanings.owners.rows[rows][..., None] == forms[:, None, None]).any(axis=-1)
        owned = meanings.owners.scores[rows]
        lead = scores - np.where(is_own, owned[..., -1:], owned).max(axis=-1)

        measures = {"cosine": cosines, "company": scores - cosines, "csls": csls, "lead": lead}
        features = {"searched": searched}
        for name, values in measures.items():
            best = np.where(searched, values, self.least_margin).max(axis=1, keepdims=True)
            features[name] = values * searched
            features[f"{name}_margin"] = np.where(
                searched, values - best, self.least_margin / 2
            ).clip(self.least_margin)
            features[f"{name}_best"] = best

        margins = np.where(searched, features["csls_margin"], self.least_margin)
        shares = softmax(self.sharpness * margins, axis=1)
        classes = meanings.targets.classes[rows]
        alike = (classes[..., None] == classes[:, None]) & searched[..., None]
        of_class = np.where(alike, margins[:, None], self.least_margin).max(axis=-1)
        center = shares[:, None] @ vectors
        return features | {
            "rank": np.log1p((-margins).argsort(axis=1, kind="stable").argsort(axis=1)),
            "class_margin": of_class,
            "class_share": np.sqrt((alike @ shares[..., None])[..., 0]),
            "centrality": (vectors @ center.mT)[..., 0] * searched,
        }
