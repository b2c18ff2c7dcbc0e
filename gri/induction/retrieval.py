"""`Translator`, which every retrieval method returns, and retrieval by nearest neighbours."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from gri.core.errors import InputError, newer_format
from gri.core.files import reading, write_text
from gri.data.ngrams import NgramVectors
from gri.data.vectors import Vectors
from gri.induction.space import SharedSpace
from gri.lexicon.lexicon import Candidates, Lexicon

if TYPE_CHECKING:
    from gri.data.dictionary import Dictionary
    from gri.induction.knowledge.model import BilingualModel
    from gri.language.language import Language
    from gri.lexicon.links import WordLinks
    from gri.mapping.alignment import Mapping

FORMAT_VERSION = 3
PLUGINS = "GRI_PLUGINS"
DEPTH = 10  # guesses at least, by which a word's given translations are put in order


class Translator:
    """Ranks translations. A subclass defines `guess`, and the `kind` by which it is opened."""

    kinds: ClassVar[dict[str, type["Translator"]]] = {}
    kind: ClassVar[str]
    calibrated: ClassVar[bool] = False  # whether a score is the probability of being right
    lexicon = Lexicon()  # what people have said, which comes before any guess
    # What each normalised withheld seed was guessed to be, before it was learnt. It is not stored.
    withheld_guesses: dict[str, Candidates] | None = None

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "kind" in vars(cls):
            Translator.kinds[cls.kind] = cls

    def __init__(self, space: SharedSpace) -> None:
        self.space = space

    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        """Up to k candidates for each word as typed; none for one that cannot be translated."""
        if not self.lexicon:
            return self.guess(words, k)
        spare = max((len(self.lexicon.pairs_of(word)) for word in words), default=0)
        guessed = zip(words, self.guess(words, max(k + spare, DEPTH) if spare else k), strict=True)
        return [self.lexicon.applied(word, guesses)[:k] for word, guesses in guessed]

    def answer_first_from(self, lexicon: Lexicon) -> None:
        if lexicon and type(self).rank is not Translator.rank:
            cause = f"{type(self).__name__} would pass over your own pairs and verdicts"
            raise InputError(f"{cause}; rename its method `rank` to `guess`")
        self.lexicon = lexicon

    def guess(self, words: Sequence[str], k: int) -> list[Candidates]:
        """As `rank`, by the model alone."""
        raise NotImplementedError

    @property
    def bilingual_model(self) -> "BilingualModel | None":
        """What a reranker knows of meaning, forms and spelling, which search reads too."""
        return None

    def save(self, folder: Path) -> None:
        self.space.save(folder / "space")
        source, target = (
            side.vocabulary.normalizer for side in (self.space.source, self.space.target)
        )
        replace(self.lexicon, source=source, target=target).save(folder / "lexicon")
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
        kind = read_manifest(folder)["kind"]
        if kind == "rerank":
            import_module("gri.induction.translator")  # late: the other kinds start faster without
        if kind not in Translator.kinds:
            import_plugins()
        if kind not in Translator.kinds:
            raise not_loaded(f"the translator '{kind}'", folder / "translator.json")
        translator = Translator.kinds[kind].restore(SharedSpace.load(folder / "space"), folder)
        translator.answer_first_from(Lexicon.open(folder / "lexicon"))
        return translator


def read_manifest(folder: Path) -> dict[str, Any]:
    """A stored translator's `format_version`, `kind` and `calibrated`."""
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

    def guess(self, words: Sequence[str], k: int) -> list[Candidates]:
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
    seeds: "Dictionary"  # which training may have seen, and those that were added after it
    withheld: "Dictionary"  # which were kept from training for this fit
    ngrams: NgramVectors | None = None
    lexicon: Lexicon = field(default_factory=Lexicon)  # the pairs of both that people vouch for
    links: "WordLinks | None" = None  # which gave the other pairs
    trained_words: frozenset[str] = frozenset()  # normalised: the seeds that training may have seen
    languages: "tuple[Language, Language] | None" = None  # if the method `reads_languages`

    def space(self, seeds: "Dictionary", hub_words: int | None = None) -> SharedSpace:
        import torch

        rows = seeds.rows(self.source.vocabulary, self.target.vocabulary)
        given = self.source.as_given
        device = given.device if isinstance(given, torch.Tensor) else "cpu"
        alignment = self.mapping(self.source, self.target, rows.to(device))
        return SharedSpace.aligned(
            self.source, self.target, alignment, self.ngrams, hub_words=hub_words
        )

    def reversed(self) -> Self:
        """For translating from the target language to the source."""
        normalize = self.target.vocabulary.normalizer

        def flipped(part: "Dictionary") -> "Dictionary":
            return type(part)(tuple((to, word) for word, to in part.pairs), normalizer=normalize)

        is_trained = self.trained_words.__contains__
        trained = (to for word, to in self.seeds.pairs if is_trained(self.lexicon.source(word)))
        return type(self)(
            self.target,
            self.source,
            self.mapping,
            flipped(self.seeds),
            flipped(self.withheld),
            lexicon=self.lexicon.reversed(),
            links=self.links and self.links.reversed(),
            trained_words=frozenset(map(normalize, trained)),
            languages=self.languages and (self.languages[1], self.languages[0]),
        )


class Retrieval(ABC):
    reads_languages: ClassVar[bool] = False  # whether it needs `Evidence.languages`
    answers_with_seeds: ClassVar[bool] = False  # whether even an experiment's seeds come first

    def withhold(self, train: "Dictionary") -> tuple["Dictionary", "Dictionary"]:
        """The seeds that training may see, and those that are kept from it for `fit`."""
        return train, replace(train, pairs=(), path=None)

    @abstractmethod
    def fit(self, evidence: Evidence) -> Translator: ...


@dataclass(frozen=True)
class NearestNeighbors(Retrieval):
    csls: bool = True

    def fit(self, evidence: Evidence) -> Translator:
        space = evidence.space(evidence.seeds)
        return CslsTranslator(space) if self.csls else CosineTranslator(space)
