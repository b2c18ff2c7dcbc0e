"""All that a run has once training is over. It is stored in `embeddings/`, for `gri map run=`."""

import hashlib
import logging
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gri.core.arrays import open_folder, save_folder
from gri.core.cache import cached
from gri.core.errors import InputError
from gri.core.sources import source_checksum
from gri.core.threads import thread_count
from gri.data.dictionary import Dictionary, Splits
from gri.data.embeddings import Embeddings
from gri.data.vocabulary import Vocabulary
from gri.data.withholding import split_seeds
from gri.induction.retrieval import Evidence, Retrieval
from gri.language.language import Language
from gri.language.told import told_lemmas
from gri.lexicon.lexicon import (
    Lexicon,
    Origin,
    Pair,
    Respellings,
    WordPairs,
    open_entries,
    save_entries,
)
from gri.lexicon.links import WordLinks
from gri.text.normalizer import Normalizer

if TYPE_CHECKING:
    from gri.mapping.alignment import Mapping

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
_PARTS = "train", "dev", "test", "whole", "taught"


@dataclass(frozen=True)
class Trained:
    source: Embeddings
    target: Embeddings
    splits: Splits
    taught: Dictionary | None = None  # the seeds that a loss was given
    verdicts: Lexicon = field(default_factory=Lexicon)  # an editor's, of all rounds so far

    def save(self, folder: Path) -> None:
        """Vectors that training has put there already are left as they are."""
        for name, side in (("source", self.source), ("target", self.target)):
            if not Embeddings.are_saved(folder / name):
                side.save(folder / name)
        if self.splits.links:
            self.splits.links.save(folder / "links")
            save_folder(folder / "lines", FORMAT_VERSION, lines=self.splits.lines)
        self.verdicts.save(folder / "verdicts")
        save_entries(folder / "entries", self.splits.entries)
        known: dict[str, Any] = vars(self.splits) | {"taught": self.taught}
        parts = {name: known[name] for name in _PARTS if known[name]}
        save_folder(
            folder / "dictionaries",
            FORMAT_VERSION,
            normalizer=asdict(self.splits.train.normalizer),
            pairs={name: part.pairs for name, part in parts.items()},
            files={name: part.path.name for name, part in parts.items() if part.path},
            drawn=[name for name, part in parts.items() if part.is_drawn],
            aligned=self.splits.aligned,
            has_links=bool(self.splits.links),
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        stored = open_folder(folder / "dictionaries", FORMAT_VERSION)
        entries = tuple(open_entries(folder / "entries"))
        parts = {
            name: Dictionary(
                _as_pairs(pairs),
                Path(stored["files"][name]) if name in stored["files"] else None,
                Normalizer(**stored["normalizer"]),
                is_drawn=name in stored["drawn"],
                entries=entries,
            )
            for name, pairs in stored["pairs"].items()
        }
        links = WordLinks.open(folder / "links") if stored["has_links"] else None
        dev, test, whole = map(parts.get, ("dev", "test", "whole"))
        lines = open_folder(folder / "lines", FORMAT_VERSION)["lines"] if links else []
        aligned = _as_pairs(stored["aligned"]), _as_pairs(lines)
        splits = Splits(parts["train"], dev, test, whole, links, *aligned)
        source, target = (Embeddings.open(folder / side) for side in ("source", "target"))
        return cls(source, target, splits, parts.get("taught"), Lexicon.open(folder / "verdicts"))

    def source_language(self, seeds: Dictionary, target: Language) -> Language:
        """The `seeds` that training may see show it what a dictionary lists. If none, all do."""
        pairs = self.splits.vouched(seeds.pairs or self.splits.train.pairs)
        told = told_lemmas(self.splits.entries, self.verdicts.cells, self.source.vocabulary)
        return Language.learn(self.source, pairs, target, told)

    def target_language(self) -> Language:
        """It depends on no dictionary, so the cache keeps it for every run with these vectors."""
        side, digest = self.target, hashlib.sha256()
        for array in (
            side.vectors.array,
            side.counts,
            side.cooccurrence and side.cooccurrence.starts,
        ):
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
        digest.update("\n".join(side.vocabulary.words).encode(errors="replace"))
        rules = asdict(side.vocabulary.normalizer), source_checksum("language", "text")
        identity = digest.hexdigest(), rules, thread_count() == 1  # one thread repeats exactly
        return Language.open(cached("language", identity, lambda at: Language.learn(side).save(at)))

    def evidence(
        self, mapping: "Mapping", seeds: Dictionary, withheld: Dictionary, for_scoring: bool
    ) -> Evidence:
        """What a model may learn. Named dev and test words are never in it.

        Unless it is `for_scoring`, it has those that were drawn from the user's dictionary.
        """
        parts = [part for part in (self.splits.dev, self.splits.test) if part]
        barred = self._words(*(part for part in parts if for_scoring or not part.is_drawn))
        set_aside = () if for_scoring else self.splits.set_aside
        lexicon = self.lexicon(seeds.pairs + withheld.pairs + set_aside)
        lexicon = lexicon.where(lambda pair: self._identity(pair.word) not in barred)
        withheld_words = self._words(withheld)

        def amended(part: Dictionary) -> Dictionary:
            added = (
                pair
                for pair in set_aside + lexicon.accepted
                if (self._identity(pair[0]) in withheld_words) == (part is withheld)
            )
            pairs = dict.fromkeys([*part.pairs, *added])
            return replace(
                part, pairs=tuple(p for p in pairs if lexicon.origin(*p) != Origin.REJECTED)
            )

        return Evidence(
            self.source.vectors,
            self.target.vectors,
            mapping,
            amended(seeds),
            amended(withheld),
            self.source.ngrams,
            lexicon,
            self.splits.links,
            frozenset(lexicon.source.each([word for word, _ in seeds.pairs])),
        )

    def lexicon(self, given: WordPairs) -> Lexicon:
        """Those of these pairs that a person gave, and every verdict."""
        file = self.splits.train.path.name if self.splits.train.path else ""
        pairs = tuple(Pair(*pair, Origin.GIVEN, file) for pair in self.splits.vouched(given))
        rules = self.source.vocabulary.normalizer, self.target.vocabulary.normalizer
        said = pairs + self.verdicts.pairs
        ours = _respellings([pair.word for pair in said], self.source.vocabulary)
        theirs = _respellings([pair.translation for pair in said], self.target.vocabulary)
        lexicon = Lexicon(pairs, *rules, (ours, theirs), cells=self.verdicts.cells)
        return lexicon.overruled_by(self.verdicts.pairs)

    def held_out_verdicts(self) -> list[str]:
        """The judged words that are in a file that was named as dev or test."""
        parts = self.splits.dev, self.splits.test
        barred = self._words(*(part for part in parts if part and not part.is_drawn))
        return [word for word in self.verdicts.words if self._identity(word) in barred]

    def with_dictionaries(self, given: Splits) -> Self:
        """With the parts that are `given` in place of its own, and still no word in two parts."""
        test = self._without(given.test or self.splits.test, "test", self.taught, "were trained on")
        dev = self._without(given.dev or self.splits.dev, "dev", self.taught, "were trained on")
        dev = self._without(dev, "dev", test, "are in test")
        supplier = given if given.train.pairs else self.splits
        train = replace(supplier.train, pairs=supplier.train.pairs + supplier.set_aside)
        is_drawn_from = any(part and part.is_drawn for part in (dev, test))
        vouched = replace(train, pairs=supplier.vouched(train.pairs))
        whole = supplier.whole or (vouched if is_drawn_from else None)
        for name, part in (("dev", dev), ("test", test)):
            if part and part.is_drawn:
                train = self._outside(train, self._words(part))
            else:
                train = self._without(train, "train", part, f"are in {name}") or train
                whole = whole and self._outside(whole, self._words(part))
        splits = replace(supplier, train=train, dev=dev, test=test, whole=whole)
        return replace(self, splits=splits)

    def withhold(self, retrieval: Retrieval) -> tuple[Dictionary, Dictionary]:
        """`retrieval.withhold`, but of no seed that training saw, whose vector is too good."""
        train, taught = self.splits.train, self._words(self.taught)
        seeds, withheld = retrieval.withhold(train.counted(self.source.vocabulary))
        wanted = self._words(withheld)
        if wanted.isdisjoint(taught):
            return seeds, withheld
        last_first = dict.fromkeys(self._identity(word) for word, _ in reversed(train.pairs))
        untaught = [word for word in last_first if word not in taught][: len(wanted)]
        seeds = self._outside(train, set(untaught))
        return seeds, self._outside(train, self._words(seeds))

    def split_untaught(self, seeds: Dictionary, words: int) -> tuple[Dictionary, Dictionary]:
        """The seeds that training may have seen, and up to about so many words that it has not."""
        known, unseen = split_seeds(seeds, words)
        if not words or self._words(unseen).isdisjoint(self._words(self.taught)):
            return known, unseen
        unseen = self._outside(seeds, self._words(self.taught))
        return self._outside(seeds, self._words(unseen)), unseen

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


def _respellings(typed: list[str], vocabulary: Vocabulary) -> Respellings:
    words = list(dict.fromkeys(typed))
    both = zip(vocabulary.normalizer.each(words), vocabulary.as_in_text(words), strict=True)
    return {ours: its for ours, its in both if ours != its}


def _as_pairs(stored: list[list[str]]) -> WordPairs:
    return tuple((word, translation) for word, translation in stored)
