"""Both languages in one space, and the search for translations there."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gri.core.arrays import Array, as_numpy, as_tensor, open_folder, save_folder
from gri.data.ngrams import NgramVectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.device import beside
from gri.geometry.neighbors import hubness, nearest
from gri.geometry.normalize import Rows, unit
from gri.geometry.projection import Projection

if TYPE_CHECKING:
    from torch import Tensor

    from gri.mapping.alignment import Alignment

FORMAT_VERSION = 3
MANY_ROWS = 10_000  # whoever asks for so many at once will soon have asked for all
SIDES = "source", "target"


class MappedVectors(Vectors):
    """Unmapped vectors and their projection. A run stores no second table, and maps on demand."""

    unmapped: Vectors
    projection: Projection

    def __init__(self, unmapped: Vectors, projection: Projection) -> None:
        vars(self).update(vocabulary=unmapped.vocabulary, unmapped=unmapped, projection=projection)

    @cached_property
    def as_given(self) -> Array:
        rows: Any = self.unmapped.as_given
        return self.projection.unit_rows(rows)

    @cached_property
    def matrix(self) -> "Tensor":
        return as_tensor(self.as_given)

    def at(self, rows: np.ndarray) -> np.ndarray:
        if "as_given" in vars(self) or rows.size > MANY_ROWS:
            return super().at(rows)
        mapped = unit(self.projection(np.asarray(self.unmapped.at(rows.ravel()))))
        return mapped.reshape(*rows.shape, mapped.shape[1])


class SharedSpace:
    """Mapped vectors of unit length. `projection` maps the `ngrams` of a word that has none."""

    def __init__(
        self,
        source: Vectors,
        target: Vectors,
        hubness: "Array | None" = None,
        projection: Projection | None = None,
        ngrams: NgramVectors | None = None,
        hub_rows: slice = slice(None),
    ) -> None:
        """A `hubness` that is not given is measured from the source's `hub_rows`."""
        self.source, self.target, self._hub_rows = source, target, hub_rows
        self.projection, self.ngrams = projection, ngrams
        if hubness is not None:
            self.hubness = as_numpy(hubness)

    @classmethod
    def of_mapped(cls, source: Vectors, target: Vectors) -> Self:
        x, z = (Vectors(side.vocabulary, unit(side.matrix)) for side in (source, target))
        return cls(x, z)

    @classmethod
    def aligned(
        cls,
        source: Vectors,
        target: Vectors,
        alignment: "Alignment",
        ngrams: NgramVectors | None = None,
        hub_sample: int = 1,
        hub_words: int | None = None,
    ) -> Self:
        """Hubness is measured from every `hub_sample`-th of the first `hub_words` source words."""
        mapped = MappedVectors(source, alignment.source), MappedVectors(target, alignment.target)
        return cls(*mapped, None, alignment.source, ngrams, slice(0, hub_words, hub_sample))

    @cached_property
    def hubness(self) -> np.ndarray:
        """CSLS's r of each target word."""
        targets: Any = self.target.as_given
        sources = self.source.at(np.arange(len(self.source.vocabulary))[self._hub_rows])
        return as_numpy(hubness(targets, beside(targets, sources)))

    def look_up(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Source words' vectors (n, d), and whether each has one (n,). The others' rows are 0.

        A phrase is not spelt out as if it were a word.
        """
        vocabulary = self.source.vocabulary
        rows = vocabulary.rows(words)
        known = rows >= 0
        vectors = self.source.at(rows) * known[:, None]
        if self.ngrams and self.projection and not known.all():
            unseen = [word for word, found in zip(words, known, strict=True) if not found]
            spelt = self.ngrams.compose(vocabulary.normalizer.each(unseen))
            spelt[[vocabulary.is_phrase(word) for word in unseen]] = 0
            vectors[~known] = unit(self.projection(spelt)) * spelt.any(axis=1, keepdims=True)
            known |= vectors.any(axis=1)
        return vectors, known

    def search(self, queries: Rows, k: int, csls: bool = True) -> tuple[Rows, Rows]:
        """Scores and target rows (n, k), by 2 · cosine − hubness, or by cosine."""
        targets: Any = self.target.as_given
        penalty = beside(targets, self.hubness / 2) if csls else None
        scores, rows = nearest(beside(targets, queries), targets, k, penalty)
        return beside(queries, 2 * scores if csls else scores), beside(queries, rows)

    def save(self, folder: Path) -> None:
        for name, side in zip(SIDES, (self.source, self.target), strict=True):
            side.vocabulary.save(folder / name / "vocabulary")
            if isinstance(side, MappedVectors):
                center, matrix = side.projection.arrays
                parts = {"vectors": side.unmapped.array, "center": center, "projection": matrix}
            else:
                parts = {"vectors": side.array}
            save_folder(folder / name, FORMAT_VERSION, **parts)
        parts = {"hubness": self.hubness}
        if self.ngrams and self.projection:
            self.ngrams.save(folder / "subwords")
            parts["center"], parts["projection"] = self.projection.arrays
        save_folder(folder, FORMAT_VERSION, **parts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        parts = open_folder(folder, FORMAT_VERSION)
        space = cls(_open_side(folder / "source"), _open_side(folder / "target"), parts["hubness"])
        if "projection" in parts:
            space.projection = Projection(parts["center"], parts["projection"])
            space.ngrams = NgramVectors.open(folder / "subwords")
        return space


def _open_side(folder: Path) -> Vectors:
    parts = open_folder(folder, FORMAT_VERSION)
    vectors = Vectors(Vocabulary.open(folder / "vocabulary"), parts["vectors"])
    if "projection" not in parts:
        return vectors
    return MappedVectors(vectors, Projection(parts["center"], parts["projection"]))
