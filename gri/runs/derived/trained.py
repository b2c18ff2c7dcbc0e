"""All that a run has once training is over. It is stored in `embeddings/`, for `gri map run=`."""

import logging
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from gri.core.arrays import open_folder, save_folder
from gri.core.errors import InputError
from gri.data.dictionary import Dictionary, Splits
from gri.data.embeddings import Embeddings
from gri.formats.verdicts import Verdicts
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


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
        pairs = {name: part and part.pairs for name, part in parts.items()} | vars(self.verdicts)
        normalizer = asdict(self.splits.train.normalizer)
        save_folder(folder / "dictionaries", FORMAT_VERSION, normalizer=normalizer, **pairs)

    @classmethod
    def open(cls, folder: Path) -> Self:
        stored = open_folder(folder / "dictionaries", FORMAT_VERSION)

        def dictionary(pairs: list[list[str]]) -> Dictionary:
            normalizer = Normalizer(**stored["normalizer"])
            return Dictionary(tuple((word, to) for word, to in pairs), normalizer=normalizer)

        dev, test, taught = (
            None if stored[name] is None else dictionary(stored[name])
            for name in ("dev", "test", "taught")
        )
        source, target = (Embeddings.open(folder / side) for side in ("source", "target"))
        verdicts = (dictionary(stored.get(name, [])).pairs for name in ("accepted", "rejected"))
        splits = Splits(dictionary(stored["train"]), dev, test)
        return cls(source, target, splits, taught, Verdicts(*verdicts))

    def teaching_verdicts(self) -> Verdicts:
        """Those that may be learnt from: none is about a word of dev or test."""
        scored = [part.pairs for part in (self.splits.dev, self.splits.test) if part]
        barred = {self._identity(word) for pairs in scored for word, _ in pairs}
        return self.verdicts.where(lambda word, _: self._identity(word) not in barred)

    def with_dictionaries(self, given: Splits) -> Self:
        """With the parts that are `given` in place of its own, and still no word in two parts."""
        test = self._without(given.test or self.splits.test, "test", self.taught, "were trained on")
        dev = self._without(given.dev or self.splits.dev, "dev", self.taught, "were trained on")
        dev = self._without(dev, "dev", test, "are in test")
        train = given.train if given.train.pairs else self.splits.train
        for name, part in (("dev", dev), ("test", test)):
            train = self._without(train, "train", part, f"are in {name}") or train
        return replace(self, splits=Splits(train, dev, test))

    def warn_unless_taught(self, seeds: Dictionary, withheld: Dictionary) -> None:
        """Say so if the loss had other seeds than a whole run with this retrieval would give it."""
        if not self.taught or seeds.pairs == self.taught.pairs:
            return
        log.warning("The run's loss had other seeds than a whole run with these keys would give it")
        if set(withheld.pairs) & set(self.taught.pairs):
            log.warning(
                "The reranker learns from seeds that training saw, so it will trust the vectors "
                "too much, and its probabilities will be too high; train with retrieval=rerank"
            )

    def _without(
        self, part: Dictionary | None, name: str, other: Dictionary | None, cause: str
    ) -> Dictionary | None:
        if not part or not part.pairs or not other:
            return part
        identity = self._identity
        barred = {identity(word) for word, _ in other.pairs}
        kept = tuple(pair for pair in part.pairs if identity(pair[0]) not in barred)
        if not kept:
            raise InputError(f"all the {name} words {cause}; none is left", part.path)
        if dropped := len(barred & {identity(word) for word, _ in part.pairs}):
            log.warning("%d %s words %s, and are left out", dropped, name, cause)
        return replace(part, pairs=kept)

    def _identity(self, word: str) -> int | str:
        row = self.source.vocabulary.find(word)
        return self.source.vocabulary.normalizer(word) if row is None else row
