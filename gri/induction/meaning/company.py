"""Comparing the company that two words keep, through the dictionary so far (Rapp, 1999).

Both sides count their neighbours in classes of target words. A word's profile is the positive
pointwise mutual information of its most telling classes, at unit length.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from gri.core.threads import in_threads, spans
from gri.geometry.normalize import unit
from gri.induction.meaning.language import Families, Language
from gri.induction.meaning.settings import MeaningSettings

BLOCK = 128  # words whose company is gathered at once


@dataclass(frozen=True)
class Sparse:
    """A sparse matrix, as arrays that can be stored."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    width: int

    @classmethod
    def of(cls, matrix: csr_array) -> Self:
        indices = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        return cls(matrix.data.astype(np.float32), *indices, int(matrix.shape[1]))

    @cached_property
    def matrix(self) -> csr_array:
        shape = len(self.starts) - 1, self.width
        matrix = csr_array((self.values, self.columns, self.starts), shape=shape)
        matrix.check_format()  # scipy's loops trust the indices, and a stored file may be damaged
        return matrix


def profiles(
    language: Language, families: Families, classes: csr_array, size: int, settings: MeaningSettings
) -> csr_array:
    """(words, classes), with at most `size` classes for a word."""
    expected = (language.counts @ classes + 1) ** settings.smoothing_power
    expected = (expected / expected.sum()).astype(np.float32)

    def of_block(block: slice) -> csr_array:
        met = language.pooled_company(families[block], classes)
        totals = met.sum(axis=1).repeat(np.diff(met.indptr))
        information = np.log(met.data / totals / expected[met.indices]).clip(0)
        met.data = information * met.data / (met.data + settings.half_closeness)
        for start, end in pairwise(met.indptr):
            line = met.data[start:end]
            keep_highest(line, size)
            line[:] = unit(line)
        met.eliminate_zeros()
        return met

    return vstack(in_threads(of_block, spans(len(families.rows), BLOCK)), format="csr")


def keep_highest(values: np.ndarray, count: int) -> None:
    """Set the others to 0."""
    if len(values) > count:
        values[values < np.partition(values, -count)[-count]] = 0


def reliabilities(source: csr_array, target: csr_array) -> np.ndarray:
    """How far each class tells the same of both words of a known pair; the mean is 1.

    It is the cosine of the class's two columns, drawn towards that of all classes.
    """
    agreement = (source * target).sum(axis=0)
    norms = np.sqrt((source**2).sum(axis=0) * (target**2).sum(axis=0))
    if not agreement.any():
        return np.ones(len(norms), dtype=np.float32)
    prior, overall = norms.mean(), agreement.sum() / norms.sum()
    return ((agreement + prior * overall) / (norms + prior) / overall).astype(np.float32)
