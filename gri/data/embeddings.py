"""One language's vectors as they were trained, before any mapping."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from gri.core.arrays import MANIFEST, open_fields, open_folder, save_fields, save_folder
from gri.data.ngrams import NgramVectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.text.normalizer import Normalizer

FORMAT_VERSION = 1
_CONVOLUTION = "convolution."


@dataclass(frozen=True)
class Usage:
    """What a corpus shows of each word that vectors do not keep.

    A word's company is `neighbors[starts[row] : starts[row + 1]]`, as in a sparse matrix.
    """

    starts: np.ndarray  # (words + 1,)
    neighbors: np.ndarray  # the rows of the words that it occurs beside
    closeness: np.ndarray  # summed over those occurrences: 5 for the next word, 1 for the fifth
    capitals: np.ndarray  # (words,): the share of its occurrences with a capital inside a sentence

    @classmethod
    def unknown(cls, words: int) -> Self:
        nothing = np.zeros(0, dtype=np.uint16)
        return cls(np.zeros(words + 1, np.int64), nothing, nothing, np.zeros(words, np.float32))

    def save(self, folder: Path) -> None:
        save_fields(folder, FORMAT_VERSION, self)

    @classmethod
    def open(cls, folder: Path) -> Self:
        return open_fields(folder, FORMAT_VERSION, cls)


@dataclass(frozen=True)
class Embeddings:
    """Those that were read from a vector file have `vectors` alone."""

    vectors: Vectors
    counts: np.ndarray | None = None  # (words,), in the corpus
    contexts: np.ndarray | None = None  # (words, dim), skip-gram's second table
    ngrams: NgramVectors | None = None
    convolution: dict[str, np.ndarray] = field(default_factory=dict)  # weights, trained with them
    usage: Usage | None = None  # only if the run's retrieval reads it

    @property
    def vocabulary(self) -> Vocabulary:
        return self.vectors.vocabulary

    def save(self, folder: Path) -> None:
        if self.ngrams:
            self.ngrams.save(folder / "subwords")
        if self.usage:
            self.usage.save(folder / "usage")
        save_folder(
            folder,
            FORMAT_VERSION,
            words=self.vocabulary.words,
            normalizer=asdict(self.vocabulary.normalizer),
            vectors=self.vectors.array,
            counts=self.counts,
            contexts=self.contexts,
            has_subwords=bool(self.ngrams),
            has_usage=bool(self.usage),
            **{_CONVOLUTION + name: weights for name, weights in self.convolution.items()},
        )

    @staticmethod
    def are_saved(folder: Path) -> bool:
        return (folder / MANIFEST).exists()

    @classmethod
    def open(cls, folder: Path) -> Self:
        """The arrays are memory-mapped, and saving them again links them."""
        parts = open_folder(folder, FORMAT_VERSION)
        vocabulary = Vocabulary(parts["words"], Normalizer(**parts["normalizer"]))
        return cls(
            Vectors(vocabulary, parts["vectors"]),
            parts["counts"],
            parts["contexts"],
            NgramVectors.open(folder / "subwords") if parts["has_subwords"] else None,
            {
                name.removeprefix(_CONVOLUTION): weights
                for name, weights in parts.items()
                if name.startswith(_CONVOLUTION)
            },
            Usage.open(folder / "usage") if parts.get("has_usage") else None,
        )
