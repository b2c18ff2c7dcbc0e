"""Word pairs, and their division into train, dev and test."""

import hashlib
import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from gri.core.errors import InputError
from gri.core.files import Files, each_file
from gri.data.vocabulary import Vocabulary
from gri.formats.entries import Entry
from gri.formats.headings import ColumnsOfEach
from gri.formats.pairs import read_contents
from gri.lexicon.lexicon import WordPairs
from gri.lexicon.links import WordLinks
from gri.text.normalizer import Normalizer

if TYPE_CHECKING:
    from torch import Tensor

log = logging.getLogger(__name__)

Split = Literal["muse", "all"]
Rules = tuple[Normalizer, Normalizer]  # of the source and the target

# Source words in each part, in the order that MUSE cuts them.
_TRAIN_WORDS, _TEST_WORDS, _DEV_WORDS = 5000, 1500, 1500
ANY_LANGUAGES = Normalizer(), Normalizer()


@dataclass(frozen=True)
class Dictionary:
    pairs: tuple[tuple[str, str], ...]
    path: Path | None = field(default=None, compare=False)  # for messages
    normalizer: Normalizer = field(default=Normalizer(), compare=False)  # of the source words
    has_chosen_columns: bool = field(default=False, compare=False)  # by the user
    is_drawn: bool = field(default=False, compare=False)  # from `Splits.whole`, to be scored
    entries: tuple[Entry, ...] = field(default=(), compare=False, repr=False)  # of its whole file
    in_text: int | None = field(default=None, compare=False)  # its words there, once `counted`

    def counted(self, source: Vocabulary) -> "Dictionary":
        return replace(self, in_text=len({source.find(word) for word, _ in self.pairs} - {None}))

    def translations(self, source: Vocabulary | None = None) -> dict[str, list[str]]:
        """Each distinct source word with its translations, in file order.

        Spellings that normalise alike are one word, unless `source` has a row for each.
        """
        normalize = self.normalizer if source is None else source.normalizer
        spellings: dict[str | int, str] = {}
        grouped: dict[str, dict[str, None]] = {}
        for word, target in self.pairs:
            row = None if source is None else source.find(word)
            spelling = spellings.setdefault(normalize(word) if row is None else row, word)
            grouped.setdefault(spelling, {})[target] = None
        return {word: list(targets) for word, targets in grouped.items()}

    def known(self, source: Vocabulary, target: Vocabulary) -> list[tuple[int, int]]:
        """The rows of the pairs that both vocabularies know, in file order."""
        found = dict.fromkeys((source.find(s), target.find(t)) for s, t in self.pairs)
        return [(s, t) for s, t in found if s is not None and t is not None]

    def rows(self, source: Vocabulary, target: Vocabulary) -> "Tensor":
        """`known` as an (n, 2) tensor."""
        import torch

        return torch.tensor(self.known(source, target), dtype=torch.long).view(-1, 2)

    @cached_property
    def groups(self) -> list[str]:
        """For each pair, a name shared by all source words that might find the same row.

        A variant goes with its headword.
        """
        headwords = {entry.headword for entry in self.entries}
        main = {
            variant: entry.headword
            for entry in reversed(self.entries)
            for variant in entry.variants
            if variant not in headwords
        }
        words = [self.normalizer.readings(main.get(word, word))[-1] for word, _ in self.pairs]
        return words if self.normalizer.version == 1 else [w.replace("ı", "i") for w in words]


