"""Distributional similarity across the two languages: of vectors, and of context profiles.

Both are pooled over each word's forms. The vectors, with the function words that stand beside
the word, are mapped by VecMap with a ridge, and the profiles are compared by translating the
source's neighbours with the dictionary so far.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from gri.core.arrays import as_numpy, as_tensor
from gri.core.threads import in_threads, spans
from gri.geometry.device import placed, resident
from gri.geometry.neighbors import hubness, nearest
from gri.geometry.normalize import unit
from gri.geometry.sparse import scaled_rows
from gri.induction.knowledge.seeds import Seeds
from gri.language.language import Language

RIDGE_SEEDS = 6.5  # for each dimension; with fewer seeds, the map's ridge passes 1
MOST_RIDGE = 3
FRAME_WEIGHT = 0.6  # beside a vector; a little text shows a word's part of speech before its sense
MAPPED = 256  # dimensions: those in which the seeds agree best
CENTER_WORDS = 4000  # the commonest, whose mean is taken off; the rest are mostly names
CONTEXT_WEIGHT = 1.5  # the cosines of profiles are smaller than those of vectors, and surer
GUESSED_SHARE = 0.7  # of the frequent words that are no seeds, the surest count as their nearest
GUESSED_TARGETS = 15_000  # the most frequent, among which that is sought
RIVAL_WORDS = 10_000  # the most frequent source words compete for the targets
RIVAL_COUNT = 10  # occurrences, without which a word's place is noise
RIVALS = 5  # of them measure a target's hubness
RARITY = 0.25  # rare targets are so many that some are near any word
COMMON_WORDS = 10_000  # the rank from which `RARITY` starts to tell
CLASSES = 150  # of a source word's profile; twice as many rank no better
BLOCK = 256  # words whose scores with every target are held at once


class Similarities(NamedTuple):
    vectors: np.ndarray  # (words, dim): pooled and mapped, or 0 for a word with no form
    scores: Any  # (words, frequent targets): the sum of both cosines, on the device if there is one

    def at(self, targets: np.ndarray) -> np.ndarray:
        """The scores of some targets (words, k) of each word."""
        lines = np.arange(len(targets))[:, None]
        return as_numpy(self.scores[placed(lines), placed(targets)])

    def among(self, targets: np.ndarray) -> Any:
        """Every word's scores with the same targets."""
        if isinstance(self.scores, np.ndarray):
            return self.scores.take(targets, axis=1)
        return self.scores[:, placed(targets)]


@dataclass(frozen=True)
class Similarity:
    center: np.ndarray  # of the source's `_described`
    projection: np.ndarray  # of the same
    targets: np.ndarray  # (frequent targets, dim), mapped
    context_classes: csr_array  # (source words, classes): what each counts as, as a neighbour
    reliabilities: np.ndarray  # (classes,): how far each says the same in both languages
    rivals: np.ndarray  # (frequent targets, RIVALS): its nearest source words, the nearest first
    rival_scores: np.ndarray

    @classmethod
    def fit(
        cls, source: Language, target: Language, seeds: Seeds, like: "Similarity | None" = None
    ) -> Self:
        """One that is `like` it, by much the same seeds, lends its rivals to save time."""
        forms = source.forms(seeds.lexemes, seeds.rows)
        usable = (np.diff(forms.indptr) > 0) & (seeds.targets < len(target.frequent_vectors))
        forms, rows, answers = forms[usable], seeds.rows[usable], seeds.targets[usable]
        distinct = len(set(seeds.own_numbers[usable].tolist()))
        frequent = _frequent(source)
        center = frequent[:CENTER_WORDS].mean(axis=0)
        seen = unit(_described(source, forms) - center)
        projection, targets = _map(seen, answers, target, distinct)

        # A neighbour counts as its known translations or, if it has none, as its nearest target.
        guessed, guesses = _surest_guesses(
            unit((frequent - center) @ projection), targets, _rival_words(source)
        )
        is_new, is_seen = ~np.isin(guessed, rows), rows >= 0
        words = np.append(rows[is_seen], guessed[is_new]).astype(np.int32)
        weights = np.append(seeds.weights[usable][is_seen], np.ones(is_new.sum(), np.float32))
        places = words, np.append(answers[is_seen], guesses[is_new]).astype(np.int32)
        dictionary = csr_array((weights, places), (len(source.counts), len(target.counts)))
        classes = dictionary @ target.context_classes
        classes = scaled_rows(classes, 1 / classes.sum(axis=1).clip(1))

        sure = np.flatnonzero(~seeds.is_induced[usable])
        theirs = target.profiles(
            target.forms_of_rows(answers[sure]), target.context_classes, CLASSES
        )
        reliabilities = _reliabilities(source.profiles(forms[sure], classes, CLASSES), theirs)
        rivals = (like.rivals, like.rival_scores) if like else np.zeros((2, len(targets), 0))
        similarity = cls(center, projection, targets, classes, reliabilities, *rivals)
        return similarity if like else similarity._with_rivals(source, target)

    def mapped(self, forms: csr_array, source: Language) -> np.ndarray:
        has_forms = np.diff(forms.indptr)[:, None] > 0
        return unit((_described(source, forms) - self.center) @ self.projection) * has_forms

    def of_forms(self, forms: csr_array, source: Language, target: Language) -> Similarities:
        vectors = self.mapped(forms, source)
        profiles = source.profiles(forms, self.context_classes, CLASSES)
        profiles.data *= CONTEXT_WEIGHT * np.sqrt(self.reliabilities[profiles.indices])
        scores = placed(vectors) @ resident(self.targets).T
        target.frequent_profiles.add_products(profiles, scores)
        return Similarities(vectors, scores)

    @cached_property
    def penalty(self) -> np.ndarray:
        """(frequent targets,): CSLS's hubness, and more for a rare word."""
        return self.rival_scores.mean(axis=1) + _rarity(len(self.targets))

    def _with_rivals(self, source: Language, target: Language) -> Self:
        from gri.geometry.tiles import ColumnLeaders

        def of_part(part: np.ndarray) -> ColumnLeaders:
            leaders = ColumnLeaders(len(self.targets), min(RIVALS, len(words)))
            for block in spans(len(part), BLOCK):
                forms = source.forms_of_rows(part[block])
                leaders.add(self.of_forms(forms, source, target).scores, part[block])
            return leaders

        words = np.arange(_rival_words(source))
        parts = in_threads(of_part, np.array_split(words, 8))
        scores, rivals = ColumnLeaders.merged(parts)
        return replace(self, rivals=rivals, rival_scores=scores)


