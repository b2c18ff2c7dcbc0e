"""The words on which the reranker is fitted: withheld seeds, and those that an editor judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gri.induction.editing.evidence import EditedEvidence
from gri.induction.reranked import RerankingTranslator
from gri.induction.reranker_training import RerankerSettings, cross_fit
from gri.induction.retrieval import Candidates
from gri.induction.shortlist import Shortlist, Shortlister

DEPTH = 10  # of an example's guesses: as many as are scored


@dataclass(frozen=True)
class Trial:
    """A fitted reranker, and its examples' guesses by networks that were not shown the answers."""

    translator: RerankingTranslator
    unseen: dict[str, Candidates]  # each normalised word's best
    delivered: dict[str, Candidates]  # its first few, with citation forms preferred


@dataclass(frozen=True)
class Examples:
    words: list[str]
    answers: list[list[str]]  # none for a word of which the editor only rejected a translation
    rejected: list[list[str]]

    @classmethod
    def of(cls, evidence: EditedEvidence) -> Self:
        """Phrases are none: they are composed, and not reranked."""
        normalize, given = evidence.source.vocabulary.normalizer, evidence.withheld.translations()
        answers = {word: each for word, each in given.items() if " " not in word}
        unanswered = {word for word in evidence.new_words if " " not in word}
        unanswered -= {*map(normalize, answers)}
        rejected: dict[str, list[str]] = {}
        for word, translation in evidence.verdicts.rejected:
            if normalize(word) in unanswered:
                rejected.setdefault(normalize(word), []).append(translation)
        return cls(
            [*answers, *rejected],
            [*answers.values(), *([] for _ in rejected)],
            [*([] for _ in answers), *rejected.values()],
        )

    def fit(self, shortlister: Shortlister, settings: RerankerSettings, seed: int) -> Trial:
        shortlist = shortlister.shortlist(self.words)
        features, present = shortlister.features(shortlist), shortlist.present
        right, judged = self.labels(shortlist)
        reranker, unseen = cross_fit(features, present, right, settings, seed, judged)
        delivered = reranker.preferring_citation_forms(unseen, features, present)
        guesses = _best(shortlist, unseen, 1), _best(shortlist, delivered, DEPTH)
        return Trial(RerankingTranslator(shortlister, reranker), *guesses)

    def labels(self, shortlist: Shortlist) -> tuple[np.ndarray, np.ndarray]:
        """Whether each candidate (n, k) is right, and whether that is known.

        Without the words that were only rejected, an editor's examples would all be successes.
        """
        has_answer = np.array([*map(bool, self.answers)])[:, None]
        judged = np.where(has_answer, shortlist.present, _among(shortlist, self.rejected))
        return _among(shortlist, self.answers), judged


def _best(shortlist: Shortlist, probabilities: np.ndarray, k: int) -> dict[str, Candidates]:
    order = (-probabilities).argsort(axis=1, kind="stable")[:, :k]
    lines = shortlist.queries.normalized, shortlist.candidates, probabilities, order
    return {
        word: [(candidates[at], float(chances[at])) for at in places if chances[at]]
        for word, candidates, chances, places in zip(*lines, strict=True)
    }


def _among(shortlist: Shortlist, listed: Sequence[Sequence[str]]) -> np.ndarray:
    normalize = shortlist.knowledge.space.target.vocabulary.normalizer.each
    lines = zip(shortlist.candidates.tolist(), map(set, map(normalize, listed)), strict=True)
    return shortlist.present & [[word in its for word in normalize(line)] for line, its in lines]