@dataclass(frozen=True)
class Splits:
    train: Dictionary
    dev: Dictionary | None = None
    test: Dictionary | None = None
    # The user's own dictionary, if dev and test were drawn from it. What is delivered knows it all.
    whole: Dictionary | None = None
    links: WordLinks | None = None  # from aligned lines
    aligned: WordPairs = ()  # the pairs of `train` that the links gave, and no person
    lines: WordPairs = field(default=(), repr=False)  # the aligned lines themselves

    def without_links(self) -> "Splits":
        train = replace(self.train, pairs=self.vouched(self.train.pairs))
        return replace(self, train=train, links=None, aligned=(), lines=())

    def vouched(self, pairs: WordPairs) -> WordPairs:
        """Those that came from a dictionary."""
        aligned = set(self.aligned)
        return tuple(pair for pair in pairs if pair not in aligned)

    def own_words(self, side: int) -> list[str]:
        """Of the source or the target, in the user's dictionary. No held-out answer is one."""
        return [pair[side] for pair in (self.train if side else self.whole or self.train).pairs]

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Those of the user's dictionary, less any whose translations are held out."""
        own = set(self.own_words(0))
        return tuple(e for e in self.train.entries if e.headword in own or not e.translations)

    def regrouped(self, normalizer: Normalizer) -> "Splits":
        """Under rules that take more spellings for one word, and with still none in two parts."""
        before = self.train, self.dev, self.test, self.whole
        train, dev, test, whole = (p and replace(p, normalizer=normalizer) for p in before)
        assert train
        if whole and self.whole and whole.groups != self.whole.groups:
            dev, test = (None if part and part.is_drawn else part for part in (dev, test))
            return _split(whole, dev, test, "all")
        return replace(_apart(train, dev, test), whole=whole)

    @property
    def set_aside(self) -> tuple[tuple[str, str], ...]:
        """The pairs that are kept from the model only until it has been scored."""
        trained = set(self.train.pairs)
        return tuple(p for p in self.whole.pairs if p not in trained) if self.whole else ()


def read_dictionary(
    paths: Files,
    encoding: str | None = None,
    columns: ColumnsOfEach | None = None,
    rules: Rules = ANY_LANGUAGES,
) -> Dictionary:
    """Several files make one, which messages call by the first."""
    source, target = rules
    try:
        # Runs of release 0.1, whose normalisation is 1, left phrases out.
        how = (source.lang, target.lang), source.version > 1
        contents = read_contents(paths, encoding, columns, *how, weighed=False)
    except InputError as error:  # plain `encoding=` would apply to the corpora and vectors too
        raise InputError(str(error).replace("in encoding=", "in dictionary_encoding=")) from None
    pairs, entries = tuple(contents.pairs), tuple(contents.entries)
    return Dictionary(pairs, each_file(paths)[0], source, bool(columns), entries=entries)


def read_splits(
    train: Files | None = None,
    dev: Files | None = None,
    test: Files | None = None,
    dictionary: Files | None = None,
    encoding: str | None = None,
    split: Split = "all",
    columns: ColumnsOfEach | None = None,
    rules: Rules = ANY_LANGUAGES,
) -> Splits:
    """Read the parts that are given, and cut the others from the full `dictionary`.

    `all` draws dev and test from the whole file, for scoring alone. `muse` is the paper's protocol:
    it cuts by place, holds out for good, and leaves out what follows its 8,000 words. Beside
    `train`, the `dictionary` only supplies dev, the same under both.

    No dev or test word is trained on. Only source words decide that, never their answers.
    With neither `train` nor `dictionary`, train is empty: some mappings need no seeds.
    """
    if split not in ("muse", "all"):
        raise InputError(f"split={split} is neither muse nor all")
    seeds, dev_part, test_part, full = (
        read_dictionary(path, encoding, columns, rules) if path else None
        for path in (train, dev, test, dictionary)
    )
    if full and not seeds:
        splits = _split(full, dev_part, test_part, split)
        _warn_of_unused(full, splits, "split=muse cuts by place; split=all would train on them")
        return splits
    seeds = seeds or Dictionary((), normalizer=rules[0])
    if full and not dev_part:
        dev_part = _cut_dev(full, taken={*_words(seeds), *_words(test_part)})
    splits = _apart(seeds, dev_part, test_part)
    if full:
        _warn_of_unused(full, splits, "beside data.train it only supplies dev")
    return splits


def new_seeds(pairs: Iterable[tuple[str, str]], splits: Splits) -> tuple[tuple[str, str], ...]:
    """The pairs whose source word no part has: train knows better, and the others stay unseen."""
    offered = replace(splits.train, pairs=tuple(pairs))
    taken = map(_words, (splits.train, splits.dev, splits.test))
    return _select(offered, set(_words(offered)).difference(*taken)).pairs