def _described(language: Language, forms: csr_array) -> np.ndarray:
    frames = unit((forms.power(2) @ language.frames).toarray())
    return np.hstack([language.pooled_vectors(forms), FRAME_WEIGHT * frames])


def _frequent(language: Language) -> np.ndarray:
    """As `_described`, for the frequent words, whose own frames are enough."""
    frames = language.frames[: len(language.frequent_vectors)].toarray()
    return np.hstack([language.frequent_vectors, FRAME_WEIGHT * frames])


def _rival_words(source: Language) -> int:
    sure = max(int((source.counts >= RIVAL_COUNT).sum()), CENTER_WORDS // 2)
    return min(RIVAL_WORDS, sure, len(source.counts))


def _map(
    vectors: np.ndarray, answers: np.ndarray, target: Language, seeds: int
) -> tuple[np.ndarray, np.ndarray]:
    """The source's projection, and the mapped frequent targets."""
    from gri.mapping import vecmap  # late, as a look-up needs no torch

    targets = _frequent(target)
    usual = (-target.everyday[: len(targets)]).argsort(kind="stable")[:CENTER_WORDS]
    targets = unit(targets - targets[usual].mean(axis=0))
    ridge = min((RIDGE_SEEDS * target.vectors.shape[1] / max(seeds, 1)) ** 2, MOST_RIDGE)
    paired = as_tensor(vectors), as_tensor(targets[answers])
    ours, theirs = (as_numpy(each[:, :MAPPED].float()) for each in vecmap.matrices(*paired, ridge))
    return np.ascontiguousarray(ours), unit(targets @ theirs)


def _surest_guesses(
    words: np.ndarray, targets: np.ndarray, rivals: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of some words and of their nearest targets, by CSLS of the vectors alone."""
    targets = targets[:GUESSED_TARGETS]
    penalty = hubness(targets, words[:rivals]) + _rarity(len(targets))
    scores, best = nearest(words, targets, 1, penalty / 2)
    surest = (-scores[:, 0]).argsort(kind="stable")[: int(GUESSED_SHARE * len(scores))]
    return surest, best[surest, 0]


def _rarity(targets: int) -> np.ndarray:
    return RARITY * np.log1p(np.arange(targets, dtype=np.float32) / COMMON_WORDS)


def _reliabilities(source: csr_array, target: csr_array) -> np.ndarray:
    """The cosine of each class's columns in the seeds' profiles, drawn to the mean, which is 1."""
    agreement = (source * target).sum(axis=0)
    norms = np.sqrt((source**2).sum(axis=0) * (target**2).sum(axis=0))
    if not agreement.any():
        return np.ones(len(norms), dtype=np.float32)
    prior, overall = norms.mean(), agreement.sum() / norms.sum()
    return ((agreement + prior * overall) / (norms + prior) / overall).astype(np.float32)
