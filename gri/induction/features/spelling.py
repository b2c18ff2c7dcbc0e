"""How likely a candidate is as a transliteration, and how alike the two words are spelt."""

import numpy as np

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist
from gri.induction.transliteration.letters import romanize, romanized_array
from gri.induction.transliteration.spelling import similarities


class SpellingFeatures(FeatureGroup):
    # Below these floors a candidate is simply no transliteration, and how far below is noise.
    least_log_probability: float = -25
    least_per_letter: float = -4
    least_log_odds: float = -8
    vowels: str = "aeiouyh'"  # the letters on which romanisations most often disagree

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, romanized = shortlist.queries, shortlist.romanized
        spellings = shortlist.knowledge.orthographies.target_spellings
        scores = spellings.score(queries.readings, romanized)
        nothing = self.least_log_probability, self.least_log_odds, 0
        scores[queries.is_native[:, 0]] = nothing
        log_probability, log_odds, stem_odds = np.moveaxis(scores, 2, 0)
        may_match = ~queries.is_native

        transliterated = romanized_array(queries.transliterations)
        plain = romanized_array([*map(romanize, queries.normalized)])
        compared = {
            "log_probability": log_probability.clip(self.least_log_probability),
            "odds": log_odds.clip(self.least_log_odds),
            "stem_odds": stem_odds,
            "edits": shortlist.spelt_alike,
        }
        places = np.broadcast_to(np.arange(romanized.shape[1]), romanized.shape)
        return {
            **compared,
            **{f"{name}_margin": shortlist.margin(values) for name, values in compared.items()},
            "per_letter": (log_probability / queries.letters).clip(self.least_per_letter),
            "stem_odds_per_letter": stem_odds / (np.strings.str_len(romanized) + 1),
            "romanized_edits": similarities(plain, romanized) * may_match,
            "consonant_edits": similarities(transliterated, romanized, self.vowels) * may_match,
            "outside_vocabulary": places >= shortlist.rows.shape[1],
            "copied": shortlist.candidates == np.array(queries.copies, dtype=object)[:, None],
        }
