"""Word pairs, and their division into train, dev and test."""

import hashlib
import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from gri.core.errors import InputError
from gri.data.vocabulary import Vocabulary
from gri.formats.pairs import read_pairs
from gri.lexicon.lexicon import WordPairs
from gri.lexicon.links import WordLinks
from gri.text.normalizer import Normalizer

if TYPE_CHECKING:
    from torch import Tensor

log = logging.getLogger(__name__)

Split = Literal["muse", "all"]

# Source words in each part, in the order that MUSE cuts them.
_TRAIN_WORDS, _TEST_WORDS, _DEV_WORDS = 5000, 1500, 1500
# Identical strings match either way round, so only a reverse that fits far better is a fault.
_REVERSED_FACTOR = 2
# A column of readings, tags or another language meets a vocabulary only by accident.
_FEW_KNOWN, _HARDLY_ANY_KNOWN, _MOST_KNOWN = 0.1, 0.05, 0.5  # shares of a column's words


@dataclass(frozen=True)
class Dictionary:
    pairs: tuple[tuple[str, str], ...]
    path: Path | None = field(default=None, compare=False)  # for messages
    normalizer: Normalizer = field(default=Normalizer(), compare=False)  # of the source words
    has_chosen_columns: bool = field(default=False, compare=False)  # by the user
    is_drawn: bool = field(default=False, compare=False)  # from `Splits.whole`, to be scored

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
    def _groups(self) -> list[str]:
        """For each pair, a name shared by all source words that might find the same row."""
        words = [self.normalizer.readings(word)[-1] for word, _ in self.pairs]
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

    def without_links(self) -> "Splits":
        train = replace(self.train, pairs=self.vouched(self.train.pairs))
        return replace(self, train=train, links=None, aligned=())

    def vouched(self, pairs: WordPairs) -> WordPairs:
        """Those that came from a dictionary."""
        aligned = set(self.aligned)
        return tuple(pair for pair in pairs if pair not in aligned)

    @property
    def set_aside(self) -> tuple[tuple[str, str], ...]:
        """The pairs that are kept from the model only until it has been scored."""
        trained = set(self.train.pairs)
        return tuple(p for p in self.whole.pairs if p not in trained) if self.whole else ()


def read_dictionary(
    path: str | Path,
    encoding: str | None = None,
    columns: Sequence[int | str] | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    normalization: int = 2,
) -> Dictionary:
    try:
        # Runs of release 0.1, whose normalisation is 1, left phrases out.
        pairs = read_pairs(path, encoding, columns, (source_lang, target_lang), normalization > 1)
    except InputError as error:  # plain `encoding=` would apply to the corpora and vectors too
        raise InputError(str(error).replace("in encoding=", "in dictionary_encoding=")) from None
    normalizer = Normalizer(source_lang, normalization)
    return Dictionary(tuple(pairs), Path(path), normalizer, bool(columns))


def read_splits(
    train: str | Path | None = None,
    dev: str | Path | None = None,
    test: str | Path | None = None,
    dictionary: str | Path | None = None,
    encoding: str | None = None,
    split: Split = "all",
    columns: Sequence[int | str] | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    normalization: int = 2,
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
    settings = encoding, columns, source_lang, target_lang, normalization
    seeds, dev_part, test_part, full = (
        read_dictionary(path, *settings) if path else None
        for path in (train, dev, test, dictionary)
    )
    if full and not seeds:
        splits = _split(full, dev_part, test_part, split)
        _warn_of_unused(full, splits, "split=muse cuts by place; split=all would train on them")
        return splits
    seeds = seeds or Dictionary((), normalizer=Normalizer(source_lang, normalization))
    if full and not dev_part:
        dev_part = _cut_dev(full, taken={*_words(seeds), *_words(test_part)})
    for name, part in (("dev", dev_part), ("test", test_part)):
        seeds = _without_overlap(seeds, "train", part, name)
    if dev_part:
        dev_part = _without_overlap(dev_part, "dev", test_part, "test")
    splits = Splits(seeds, dev_part, test_part)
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


def check_coverage(splits: Splits, source: Vocabulary, target: Vocabulary) -> None:
    """`check_pairs` on each part."""
    for name, part in (("train", splits.train), ("dev", splits.dev), ("test", splits.test)):
        if part and part.pairs:
            check_pairs(part, name, source, target)


def check_pairs(part: Dictionary, name: str, source: Vocabulary, target: Vocabulary) -> None:
    """Refuse a dictionary that is the wrong way round, or has few words of the two languages."""
    known, reverse = len(part.known(source, target)), len(part.known(target, source))
    if name != "train":  # a phrase is scored, but no map can be fitted to phrases alone
        known += _known_phrases(part, source, target)
        reverse += _known_phrases(part, target, source)
    sources = source.normalizer.each([word for word, _ in part.pairs])
    targets = target.normalizer.each([word for _, word in part.pairs])
    pairs = len(set(zip(sources, targets, strict=True)))
    if reverse > _REVERSED_FACTOR * known:
        raise InputError(
            f"the columns are the wrong way round: {known} of {pairs} {name} pairs are in the "
            f"vocabularies, but {reverse} would be if swapped; put the source word first, "
            "or give dictionary_columns=[2,1]",
            part.path,
        )
    counts, shares = [], []
    for side, (normalized, vocabulary) in enumerate([(sources, source), (targets, target)]):
        typed = {word: pair[side] for word, pair in zip(normalized, part.pairs, strict=True)}
        found = sum(vocabulary.has_words(word) for word in typed.values())
        counts.append(f"{found} of {len(typed)}")
        shares.append(found / max(min(len(typed), len(vocabulary)), 1))
    if known and min(shares) > _FEW_KNOWN:
        return
    # Held-out words are rare ones, of which a small source corpus rightly has few.
    is_foreign = shares[0] >= _MOST_KNOWN or (name == "train" and min(shares) < _HARDLY_ANY_KNOWN)
    cause = (
        f"{f'few {name} words are' if known else f'no {name} word is'} covered: {known} of {pairs} "
        f"pairs are in the vocabularies, which know {counts[0]} source words and {counts[1]} "
        f"target words; the pairs start with '{' '.join(part.pairs[0])}', "
        f"and the source vocabulary with '{' '.join(source.words[:3])}'"
    )
    if known and (part.has_chosen_columns or not is_foreign):
        log.warning("%s: %s", part.path, cause)
    else:
        advice = "; if these are the right ones, [1,2] lets the run go on" if known else ""
        raise InputError(f"{cause}; dictionary_columns= chooses the columns{advice}", part.path)


def _known_phrases(part: Dictionary, source: Vocabulary, target: Vocabulary) -> int:
    with_phrase = (pair for pair in part.pairs if " " in pair[0] + pair[1])
    return sum(source.has_words(word) and target.has_words(to) for word, to in with_phrase)


def _words(part: Dictionary | None) -> list[str]:
    """The distinct source words, normalised, in file order."""
    return list(dict.fromkeys(part._groups)) if part else []


def _select(part: Dictionary, words: Collection[str]) -> Dictionary:
    wanted, grouped = set(words), zip(part.pairs, part._groups, strict=True)
    return replace(part, pairs=tuple(pair for pair, word in grouped if word in wanted))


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
