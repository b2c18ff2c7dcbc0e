"""Whether the word is a name or a loan, as only those keep their spelling in translation."""

from zlib import crc32

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy.special import softmax

from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.knowledge.tables import Knowledge
from gri.induction.shortlist import Shortlist
from gri.induction.transliteration.letters import romanized_array
from gri.induction.transliteration.spelling import similarities
from gri.induction.tuning import Share


class NameFeatures(FeatureGroup):
    """By capitals on both sides, and by whether the word is spelt like the seeds that are loans."""

    loan_likeness: Share = 0.6  # a seed whose transliteration is so like a translation is a loan
    gram_sizes: tuple[PositiveInt, ...] = (1, 2, 3)  # letters
    buckets: PositiveInt = 1 << 15  # that the n-grams are hashed into
    smoothing: PositiveFloat = 5  # words at the seeds' own share of loans, added to each n-gram
    sharpness: PositiveFloat = 8  # of the softmax over the candidates' CSLS

    def fit(self, knowledge: Knowledge) -> Learnt:
        """Each n-gram's log odds of being in a loan, less those of any seed."""
        known, spelt = knowledge.precedents, knowledge.orthographies.target_spellings.romanized
        given = np.flatnonzero(known.probabilities == 1)
        words, is_loan = [known.words[at] for at in given], dict[str, bool]()
        read = romanized_array(knowledge.transliterator.read(words).likeliest())
        likeness = similarities(read, spelt[known.targets[given], None])[:, 0]
        for word, is_like in zip(words, likeness >= self.loan_likeness, strict=True):
            is_loan[word] = is_loan.get(word, False) or bool(is_like)
        prior = (np.bincount([*is_loan.values()], minlength=2) + 1) / (len(is_loan) + 2)
        counts = np.tile(self.smoothing * prior, (self.buckets, 1))
        for word, loan in is_loan.items():
            counts[self._grams(word), int(loan)] += 1
        odds = np.log(counts / prior)
        return {"log_odds": (odds[:, 1] - odds[:, 0]).astype(np.float32)}

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, meanings = shortlist.queries, shortlist.knowledge.meanings
        foreign = np.array(
            [[learnt["log_odds"][self._grams(w)].mean()] for w in queries.normalized]
        )
        alike = shortlist.spelt_alike >= self.loan_likeness
        features = {"foreign": foreign, "foreign_if_alike": foreign * alike, "alike": alike}
        if not meanings or not (senses := queries.senses):
            return features

        # A script may have no capitals, but a name is used like the target's names.
        rows, searched = shortlist.searched
        csls = 2 * np.take_along_axis(senses.scores, rows, axis=1) - meanings.penalty[rows]
        shares = softmax(self.sharpness * csls, axis=1) * searched
        capitals = meanings.targets.capitals[shortlist.rows]
        expected = (shares * capitals).sum(axis=1, keepdims=True) / shares.sum(
            axis=1, keepdims=True
        ).clip(1e-9)
        own = (meanings.source.usage.capitals[queries.rows] * (queries.rows >= 0))[:, None]
        return features | {
            "capitals": capitals,
            "word_capitals": own,
            "expected_capitals": expected,
            "capitals_gap": np.abs(capitals - own),
            "expected_gap": np.abs(capitals - expected),
            "capitals_if_alike": own * alike,
            "expected_if_alike": expected * alike,
        }

    def _grams(self, word: str) -> list[int]:
        marked = f"<{word}>"
        grams = (marked[at : at + n] for n in self.gram_sizes for at in range(len(marked) - n + 1))
        return [crc32(gram.encode(errors="replace")) % self.buckets for gram in grams]