def split_sizes(words: int) -> tuple[int, int, int]:
    """How many source words go to train, test and dev: MUSE's numbers, or their proportions.

    >>> split_sizes(40_000), split_sizes(80)
    ((5000, 1500, 1500), (50, 15, 15))
    """
    whole = _TRAIN_WORDS + _TEST_WORDS + _DEV_WORDS
    words = min(words, whole)
    test, dev = words * _TEST_WORDS // whole, words * _DEV_WORDS // whole
    return words - test - dev, test, dev


def _words(part: Dictionary | None) -> list[str]:
    """The distinct source words, normalised, in file order."""
    return list(dict.fromkeys(part.groups)) if part else []


def _select(part: Dictionary, words: Collection[str]) -> Dictionary:
    wanted, grouped = set(words), zip(part.pairs, part.groups, strict=True)
    return replace(part, pairs=tuple(pair for pair, word in grouped if word in wanted))


def _apart(train: Dictionary, dev: Dictionary | None, test: Dictionary | None) -> Splits:
    for name, part in (("dev", dev), ("test", test)):
        train = _without_overlap(train, "train", part, name)
    return Splits(train, dev and _without_overlap(dev, "dev", test, "test"), test)


def _split(
    full: Dictionary, dev: Dictionary | None, test: Dictionary | None, split: Split
) -> Splits:
    held_out = {*_words(dev), *_words(test)}
    words = _words(full)
    train_size, test_size, dev_size = split_sizes(len(words))
    if not test_size and not (dev and test):
        log.warning("%s: %d source words are too few to hold any out", full.path, len(words))
    if split == "all":
        # A digest is a shuffle that neither the file's order nor a run's seed can change.
        words.sort(key=lambda word: hashlib.sha256(word.encode()).digest(), reverse=True)
        test_size, dev_size = (0 if test else test_size), (0 if dev else dev_size)
        train_size = len(words) - test_size - dev_size
        test_start, dev_start = train_size + dev_size, train_size
    else:
        test_start, dev_start = train_size, train_size + test_size

    def cut(start: int, size: int) -> Dictionary | None:
        part = _select(full, set(words[start : start + size]) - held_out)
        return replace(part, is_drawn=split == "all" and start > 0) if part.pairs else None

    train = cut(0, train_size)
    if not train:
        raise InputError("every word that would be trained on is in dev or test", full.path)
    if overlap := len(held_out.intersection(words[:train_size])):
        log.warning("%s: %d source words are in dev or test: not trained on", full.path, overlap)
    if dev:
        dev = _without_overlap(dev, "dev", test, "test")
    whole = _select(full, set(words) - held_out) if split == "all" else None
    dev, test = dev or cut(dev_start, dev_size), test or cut(test_start, test_size)
    return Splits(train, dev, test, whole)


def _warn_of_unused(full: Dictionary, splits: Splits, reason: str) -> None:
    words = set(_words(full))
    if unused := words.difference(*map(_words, (splits.train, splits.dev, splits.test))):
        message = "%s: %s of %s source words are not used: %s"
        log.warning(message, full.path, f"{len(unused):,}", f"{len(words):,}", reason)


def _cut_dev(full: Dictionary, taken: set[str]) -> Dictionary | None:
    words = _words(full)
    train, test, dev = split_sizes(len(words))
    part = _select(full, set(words[train + test : train + test + dev]) - taken)
    if not part.pairs:
        log.warning("%s: no word is left for dev, outside train and test", full.path)
    return part if part.pairs else None


def _without_overlap(
    part: Dictionary, name: str, held_out: Dictionary | None, held_out_name: str
) -> Dictionary:
    words = set(_words(part))
    overlap = words.intersection(_words(held_out))
    if not held_out or not overlap:
        return part
    where = f"also in {held_out_name} ({held_out.path})"
    if overlap == words:
        raise InputError(f"all {len(words)} {name} words are {where}; none is left", part.path)
    use = "trained on" if name == "train" else "tuned on"
    log.warning("%s: %d source words are %s and are not %s", part.path, len(overlap), where, use)
    return _select(part, words - overlap)
