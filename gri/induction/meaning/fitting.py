"""Learning `Meanings`: what each language shows alone, once, and the rest from known pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gri.core.arrays import as_numpy, as_tensor
from gri.core.threads import in_threads, spans
from gri.data.embeddings import Embeddings
from gri.geometry.neighbors import hubness, nearest
from gri.geometry.normalize import unit
from gri.induction.knowledge.precedents import Precedents
from gri.induction.meaning.company import Sparse, profiles, reliabilities
from gri.induction.meaning.language import Families, Language
from gri.induction.meaning.meanings import Bridge, Meanings, Owners, Targets, senses
from gri.induction.meaning.postings import Postings
from gri.induction.meaning.settings import MeaningSettings
from gri.induction.space import rows_in
from gri.mapping import vecmap

BLOCK = 512  # words whose forms, or whose scores with every target, are held at once


@dataclass(frozen=True)
class Languages:
    """Both sides, before any pair is known."""

    settings: MeaningSettings
    trained: Embeddings  # the source
    source: Language
    frequent: Families  # of the source words that are translated as company
    source_vectors: np.ndarray  # theirs, pooled
    targets: Targets
    target_vectors: np.ndarray
    target_profiles: csr_array

    @classmethod
    def of(cls, source: Embeddings, target: Embeddings, settings: MeaningSettings) -> Self:
        ours, theirs = Language.of(source, settings), Language.of(target, settings)
        words = source.vocabulary.normalized[: max(settings.translated, settings.owners)]
        frequent = _families(ours, words, np.arange(len(words)), settings)
        words = target.vocabulary.normalized[: settings.targets]
        families = _families(theirs, words, np.arange(len(words)), settings)

        classes = _commonest_forms(families, settings.class_weight)
        counted = _one_hot(
            np.arange(len(words)), classes, np.ones(len(words)), theirs, classes, settings
        )
        company = profiles(theirs, families, counted, settings.target_classes, settings)
        standing = theirs.standing(families, theirs.lengths[: len(words)])
        postings = Postings.of(company, settings.postings)
        targets = Targets(postings, classes, standing, theirs.usage.capitals)
        pooled = ours.pooled_vectors(frequent, settings), theirs.pooled_vectors(families, settings)
        return cls(settings, source, ours, frequent, pooled[0], targets, pooled[1], company)

    def joined(self, known: Precedents) -> Meanings:
        settings, bridge = self.settings, self._bridge(known)
        owners = self._owners(bridge)
        penalty = owners.scores.mean(axis=1) + self._rarity()
        stems = self.source.morphology.stems(known.words)
        return Meanings(settings, self.source, self.targets, bridge, owners, penalty, stems)

    def _bridge(self, known: Precedents) -> Bridge:
        settings, source = self.settings, self.source
        words, targets, weights = known.words, known.targets, known.probabilities
        rows = rows_in(self.trained.vocabulary, words)
        families = _families(source, words, rows, settings)

        pooled = source.pooled_vectors(families, settings)
        usable = pooled.any(axis=1) & (targets < len(self.target_vectors))
        distinct = len({word for word, is_usable in zip(words, usable, strict=True) if is_usable})
        ridge = (settings.ridge_seeds * pooled.shape[1] / max(distinct, 1)) ** 2
        paired = as_tensor(pooled[usable]), as_tensor(self.target_vectors[targets[usable]])
        projection, other = (as_numpy(each.float()) for each in vecmap.matrices(*paired, ridge))
        vectors = unit(self.target_vectors @ other)

        guessed, guesses = self._guesses(unit(self.source_vectors @ projection), vectors, rows)
        seen = usable & (rows >= 0)
        classes = _one_hot(
            np.append(rows[seen], guessed),
            self.targets.classes[np.append(targets[seen], guesses)],
            np.append(weights[seen], np.ones(len(guessed))),
            source,
            self.targets.classes,
            settings,
        )
        given = usable & (weights == 1)
        ours = profiles(source, families[given], classes, settings.query_classes, settings)
        trust = reliabilities(ours, self.target_profiles[targets[given]])
        mapped = unit(pooled @ projection).astype(np.float16)
        return Bridge(projection, vectors, mapped, Sparse.of(classes), trust)

    def _guesses(
        self, mapped: np.ndarray, targets: np.ndarray, known: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The surest of the frequent source words that are not `known`, and their best targets."""
        settings = self.settings
        penalty = hubness(targets, mapped[: settings.owners]) + self._rarity()
        scores, best = nearest(mapped[: settings.translated], targets, 1, penalty / 2)
        surest = (-scores[:, 0]).argsort(kind="stable")[: int(settings.guessed_share * len(scores))]
        surest = surest[~np.isin(surest, known)]
        return surest, best[surest, 0]

    def _owners(self, bridge: Bridge) -> Owners:
        settings, count = self.settings, min(self.settings.owners, len(self.source_vectors))

        def of_block(rows: np.ndarray) -> Owners:
            found = senses(self.frequent[rows], self.source, self.targets, bridge, settings)
            return _best_words(found.scores, rows, settings.rivals)

        blocks = [np.arange(count)[block] for block in spans(count, BLOCK)]
        return _merged(in_threads(of_block, blocks), settings.rivals)

    def _rarity(self) -> np.ndarray:
        ranks = np.arange(len(self.target_vectors), dtype=np.float32)
        return self.settings.rarity * np.log1p(ranks / self.settings.common_words)


def _families(
    language: Language, words: Sequence[str], rows: np.ndarray, settings: MeaningSettings
) -> Families:
    blocks = spans(max(len(words), 1), BLOCK)
    parts = in_threads(lambda at: language.families(words[at], rows[at], settings), blocks)
    return Families(np.vstack([p.rows for p in parts]), np.vstack([p.weights for p in parts]))


def _commonest_forms(families: Families, least_weight: float) -> np.ndarray:
    return np.where(families.weights >= least_weight, families.rows, families.rows[:, :1]).min(1)


def _one_hot(
    rows: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    language: Language,
    all_classes: np.ndarray,
    settings: MeaningSettings,
) -> csr_array:
    """(words, counted classes). A word with several classes is shared among them."""
    counted = np.unique(all_classes)[: settings.classes]
    kept = classes <= counted[-1]
    rows, columns, weights = rows[kept], counted.searchsorted(classes[kept]), weights[kept]
    shares = (weights / np.bincount(rows, weights)[rows].clip(1)).astype(np.float32)
    return csr_array((shares, (rows, columns)), shape=(len(language.counts), len(counted)))


def _best_words(scores: np.ndarray, rows: np.ndarray, k: int) -> Owners:
    """For each column, the k best of these `rows`."""
    best, places = as_tensor(scores).topk(min(k, len(rows)), dim=0)
    return Owners(rows[as_numpy(places).T].astype(np.int32), as_numpy(best).T)


def _merged(parts: Sequence[Owners], k: int) -> Owners:
    rows, scores = np.hstack([p.rows for p in parts]), np.hstack([p.scores for p in parts])
    best = (-scores).argsort(axis=1, kind="stable")[:, :k]
    return Owners(np.take_along_axis(rows, best, 1), np.take_along_axis(scores, best, 1))
