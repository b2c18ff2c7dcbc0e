"""All that a run has once training is over. It is stored in `embeddings/`, for `gri map run=`."""

import logging
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from gri.core.arrays import open_folder, save_folder
from gri.core.errors import InputError
from gri.data.dictionary import Dictionary, Splits
from gri.data.embeddings import Embeddings
from gri.formats.verdicts import Pair, Verdicts
from gri.induction.retrieval import Retrieval
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

FORMAT_VERSION = 2  # version 1 does not say which parts were drawn from the user's dictionary
_FEWEST_UNTAUGHT = 20  # words, as few as a reranker is ever fitted on


@dataclass(frozen=True)
class Trained:
    source: Embeddings
    target: Embeddings
    splits: Splits
    taught: Dictionary | None = None  # the seeds that a loss was given
    verdicts: Verdicts = field(default_factory=Verdicts)  # an editor's, of all rounds so far

    def save(self, folder: Path) -> None:
        """Vectors that training has put there already are left as they are."""
        for name, side in (("source", self.source), ("target", self.target)):
            if not Embeddings.are_saved(folder / name):
                side.save(folder / name)
        parts = vars(self.splits) | {"taught": self.taught}
        save_folder(
            folder / "dictionaries",
            FORMAT_VERSION,
            normalizer=asdict(self.splits.train.normalizer),
            drawn=[name for name, part in parts.items() if part and part.is_drawn],
            **{name: part and part.pairs for name, part in parts.items()},
            **vars(self.verdicts),
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        stored = open_folder(folder / "dictionaries", FORMAT_VERSION)

        def pairs(name: str) -> tuple[Pair, ...]:
            return tuple((word, to) for word, to in stored.get(name) or ())

        def part(name: str) -> Dictionary:
            normalizer, is_drawn = (
                Normalizer(**stored["normalizer"]),
                name in stored.get("drawn", ()),
            )
            return Dictionary(pairs(name), normalizer=normalizer, is_drawn=is_drawn)

        dev, test, whole, taught = (
            None if stored.get(name) is None else part(name)
            for name in ("dev", "test", "whole", "taught")
        )
        source, target = (Embeddings.open(folder / side) for side in ("source", "target"))
        verdicts = Verdicts(pairs("accepted"), pairs("rejected"))
        return cls(source, target, Splits(part("train"), dev, test, whole), taught, verdicts)

    def teaching_verdicts(self) -> Verdicts:
        """Those that the scored model may learn from: none is about a word of dev or test."""
        barred = self._words(self.splits.dev, self.splits.test)
        return self.verdicts.where(lambda word, _: self._identity(word) not in barred)

    def all_that_is_taught(self) -> Verdicts:
        """What the delivered model learns beside the seeds, with the pairs that were set aside."""
        barred = self._words(
            *(p for p in (self.splits.dev, self.splits.test) if p and not p.is_drawn)
        )
        verdicts = self.verdicts.where(lambda word, _: self._identity(word) not in barred)
        rules = self.source.vocabulary.normalizer, self.target.vocabulary.normalizer
        return verdicts.after(Verdicts(self.splits.set_aside), *rules)

    def with_dictionaries(self, given: Splits) -> Self:
        """With the parts that are `given` in place of its own, and still no word in two parts."""
        test = self._without(given.test or self.splits.test, "test", self.taught, "were trained on")
        dev = self._without(given.dev or self.splits.dev, "dev", self.taught, "were trained on")
        dev = self._without(dev, "dev", test, "are in test")
        supplier = given if given.train.pairs else self.splits
        train = replace(supplier.train, pairs=supplier.train.pairs + supplier.set_aside)
        whole = supplier.whole or (train if any(p and p.is_drawn for p in (dev, test)) else None)
        for name, part in (("dev", dev), ("test", test)):
            if part and part.is_drawn:
                train = self._outside(train, self._words(part))
            else:
                train = self._without(train, "train", part, f"are in {name}") or train
                whole = whole and self._outside(whole, self._words(part))
        return replace(self, splits=Splits(train, dev, test, whole))

    def withhold(self, retrieval: Retrieval) -> tuple[Dictionary, Dictionary]:
        """`retrieval.withhold`, but of no seed that training saw, whose vector is too good."""
        train, taught = self.splits.train, self._words(self.taught)
        seeds, withheld = retrieval.withhold(train)
        wanted = self._words(withheld)
        if wanted.isdisjoint(taught):
            return seeds, withheld
        last_first = dict.fromkeys(self._identity(word) for word, _ in reversed(train.pairs))
        untaught = [word for word in last_first if word not in taught][: len(wanted)]
        if len(untaught) < _FEWEST_UNTAUGHT:
            raise InputError(
                "a reranker is fitted on seeds that training has not seen, and this run's loss saw "
                "them all; train with retrieval=rerank, or give a dictionary that has more words"
            )
        seeds = self._outside(train, set(untaught))
        return seeds, self._outside(train, self._words(seeds))

    def _without(
        self, part: Dictionary | None, name: str, other: Dictionary | None, cause: str
    ) -> Dictionary | None:
        if not part or not part.pairs or not other:
            return part
        kept = self._outside(part, barred := self._words(other))
        if not kept.pairs:
            raise InputError(f"all the {name} words {cause}; none is left", part.path)
        if dropped := len(barred & self._words(part)):
            log.warning("%d %s words %s, and are left out", dropped, name, cause)
        return kept

    def _outside(self, part: Dictionary, words: Collection[int | str]) -> Dictionary:
        kept = (pair for pair in part.pairs if self._identity(pair[0]) not in words)
        return replace(part, pairs=tuple(kept))

    def _words(self, *parts: Dictionary | None) -> set[int | str]:
        return {self._identity(word) for part in parts if part for word, _ in part.pairs}

    def _identity(self, word: str) -> int | str:
        row = self.source.vocabulary.find(word)
        return self.source.vocabulary.normalizer(word) if row is None else row
