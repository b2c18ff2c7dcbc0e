"""One language by itself: each word's family of forms, and the evidence that a family pools."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gri.core.threads import spans
from gri.data.embeddings import Embeddings, Usage
from gri.geometry.neighbors import nearest
from gri.geometry.normalize import SHORTEST, unit
from gri.induction.meaning.morphology import Morphology, Stems, best_of_each, ranges
from gri.induction.meaning.settings import MeaningSettings

BLOCK = 4096  # vectors that are held in single precision at once
RAREST_COUNT = 10  # from which Zipf's law gives counts to the words of a vector file


@dataclass(frozen=True)
class Families:
    """The forms of some words, the closest first. A word of the vocabulary leads its own."""

    rows: np.ndarray  # (words, forms)
    weights: np.ndarray  # how surely each is a form; 0 for a place that is left over

    def __getitem__(self, words: slice | np.ndarray) -> Self:
        return type(self)(self.rows[words], self.weights[words])

    def or_else(self, others: "Families") -> Self:
        """With the `others` in place of the families that are empty."""
        rows, weights = self.rows.copy(), self.weights.copy()
        empty, width = ~weights.any(axis=1), min(rows.shape[1], others.rows.shape[1])
        rows[empty, :width] = others.rows[empty, :width]
        weights[empty, :width] = others.weights[empty, :width]
        return type(self)(rows, weights)

    def summing(self, factors: np.ndarray | float) -> tuple[csr_array, np.ndarray]:
        """A matrix that sums each family by `weights · factors`, and the rows of its columns."""
        words, places = np.nonzero(self.weights)
        rows, columns = np.unique(self.rows[words, places], return_inverse=True)
        values = (self.weights * factors)[words, places].astype(np.float32)
        return csr_array((values, (words, columns)), shape=(len(self.rows), len(rows))), rows


@dataclass(frozen=True)
class Standing:
    """Where each of some words stands in its family."""

    counts: np.ndarray  # of the whole family
    shares: np.ndarray  # of its first form in that
    basic: np.ndarray  # from -1 to 1, as the other forms are shorter or longer than the word
    derived: np.ndarray  # the weight of its closest shorter form


@dataclass(frozen=True)
class Language:
    morphology: Morphology
    stems: Stems  # of the vocabulary
    vectors: np.ndarray  # centred, of unit length and in half precision; not mapped
    counts: np.ndarray
    lengths: np.ndarray  # of the words, in letters
    usage: Usage

    @classmethod
    def of(cls, trained: Embeddings, settings: MeaningSettings) -> Self:
        words, vectors = trained.vocabulary.normalized, _joined(trained, settings.context_weight)
        limits = settings.morphology
        keys = vectors[: limits.keys].astype(np.float32)
        near = nearest(keys[: limits.words], keys, limits.neighbors + 1)[1].tolist()
        pairs = {(min(a, b), max(a, b)) for a, line in enumerate(near) for b in line if a != b}
        morphology = Morphology.learn(((words[a], words[b]) for a, b in sorted(pairs)), limits)
        by_zipf = RAREST_COUNT * len(words) / np.arange(1, len(words) + 1)
        return cls(
            morphology,
            morphology.stems(words),
            vectors,
            np.array(by_zipf if trained.counts is None else trained.counts, dtype=np.float32),
            np.array([*map(len, words)], dtype=np.int32),
            trained.usage or Usage.unknown(len(words)),
        )

    def families(
        self, words: Sequence[str], rows: np.ndarray, settings: MeaningSettings
    ) -> Families:
        """Of normalised words, with their rows or -1.

        A form differs by a regular alternation, and is used like the word. A word that the corpus
        lacks is taken to be used like the mean of what may be its forms.
        """
        lines, forms, strengths = self.morphology.alternants(words, self.stems)
        theirs = self._at(forms)
        ownership = strengths * self._say(forms, settings), (lines, np.arange(len(lines)))
        means = unit(csr_array(ownership, shape=(len(words), len(lines))) @ theirs)
        own = np.where(rows[:, None] < 0, means, self._at(rows))
        likeness = (np.vecdot(theirs, own[lines]) - settings.form_cosine) / (
            1 - settings.form_cosine
        )
        seen = np.flatnonzero(rows >= 0)
        entries = (
            np.append(seen, lines),
            np.append(rows[seen], forms),
            np.append(np.ones(len(seen)), strengths * likeness.clip(0, 1)),
        )
        return Families(*best_of_each(*entries, (len(words), settings.forms)))

    def pooled_vectors(self, families: Families, settings: MeaningSettings) -> np.ndarray:
        """Of unit length, or 0 for a word with no form in the corpus."""
        summing, rows = families.summing(self._say(families.rows, settings))
        return unit(summing @ self._at(rows))

    def pooled_company(self, families: Families, classes: csr_array) -> csr_array:
        """Each family's closeness to each class. `classes` gives those of every word."""
        summing, rows = families.summing(1)
        return summing @ (company_of(self.usage, rows, len(self.counts)) @ classes)

    def standing(self, families: Families, lengths: np.ndarray) -> Standing:
        """Of words with these `lengths`. A citation form is mostly among the shortest."""
        counts, weights = families.weights * self.counts[families.rows], families.weights
        totals = counts.sum(axis=1) + 1
        longer = np.sign(self.lengths[families.rows] - lengths[:, None]).astype(np.float32)
        basic = (weights * longer).sum(axis=1) / weights.sum(axis=1).clip(1)
        return Standing(totals, counts[:, 0] / totals, basic, (weights * (longer < 0)).max(axis=1))

    def _say(self, rows: np.ndarray, settings: MeaningSettings) -> np.ndarray:
        """A vector's noise falls with the root of its word's count."""
        return np.sqrt(self.counts[rows].clip(max=settings.form_count))

    def _at(self, rows: np.ndarray) -> np.ndarray:
        return self.vectors[rows].astype(np.float32)


def company_of(usage: Usage, rows: np.ndarray, words: int) -> csr_array:
    """(rows, words): how close each word comes to these."""
    sizes = usage.starts[rows + 1] - usage.starts[rows]
    entries = ranges(usage.starts[rows], sizes)
    table = usage.closeness[entries].astype(np.float32), usage.neighbors[entries]
    company = csr_array((*table, np.append(0, sizes.cumsum())), shape=(len(rows), words))
    company.check_format()  # scipy's loops trust the indices, and a stored file may be damaged
    return company


def _joined(trained: Embeddings, context_weight: float) -> np.ndarray:
    """Skip-gram's two tables are two noisy views of a word, and their sum is surer than either."""
    words, contexts = trained.vectors.array, trained.contexts
    joined = np.empty(words.shape, dtype=np.float32)
    for block in spans(len(words), BLOCK):
        second = 0 if contexts is None else context_weight * contexts[block].astype(np.float32)
        joined[block] = unit(words[block] + second)
    joined -= joined.mean(axis=0)
    joined /= np.sqrt(np.vecdot(joined, joined))[:, None].clip(SHORTEST)
    return joined.astype(np.float16)
