"""Which target endings go with which source endings, so that a plural gets a plural."""

from collections import Counter
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.knowledge.tables import Knowledge
from gri.induction.shortlist import Shortlist


class EndingFeatures(FeatureGroup):
    """log P(candidate's ending | word's ending) / P(candidate's ending), by the known pairs."""

    target_sizes: tuple[PositiveInt, ...] = (1, 3)  # letters, as in -s and -ing
    longest_source_ending: PositiveInt = 4  # longer ones are too rare to count
    classes: PositiveInt = 200  # the commonest target endings; all others make one more class
    smoothing: PositiveFloat = 12  # pairs lent by the source ending of one letter less

    def fit(self, knowledge: Knowledge) -> Learnt:
        pairs, row_of = knowledge.precedents, dict[str, int]()  # row 0 is for unseen endings
        rows = [
            [row_of.setdefault(ending, len(row_of) + 1) for ending in self._endings(word)]
            for word in pairs.words
        ]
        learnt: dict[str, Any] = {"row_of": row_of}
        for size in self.target_sizes:
            endings = [word[-size:] for word in knowledge.space.target.vocabulary.normalized]
            common = Counter(endings[row] for row in pairs.targets).most_common(self.classes)
            number = {ending: n for n, (ending, _) in enumerate(common, 1)}
            class_of = np.array([number.get(ending, 0) for ending in endings], dtype=np.int32)
            counts = np.zeros((len(row_of) + 1, len(number) + 1), dtype=np.float32)
            np.add.at(counts, (np.array(rows), class_of[pairs.targets, None]), 1)
            totals = counts.sum(axis=0) + self.longest_source_ending  # one more pair in each class
            learnt[f"class_of_{size}"], learnt[f"counts_{size}"] = class_of, counts
            learnt[f"prior_{size}"] = totals / totals.sum()
        return learnt

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        words, row_of = shortlist.queries.normalized, learnt["row_of"]
        rows = np.array([[row_of.get(end, 0) for end in self._endings(word)] for word in words])
        features = {}
        for size in self.target_sizes:
            probabilities = prior = learnt[f"prior_{size}"]
            for counts in learnt[f"counts_{size}"][rows.T]:
                total = counts.sum(axis=1, keepdims=True) + self.smoothing
                probabilities = (counts + self.smoothing * probabilities) / total
            classes = learnt[f"class_of_{size}"][shortlist.rows]
            features[f"last_{size}"] = np.log(np.take_along_axis(probabilities / prior, classes, 1))
        return features

    def _endings(self, word: str) -> list[str]:
        padded = word.rjust(self.longest_source_ending)
        return [padded[-size:] for size in range(1, self.longest_source_ending + 1)]
