"""From two sets of vectors to something that translates."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from gri.core.errors import InputError
from gri.core.files import reading, write_text
from gri.data.dictionary import Dictionary
from gri.data.vectors import Vectors
from gri.induction.space import SharedSpace
from gri.mapping.alignment import Mapping
from gri.skipgram.subwords import NgramVectors

FORMAT_VERSION = 1

Candidates = list[tuple[str, float]]  # (translation, score), the best first


class Translator(ABC):
    """Ranks translations. A subclass names its `kind`, by which a stored one is opened."""

    kinds: ClassVar[dict[str, type["Translator"]]] = {}
    kind: ClassVar[str]
    calibrated: ClassVar[bool] = False  # whether a score is the chance of being right

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "kind" in vars(cls):
            Translator.kinds[cls.kind] = cls

    def __init__(self, space: SharedSpace) -> None:
        self.space = space

    @abstractmethod
    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        """Up to k candidates for each word as typed; none for one that cannot be translated."""

    def save(self, folder: Path) -> None:
        self.space.save(folder / "space.npz")
        manifest = {"format_version": FORMAT_VERSION, "kind": self.kind}
        write_text(folder / "translator.json", json.dumps(manifest) + "\n")

    @classmethod
    def restore(cls, space: SharedSpace, folder: Path) -> Self:
        """The inverse of `save`. A subclass that stores more extends both."""
        return cls(space)

    @staticmethod
    def load(folder: Path) -> "Translator":
        return Translator.class_of(folder).restore(SharedSpace.load(folder / "space.npz"), folder)

    @staticmethod
    def class_of(folder: Path) -> type["Translator"]:
        """Which translator is stored, without reading its vectors."""
        path = folder / "translator.json"
        with reading(path) as stream:
            try:
                manifest = json.load(stream)
                version, kind = manifest["format_version"], manifest["kind"]
            except (ValueError, KeyError, TypeError):
                raise InputError("the file is damaged", path) from None
        if version > FORMAT_VERSION or kind not in Translator.kinds:
            cause = f"cannot open a '{kind}' translator; import what defines it, or upgrade"
            raise InputError(cause, path)
        return Translator.kinds[kind]


class CslsTranslator(Translator):
    kind = "csls"
    csls = True

    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        queries, known = self.space.embed(words)
        scores, rows = self.space.search(queries, k, self.csls)
        targets = self.space.target.vocabulary.words
        return [
            [(targets[row], score) for row, score in zip(*found, strict=True)] if has_vector else []
            for has_vector, *found in zip(
                known.tolist(), rows.tolist(), scores.tolist(), strict=True
            )
        ]


class CosineTranslator(CslsTranslator):
    kind = "nn"
    csls = False


@dataclass(frozen=True)
class Evidence:
    """All that a retrieval method may learn from. Dev and test pairs are not in it."""

    source: Vectors  # not yet mapped
    target: Vectors
    mapping: Mapping
    seeds: Dictionary  # which training may have seen
    withheld: Dictionary  # which it has not
    ngrams: NgramVectors | None = None

    def space(self, seeds: Dictionary, hub_words: int | None = None) -> SharedSpace:
        rows = seeds.rows(self.source.vocabulary, self.target.vocabulary)
        alignment = self.mapping(self.source, self.target, rows.to(self.source.matrix.device))
        return SharedSpace.aligned(
            self.source, self.target, alignment, self.ngrams, hub_words=hub_words
        )


class Retrieval(ABC):
    def withhold(self, train: Dictionary) -> tuple[Dictionary, Dictionary]:
        """The seeds that training may see, and those that are kept from it for `fit`."""
        return train, Dictionary(())

    @abstractmethod
    def fit(self, evidence: Evidence) -> Translator: ...


@dataclass(frozen=True)
class NearestNeighbors(Retrieval):
    csls: bool = True

    def fit(self, evidence: Evidence) -> Translator:
        space = evidence.space(evidence.seeds)
        return CslsTranslator(space) if self.csls else CosineTranslator(space)
