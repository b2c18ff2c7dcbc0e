"""From two sets of vectors to something that translates."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from gri.core.errors import InputError, newer_format
from gri.core.files import reading, write_text
from gri.data.ngrams import NgramVectors
from gri.data.vectors import Vectors
from gri.induction.space import SharedSpace

if TYPE_CHECKING:
    from gri.data.dictionary import Dictionary
    from gri.data.embeddings import Embeddings
    from gri.mapping.alignment import Mapping

FORMAT_VERSION = 3  # from 3 on, the folder may hold pairs that come before any guess
PLUGINS = "GRI_PLUGINS"

Candidates = list[tuple[str, float]]  # (translation, score), the best first


class Translator(ABC):
    """Ranks translations. A subclass names its `kind`, by which a stored one is opened."""

    kinds: ClassVar[dict[str, type["Translator"]]] = {}
    kind: ClassVar[str]
    calibrated: ClassVar[bool] = False  # whether a score is the probability of being right
    knows_seeds: ClassVar[bool] = False  # whether it puts their own translations first
    # What each normalised withheld seed was guessed to be, before it was learnt. It is not stored.
    withheld_guesses: dict[str, Candidates] | None = None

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
        self.space.save(folder / "space")
        manifest = {
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            "calibrated": self.calibrated,
        }
        write_text(folder / "translator.json", json.dumps(manifest) + "\n")

    @classmethod
    def restore(cls, space: SharedSpace, folder: Path) -> Self:
        """The inverse of `save`. A subclass that stores more extends both."""
        return cls(space)

    @staticmethod
    def load(folder: Path) -> "Translator":
        return Translator.class_of(folder).restore(stored_space(folder), folder)

    @staticmethod
    def class_of(folder: Path) -> type["Translator"]:
        """Which translator is stored, without reading its vectors."""
        kind = read_manifest(folder)["kind"]
        if kind == "rerank":
            import_module("gri.induction.reranked")  # late, as the other kinds start faster without
        if kind not in Translator.kinds:
            import_plugins()
        if kind not in Translator.kinds:
            raise not_loaded(f"the translator '{kind}'", folder / "translator.json")
        return Translator.kinds[kind]


def stored_space(folder: Path) -> SharedSpace:
    """That of a stored translator of any kind."""
    in_one_file = (folder / "space.npz").exists() and not (folder / "space").exists()
    return SharedSpace.load(folder / ("space.npz" if in_one_file else "space"))


def read_manifest(folder: Path) -> dict[str, Any]:
    """A stored translator's `format_version`, `kind` and, from version 2, `calibrated`."""
    path = folder / "translator.json"
    with reading(path) as stream:
        try:
            manifest = json.load(stream)
            if manifest["format_version"] > FORMAT_VERSION:
                raise newer_format(path)
            return manifest | {"kind": str(manifest["kind"])}
        except (ValueError, KeyError, TypeError):
            raise InputError("the file is damaged", path) from None


def import_plugins() -> None:
    """The user's environment says which modules to import. A run's files never do."""
    for module in os.environ.get(PLUGINS, "").replace(",", " ").split():
        try:
            import_module(module)
        except (ImportError, TypeError) as error:  # the second, for a path such as ./mine.py
            cause = f"cannot import {module} ({error}); name a module that is on PYTHONPATH"
            raise InputError(f"{PLUGINS}: {cause}") from None


def not_loaded(what: str, path: Path) -> InputError:
    return InputError(
        f"this run needs {what}, which is not loaded. If you trust the module that defines it, "
        f"import that first, or name it in the environment: {PLUGINS}=MODULE",
        path,
    )


class CslsTranslator(Translator):
    kind = "csls"
    csls = True

    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        queries, known = self.space.look_up(words)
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
    mapping: "Mapping"
    seeds: "Dictionary"  # which training may have seen
    withheld: "Dictionary"  # which it has not
    ngrams: NgramVectors | None = None
    trained: "tuple[Embeddings, Embeddings] | None" = None  # all that training left of each side

    def space(self, seeds: "Dictionary", hub_words: int | None = None) -> SharedSpace:
        rows = seeds.rows(self.source.vocabulary, self.target.vocabulary)
        alignment = self.mapping(self.source, self.target, rows.to(self.source.matrix.device))
        return SharedSpace.aligned(
            self.source, self.target, alignment, self.ngrams, hub_words=hub_words
        )


class Retrieval(ABC):
    @property
    def reads_usage(self) -> bool:
        """Whether a run must count the `Usage` of its corpora."""
        return False

    @property
    def answers_with_seeds(self) -> bool:
        """Whether a seed's own translations are promised to come first."""
        return False

    def withhold(self, train: "Dictionary") -> tuple["Dictionary", "Dictionary"]:
        """The seeds that training may see, and those that are kept from it for `fit`."""
        return train, replace(train, pairs=(), path=None)

    @abstractmethod
    def fit(self, evidence: Evidence) -> Translator: ...

    def refitter(self, scored: Translator) -> Callable[[Evidence], Translator]:
        """What fits a translator like the one that was scored, once there are more seeds."""
        return self.fit


@dataclass(frozen=True)
class NearestNeighbors(Retrieval):
    csls: bool = True

    def fit(self, evidence: Evidence) -> Translator:
        space = evidence.space(evidence.seeds)
        return CslsTranslator(space) if self.csls else CosineTranslator(space)
