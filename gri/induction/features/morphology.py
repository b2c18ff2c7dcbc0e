"""What the word's other forms are translated as, and where each word stands in its family."""

import numpy as np

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist


class MorphologyFeatures(FeatureGroup):
    """So that a citation form gets a citation form. None with `retrieval.meaning=null`."""

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, meanings = shortlist.queries, shortlist.knowledge.meanings
        senses, found = queries.senses, queries.known_forms
        if not meanings or not senses or not found:
            return {}
        targets, (rows, searched) = meanings.targets, shortlist.searched
        lengths = np.array([*map(len, queries.normalized)])
        word, theirs = meanings.source.standing(senses.families, lengths), targets.standing
        count, basic = word.counts[:, None], word.basic[:, None]
        features = {
            "word_count": np.log(count),
            "word_share": word.shares[:, None],
            "word_basic": basic,
            "count": np.log(theirs.counts[rows]) * searched,
            "count_gap": np.abs(np.log(theirs.counts[rows] / count)) * searched,
            "share": theirs.shares[rows] * searched,
            "basic": theirs.basic[rows] * searched,
            "both_basic": theirs.basic[rows] * basic * searched,
            "inflected_for_basic": theirs.derived[rows] * basic.clip(0) * searched,
        }

        def class_of(rows: np.ndarray) -> np.ndarray:
            has_class = rows < len(targets.classes)
            return np.where(has_class, targets.classes[rows * has_class], rows)

        translations = shortlist.knowledge.space.target.array[found.targets]
        relations = {  # of each form's translation to each candidate: (n, forms, width)
            "same": found.targets[..., None] == shortlist.rows[:, None],
            "form": class_of(found.targets)[..., None] == class_of(shortlist.rows)[:, None],
            "near": np.ascontiguousarray((shortlist.vectors @ translations.mT).mT),
        }
        regular = found.probabilities * found.kinship
        for name, weights in ("regular", regular), ("alike", regular * found.cosines.clip(0)):
            features[name] = weights.max(axis=1, keepdims=True)
            for relation, holds in relations.items():
                features[f"{name}_{relation}"] = (weights[..., None] * holds).max(axis=1)
        features["votes"] = np.sqrt(weights[:, None] @ relations["form"])[:, 0]
        return features
