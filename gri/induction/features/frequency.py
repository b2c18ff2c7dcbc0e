"""A word and its translation tend to be about as frequent, and about as long."""

import numpy as np

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist


class FrequencyFeatures(FeatureGroup):
    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, rows, forms = shortlist.queries, shortlist.rows, shortlist.forms
        log_ranks = shortlist.knowledge.log_rank(rows)
        commonest_form = np.where(forms < 0, rows, forms).min(axis=0)
        letters = np.strings.str_len(shortlist.romanized) + 1  # with the end, as the word's are
        return {
            "rank": log_ranks,
            "gap": np.abs(log_ranks - queries.log_ranks),
            "among_forms": log_ranks - shortlist.knowledge.log_rank(commonest_form),
            "length": np.log(letters),
            "length_gap": np.abs(np.log(letters / queries.letters)),
        }
