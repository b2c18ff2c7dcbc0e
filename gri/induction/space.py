"""Both languages in one space, and the search for translations there."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from gri.core.arrays import load_arrays, save_arrays
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.neighbors import hubness, nearest
from gri.geometry.normalize import unit
from gri.mapping.alignment import Alignment, Projection
from gri.skipgram.subwords import NgramVectors

FORMAT_VERSION = 1


@dataclass(frozen=True)
class SharedSpace:
    """Mapped vectors of unit length."""

    source: Vectors
    target: Vectors
    hubness: Tensor  # (targets,), CSLS's r
    projection: Projection | None = None  # of the source, for words that `ngrams` spells out
    ngrams: NgramVectors | None = None

    @classmethod
    def of_mapped(cls, source: Vectors, target: Vectors) -> "SharedSpace":
        x, z = unit(source.matrix), unit(target.matrix)
        return cls(Vectors(source.vocabulary, x), Vectors(target.vocabulary, z), hubness(z, x))

    @classmethod
    def aligned(
        cls,
        source: Vectors,
        target: Vectors,
        alignment: Alignment,
        ngrams: NgramVectors | None = None,
        hub_sample: int = 1,
        hub_words: int | None = None,
    ) -> "SharedSpace":
        """Hubness is measured from every `hub_sample`-th of the first `hub_words` source words."""
        x, z = unit(alignment.source(source.matrix)), unit(alignment.target(target.matrix))
        mapped = Vectors(source.vocabulary, x), Vectors(target.vocabulary, z)
        return cls(*mapped, hubness(z, x[:hub_words:hub_sample]), alignment.source, ngrams)

    def cpu(self) -> "SharedSpace":
        cpu, projection = torch.device("cpu"), self.projection
        if projection:
            projection = Projection(projection.center.cpu(), projection.matrix.cpu())
        sides = self.source.to(cpu), self.target.to(cpu)
        return SharedSpace(*sides, self.hubness.cpu(), projection, self.ngrams)

    def embed(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Source words' vectors (n, d), and whether each has one (n,). The others' rows are 0."""
        found = [self.source.vocabulary.find(word) for word in words]
        matrix = self.source.matrix
        rows = torch.tensor([-1 if row is None else row for row in found], device=matrix.device)
        known = rows >= 0
        vectors = matrix[rows.long()] * known[:, None]
        unseen = [word for word, row in zip(words, found, strict=True) if row is None]
        if unseen and self.ngrams and self.projection:
            spelt = self.ngrams.embed(unseen).to(matrix.device)
            vectors[~known] = unit(self.projection(spelt)) * spelt.any(dim=1, keepdim=True)
            known = known | vectors.any(dim=1)
        return vectors, known

    def search(self, queries: Tensor, k: int, csls: bool = True) -> tuple[Tensor, Tensor]:
        """Scores and target rows (n, k), by 2 · cosine − hubness, or by cosine."""
        if not csls:
            return nearest(queries, self.target.matrix, k)
        scores, rows = nearest(queries, self.target.matrix, k, self.hubness / 2)
        return 2 * scores, rows

    def save(self, path: Path) -> None:
        parts = {
            "source_words": self.source.vocabulary.words,
            "target_words": self.target.vocabulary.words,
            "source": self.source.matrix,
            "target": self.target.matrix,
            "hubness": self.hubness,
        }
        if self.ngrams and self.projection:
            parts |= {
                "center": self.projection.center,
                "projection": self.projection.matrix,
                "ngrams": self.ngrams.ngrams,
                "ngram_vectors": self.ngrams.matrix,
            }
        save_arrays(path, FORMAT_VERSION, **parts)

    @classmethod
    def load(cls, path: Path) -> "SharedSpace":
        parts = load_arrays(path, FORMAT_VERSION)
        source = Vectors(Vocabulary(parts["source_words"]), parts["source"])
        target = Vectors(Vocabulary(parts["target_words"]), parts["target"])
        if "ngrams" not in parts:
            return cls(source, target, parts["hubness"])
        projection = Projection(parts["center"], parts["projection"])
        ngrams = NgramVectors(parts["ngrams"], parts["ngram_vectors"])
        return cls(source, target, parts["hubness"], projection, ngrams)
