"""`WordLinks`: how often each source word is aligned with each target word in translated lines."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gri.core.arrays import open_fields, save_fields

FORMAT_VERSION = 1
LEAST_LINKS = 1.5  # expected; one meeting of two words proves nothing
LEAST_SHARE = 0.3  # of the source word's occurrences that are linked to the translation
LEAST_TARGET_SHARE = 0.02  # and of the translation's, or a verb would be paired with `will`


@dataclass(frozen=True)
class WordLinks:
    """Words go by their rows in the two vocabularies. Links are evidence, and nobody's word."""

    counts: csr_array  # (source words, target words): the expected number of links
    source_counts: np.ndarray  # of each word in the lines
    target_counts: np.ndarray
    # For a normalised phrase of the source, its translations, each with its share of the phrase.
    phrases: dict[str, list[tuple[str, float]]] = field(default_factory=dict)

    @classmethod
    def none(cls, source_words: int, target_words: int) -> Self:
        nothing = csr_array((source_words, target_words), dtype=np.float32)
        return cls(nothing, np.zeros(source_words), np.zeros(target_words))

    def __bool__(self) -> bool:
        return bool(self.counts.nnz)

    @cached_property
    def shares(self) -> csr_array:
        """P(target word | source word), of the pairs that are surely linked."""
        links = self.counts.tocoo()
        occurrences = self.source_counts[links.row]
        is_sure = (
            (links.data >= LEAST_LINKS)
            & (links.data >= LEAST_SHARE * occurrences)
            & (links.data >= LEAST_TARGET_SHARE * self.target_counts[links.col])
        )
        shares = (links.data / (occurrences + 1))[is_sure].astype(np.float32)
        return csr_array((shares, (links.row[is_sure], links.col[is_sure])), links.shape)

    def sure_pairs(self) -> list[tuple[int, int]]:
        """Frequent words first, and each word's likeliest translation."""
        shares = self.shares.tocoo()
        order = np.lexsort((-shares.data, shares.row))
        return list(zip(shares.row[order].tolist(), shares.col[order].tolist(), strict=True))

    def reversed(self) -> Self:
        """Without its phrases, which are the source's."""
        return type(self)(self.counts.T.tocsr(), self.target_counts, self.source_counts)

    def save(self, folder: Path) -> None:
        save_fields(folder, FORMAT_VERSION, self)

    @classmethod
    def open(cls, folder: Path) -> Self:
        return open_fields(folder, FORMAT_VERSION, cls)
