"""The search by meaning: pooled vectors and shared company, less what a target owes to others."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from gri.core.arrays import open_fields, save_fields
from gri.geometry.normalize import unit
from gri.induction.knowledge.precedents import FoundPrecedents, Precedents
from gri.induction.meaning.company import Sparse, profiles
from gri.induction.meaning.language import Families, Language, Standing
from gri.induction.meaning.morphology import Stems, best_of_each
from gri.induction.meaning.postings import Postings
from gri.induction.meaning.settings import MeaningSettings
from gri.induction.space import FORMAT_VERSION


@dataclass(frozen=True)
class Targets:
    """The target words that are searched, which are the most frequent."""

    postings: Postings
    classes: np.ndarray  # each word's class, which is the row of its family's commonest form
    standing: Standing
    capitals: np.ndarray  # of the whole vocabulary


@dataclass(frozen=True)
class Bridge:
    """What some known pairs tell of how the two languages correspond."""

    projection: np.ndarray  # of the source's vectors
    vectors: np.ndarray  # the targets', pooled and mapped
    known_vectors: np.ndarray  # of the pairs' source words, likewise, in half precision
    classes: Sparse  # (source words, classes): what each counts as, in another's company
    reliabilities: np.ndarray  # of the classes


@dataclass(frozen=True)
class Owners:
    """(targets, rivals): the frequent source words that fit each target best, the best first."""

    rows: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Senses:
    """Some source words, as the search sees them."""

    families: Families
    vectors: np.ndarray  # pooled and mapped
    scores: np.ndarray  # (words, targets): the cosine of their vectors, plus that of company

    def __getitem__(self, words: slice) -> Self:
        return type(self)(self.families[words], self.vectors[words], self.scores[words])


@dataclass(frozen=True)
class Meanings:
    settings: MeaningSettings
    source: Language
    targets: Targets
    bridge: Bridge
    owners: Owners
    penalty: np.ndarray  # (targets,): the owners' mean score, and more for a rare word
    known: Stems  # of the words of `Knowledge.precedents`

    def senses(self, words: Sequence[str], rows: np.ndarray, relatives: Families) -> Senses:
        """Of normalised words, with their rows or -1. `relatives` stand in for unknown forms."""
        families = self.source.families(words, rows, self.settings).or_else(relatives)
        return senses(families, self.source, self.targets, self.bridge, self.settings)

    def known_forms(
        self, words: Sequence[str], vectors: np.ndarray, known: Precedents
    ) -> FoundPrecedents:
        """The pairs of what may be the words' other forms, those that are used alike first."""
        lines, places, strengths = self.source.morphology.alternants(words, self.known)
        theirs = self.bridge.known_vectors
        cosines = np.vecdot(theirs[places].astype(np.float32), vectors[lines])
        weights = strengths * known.probabilities[places] * cosines.clip(self.settings.form_cosine)
        shape = len(words), self.settings.known_forms
        entries, weights = best_of_each(lines, np.arange(1, len(lines) + 1), weights, shape)
        places, strengths, cosines = (
            np.insert(a, 0, 0)[entries] for a in (places, strengths, cosines)
        )
        probabilities = known.probabilities[places] * (weights > 0)
        return FoundPrecedents(
            known.targets[places], probabilities, strengths, cosines, theirs[places]
        )

    def save(self, folder: Path) -> None:
        save_fields(folder, FORMAT_VERSION, self, leave_out=("settings",))

    @classmethod
    def open(cls, folder: Path, settings: MeaningSettings) -> Self:
        return open_fields(folder, FORMAT_VERSION, cls, settings=settings)


def senses(
    families: Families,
    source: Language,
    targets: Targets,
    bridge: Bridge,
    settings: MeaningSettings,
) -> Senses:
    vectors = unit(source.pooled_vectors(families, settings) @ bridge.projection)
    company = profiles(source, families, bridge.classes.matrix, settings.query_classes, settings)
    company.data *= settings.company_weight * np.sqrt(bridge.reliabilities[company.indices])
    scores = vectors @ np.asarray(bridge.vectors).T
    targets.postings.add_products(company, scores)
    return Senses(families, vectors, scores)
