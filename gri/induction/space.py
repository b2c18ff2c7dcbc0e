"""Both languages in one space, and the search for translations there."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gri.core.arrays import (
    LazyTensor,
    as_numpy,
    as_tensor,
    held,
    open_folder,
    read_arrays,
    row_blocks,
    save_arrays,
    save_folder,
)
from gri.data.ngrams import NgramVectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.neighbors import hubness, nearest
from gri.geometry.normalize import Rows, unit
from gri.geometry.projection import Projection
from gri.mapping.projected import ProjectedVectors
from gri.text.normalizer import Normalizer
from gri.text.word_index import WordIndex, alphabetical_order

if TYPE_CHECKING:
    from torch import Tensor

    from gri.mapping.alignment import Alignment

FORMAT_VERSION = 2
_ROUNDING = 1e-5  # by which one product of unit rows may differ from itself on another device


@dataclass(frozen=True)
class SharedSpace:
    """Mapped vectors of unit length. `hubness` is CSLS's r of each target word."""

    source: Vectors
    target: Vectors
    hubness: LazyTensor = LazyTensor()  # noqa: RUF009 (a descriptor)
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
        alignment: "Alignment",
        ngrams: NgramVectors | None = None,
        hub_sample: int = 1,
        hub_words: int | None = None,
    ) -> "SharedSpace":
        """Hubness is measured from every `hub_sample`-th of the first `hub_words` source words."""
        x, z = alignment.source.unit_rows(source.matrix), alignment.target.unit_rows(target.matrix)
        mapped = Vectors(source.vocabulary, x), Vectors(target.vocabulary, z)
        return cls(*mapped, hubness(z, x[:hub_words:hub_sample]), alignment.source, ngrams)

    def cpu(self) -> "SharedSpace":
        projection = self.projection
        if projection:
            projection = Projection(projection.center.cpu(), projection.matrix.cpu())
        source, target = (Vectors(s.vocabulary, s.array) for s in (self.source, self.target))
        return SharedSpace(source, target, self.hubness_array, projection, self.ngrams)

    @property
    def hubness_array(self) -> np.ndarray:
        return as_numpy(held(self, "hubness"))

    def look_up(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Source words' vectors (n, d), and whether each has one (n,). The others' rows are 0.

        A phrase is not spelt out as if it were a word.
        """
        vocabulary = self.source.vocabulary
        rows = rows_in(vocabulary, words)
        known = rows >= 0
        vectors = self.source.at(rows) * known[:, None]
        if self.ngrams and self.projection and not known.all():
            unseen = [word for word, found in zip(words, known, strict=True) if not found]
            spelt = self.ngrams.compose(vocabulary.normalizer.each(unseen))
            spelt[[is_phrase(word, vocabulary) for word in unseen]] = 0
            projection = Projection(*_arrays_of(self.projection))
            vectors[~known] = unit(projection(spelt)) * spelt.any(axis=1, keepdims=True)
            known |= vectors.any(axis=1)
        return vectors, known

    def embed(self, words: Sequence[str]) -> tuple["Tensor", "Tensor"]:
        """`look_up`, as tensors on the space's device."""
        vectors, known = (as_tensor(each).to(self.hubness.device) for each in self.look_up(words))
        return vectors, known

    def search(self, queries: Rows, k: int, csls: bool = True) -> tuple[Rows, Rows]:
        """Scores and target rows (n, k), by 2 · cosine − hubness, or by cosine."""
        if not isinstance(queries, np.ndarray):
            keys, hubs = self.target.matrix, self.hubness
        elif getattr(held(self.target, "matrix"), "is_cpu", True):
            keys, hubs = self.target.array, self.hubness_array
        else:
            found = self.search(as_tensor(queries).to(self.hubness.device), k, csls)
            return as_numpy(found[0]), as_numpy(found[1])
        if not csls:
            return nearest(queries, keys, k)
        scores, rows = nearest(queries, keys, k, hubs / 2)
        return 2 * scores, rows

    def save(self, path: Path) -> None:
        """As a memory-mapped folder, or as one file if `path` ends in `.npz`."""
        parts: dict[str, Any] = {"hubness": self.hubness_array}
        for name, side in ("source", self.source), ("target", self.target):
            parts |= {name: side.array, **_StoredVocabulary.parts(side.vocabulary, name)}
        if self.ngrams and self.projection:
            parts["center"], parts["projection"] = _arrays_of(self.projection)
            parts |= {"ngrams": list(self.ngrams.ngrams), "ngram_vectors": self.ngrams.array}
            parts["ngram_order"] = alphabetical_order(self.ngrams.ngrams)
        (save_arrays if path.suffix == ".npz" else save_folder)(path, FORMAT_VERSION, **parts)

    @classmethod
    def load(cls, path: Path) -> "SharedSpace":
        parts = (read_arrays if path.suffix == ".npz" else open_folder)(path, FORMAT_VERSION)
        source, target = _side(parts, "source"), _side(parts, "target")
        if "ngrams" not in parts:
            return cls(source, target, parts["hubness"])
        projection = Projection(parts["center"], parts["projection"])
        ngrams = NgramVectors(parts["ngrams"], parts["ngram_vectors"], parts.get("ngram_order"))
        return cls(source, target, parts["hubness"], projection, ngrams)


def share_source(folder: Path, unmapped: np.ndarray) -> None:
    """Have a stored space link the `unmapped` vectors in place of its own source's.

    Nothing changes unless it has the projection that leads from the one to the other.
    """
    parts = open_folder(folder, FORMAT_VERSION)
    if "projection" not in parts or "source" not in parts or len(parts["source"]) != len(unmapped):
        return
    projection = Projection(parts["center"], parts["projection"])
    if len(parts["center"]) == unmapped.shape[1] and all(
        np.abs(unit(projection(np.asarray(rows))) - mapped).max() <= _ROUNDING
        for rows, mapped in zip(row_blocks(unmapped), row_blocks(parts["source"]), strict=True)
    ):
        del parts["source"], parts["format_version"]
        save_folder(folder, FORMAT_VERSION, **parts, unmapped_source=unmapped)
        (folder / "source.npy").unlink()


def is_phrase(text: str, vocabulary: Vocabulary) -> bool:
    """Whether it is several words. A vector file may list those as one."""
    return len(text.split(maxsplit=1)) > 1 and vocabulary.find(text) is None


def rows_in(vocabulary: Vocabulary, words: Sequence[str]) -> np.ndarray:
    """Each word's row, or -1."""
    found = map(vocabulary.find, words)
    return np.array([-1 if row is None else row for row in found], dtype=np.int64)


def _arrays_of(projection: Projection) -> tuple[np.ndarray, np.ndarray]:
    return as_numpy(held(projection, "center")), as_numpy(held(projection, "matrix"))


def _side(parts: dict[str, Any], name: str) -> Vectors:
    if parts["format_version"] == 1:
        return Vectors(Vocabulary(parts[f"{name}_words"], Normalizer(version=1)), parts[name])
    if name == "source" and "unmapped_source" in parts:
        projection = Projection(parts["center"], parts["projection"])
        return ProjectedVectors(
            _StoredVocabulary(parts, name), parts["unmapped_source"], projection
        )
    return Vectors(_StoredVocabulary(parts, name), parts[name])


class _StoredVocabulary(Vocabulary):
    """It comes with what `find` would otherwise work out from every word."""

    def __init__(self, parts: dict[str, Any], side: str) -> None:
        super().__init__(parts[f"{side}_words"], Normalizer(**parts[f"{side}_normalizer"]))
        exact: Any = WordIndex(self.words, parts[f"{side}_order"])
        vars(self).update(_exact=exact, _normalized=ChainMap(parts[f"{side}_other_forms"], exact))

    @staticmethod
    def parts(vocabulary: Vocabulary, side: str) -> dict[str, Any]:
        words, forms = vocabulary.words, vocabulary._normalized.items()
        return {
            f"{side}_words": words,
            f"{side}_normalizer": asdict(vocabulary.normalizer),
            f"{side}_order": alphabetical_order(words),
            f"{side}_other_forms": {form: row for form, row in forms if form != words[row]},
        }
