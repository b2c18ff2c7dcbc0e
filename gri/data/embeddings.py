"""What training leaves of one corpus: its vectors before any mapping, and its counts."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from gri.core.arrays import MANIFEST, open_folder, save_folder
from gri.data.counts import Collocations, Cooccurrence
from gri.data.ngrams import NgramVectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.text.normalizer import Normalizer

FORMAT_VERSION = 1
_CONVOLUTION = "convolution."


@dataclass(frozen=True)
class Embeddings:
    """Those that were read from a vector file have `vectors` alone."""

    vectors: Vectors
    counts: np.ndarray | None = None  # (words,), in the corpus
    contexts: np.ndarray | None = None  # (words, dim), skip-gram's second table
    ngrams: NgramVectors | None = None
    convolution: dict[str, np.ndarray] = field(default_factory=dict)  # weights, trained with them
    cooccurrence: Cooccurrence | None = None  # only if the run's retrieval reads it
    collocations: Collocations | None = None  # likewise

    @property
    def vocabulary(self) -> Vocabulary:
        return self.vectors.vocabulary

    def save(self, folder: Path) -> None:
        if self.ngrams:
            self.ngrams.save(folder / "subwords")
        if self.cooccurrence:
            self.cooccurrence.save(folder / "usage")
        if self.collocations:
            self.collocations.save(folder / "collocations")
        save_folder(
            folder,
            FORMAT_VERSION,
            words=self.vocabulary.words,
            normalizer=asdict(self.vocabulary.normalizer),
            vectors=self.vectors.array,
            counts=self.counts,
            contexts=self.contexts,
            has_subwords=bool(self.ngrams),
            has_usage=bool(self.cooccurrence),
            has_collocations=bool(self.collocations),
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
            Cooccurrence.open(folder / "usage") if parts.get("has_usage") else None,
            Collocations.open(folder / "collocations") if parts.get("has_collocations") else None,
        )
