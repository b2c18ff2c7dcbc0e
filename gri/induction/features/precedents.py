"""What known words with the same stem, or a near vector, are translated as."""

import numpy as np
from pydantic import PositiveFloat

from gri.geometry.normalize import unit
from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist


class PrecedentFeatures(FeatureGroup):
    power: PositiveFloat = 2  # of kinship and of cosine, so that the closest precedents dominate
    shrinkage: PositiveFloat = 0.3  # the weight of "no correction", which weak precedents lose to

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, knowledge, rows = shortlist.queries, shortlist.knowledge, shortlist.rows
        found = queries.precedents
        translations = knowledge.space.target.array[found.targets]
        forms = np.moveaxis(knowledge.forms[found.targets], -1, 0)
        relations = {  # of each precedent's translation to each candidate: (n, precedents, width)
            "same": found.targets[..., None] == rows[:, None],
            "form": (forms[..., None] == rows[:, None]).any(axis=0),
            "near": np.ascontiguousarray((shortlist.vectors @ translations.mT).mT),
        }
        by_stem = found.probabilities * found.kinship**self.power
        by_meaning = found.probabilities * found.cosines.clip(0) ** self.power
        by_both = by_stem * found.cosines.clip(0)

        features = {"claims": np.log1p(knowledge.precedents.claims(queries.normalized, rows))}
        for name, weights in ("stem", by_stem), ("meaning", by_meaning), ("both", by_both):
            features[name] = weights.max(axis=1, keepdims=True)
            for relation, holds in relations.items():
                features[f"{name}_{relation}"] = (weights[..., None] * holds).max(axis=1)
        features["both_same_margin"] = shortlist.margin(features["both_same"])
        features["votes"] = np.sqrt((by_both + by_meaning)[:, None] @ relations["same"])[:, 0]

        # What the map gets wrong for the precedents, it is likely to get wrong for the word.
        trust = by_meaning**2 + by_both**2
        trust /= trust.sum(axis=1, keepdims=True) + self.shrinkage
        error = trust[:, None] @ translations - trust[:, None] @ found.vectors
        corrected = unit(queries.pooled_vectors[:, None] + error)
        csls = 2 * (shortlist.vectors @ corrected.mT)[..., 0] - knowledge.penalty[rows]
        return features | {"corrected": csls, "corrected_margin": shortlist.margin(csls)}
