"""How likely a candidate is as a transliteration, and how alike the two words are spelt."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.shortlist import Shortlist
from gri.induction.transliteration.letters import romanize

_APART = b"\xff"  # no word has this byte, as they are ASCII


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
        log_probability, log_odds, stem_odds = np.moveaxis(scores, 2, 0)

        candidates = romanized.ravel().tolist()
        transliterated = [word.encode() for word in queries.transliterations]
        plain = [romanize(word).encode() for word in queries.normalized]
        skeletons = self._consonants(transliterated), self._consonants(candidates)
        compared = {
            "log_probability": log_probability.clip(self.least_log_probability),
            "odds": log_odds.clip(self.least_log_odds),
            "stem_odds": stem_odds,
            "edits": _similarities(transliterated, candidates),
        }
        places = np.broadcast_to(np.arange(romanized.shape[1]), romanized.shape)
        return {
            **compared,
            **{f"{name}_margin": shortlist.margin(values) for name, values in compared.items()},
            "per_letter": (log_probability / queries.letters).clip(self.least_per_letter),
            "stem_odds_per_letter": stem_odds / (np.strings.str_len(romanized) + 1),
            "romanized_edits": _similarities(plain, candidates),
            "consonant_edits": _similarities(*skeletons),
            "outside_vocabulary": places >= shortlist.rows.shape[1],
            "copied": shortlist.candidates == np.array(queries.copies, dtype=object)[:, None],
        }

    def _consonants(self, words: Sequence[bytes]) -> list[bytes]:
        return _APART.join(words).translate(None, self.vowels.encode()).split(_APART)


def _similarities(words: Sequence[bytes], candidates: Sequence[bytes]) -> np.ndarray:
    """(n, k), where each word has k candidates in a row."""
    repeated = np.array(words, dtype=object).repeat(len(candidates) // len(words)).tolist()
    return cpdist(repeated, candidates, scorer=Indel.normalized_similarity).reshape(len(words), -1)
