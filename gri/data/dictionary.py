"""Word pairs, and their division into train, dev and test."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor

from gri.core.errors import InputError
from gri.data.vocabulary import Vocabulary
from gri.formats.pairs import read_pairs
from gri.text.tokens import normalize

log = logging.getLogger(__name__)

# Source words in each part, in the order that MUSE cuts them.
_TRAIN_WORDS, _TEST_WORDS, _DEV_WORDS = 5000, 1500, 1500
# Identical strings match either way round, so only a reverse that fits far better is a fault.
_REVERSED_FACTOR = 2


@dataclass(frozen=True)
class Dictionary:
    pairs: tuple[tuple[str, str], ...]
    path: Path | None = field(default=None, compare=False)  # for messages

    def translations(self, source: Vocabulary | None = None) -> dict[str, list[str]]:
        """Each distinct source word with its translations, in file order.

        Spellings that differ only in case are one word, unless `source` has a row for each.
        """
        spellings: dict[str | int, str] = {}
        grouped: dict[str, dict[str, None]] = {}
        for word, target in self.pairs:
            row = None if source is None else source.find(word)
            spelling = spellings.setdefault(normalize(word) if row is None else row, word)
            grouped.setdefault(spelling, {})[target] = None
        return {word: list(targets) for word, targets in grouped.items()}

    def rows(self, source: Vocabulary, target: Vocabulary) -> Tensor:
        """The (n, 2) rows of the pairs that both vocabularies know, in file order."""
        found = dict.fromkeys((source.find(s), target.find(t)) for s, t in self.pairs)
        known = [pair for pair in found if None not in pair]
        return torch.tensor(known, dtype=torch.long).view(-1, 2)


@dataclass(frozen=True)
class Splits:
    train: Dictionary
    dev: Dictionary | None = None
    test: Dictionary | None = None


def read_dictionary(path: str | Path, encoding: str | None = None) -> Dictionary:
    try:
        return Dictionary(tuple(read_pairs(path, encoding)), Path(path))
    except InputError as error:  # plain `encoding=` would apply to the corpora and vectors too
        raise InputError(str(error).replace("in encoding=", "in dictionary_encoding=")) from None


def read_splits(
    train: str | Path | None = None,
    dev: str | Path | None = None,
    test: str | Path | None = None,
    dictionary: str | Path | None = None,
    encoding: str | None = None,
) -> Splits:
    """Read the parts that are given, and cut the others from the full `dictionary`.

    No dev or test word is trained on. Only source words decide that, never their answers.
    With neither `train` nor `dictionary`, train is empty: some mappings need no seeds.
    """
    seeds, dev_part, test_part, full = (
        read_dictionary(path, encoding) if path else None for path in (train, dev, test, dictionary)
    )
    if full and not seeds:
        return _split(full, dev_part, test_part)
    seeds = seeds or Dictionary(())
    if full and not dev_part:
        dev_part = _cut_dev(full, taken={*_words(seeds), *_words(test_part)})
    for name, part in (("dev", dev_part), ("test", test_part)):
        seeds = _without_overlap(seeds, "train", part, name)
    if dev_part:
        dev_part = _without_overlap(dev_part, "dev", test_part, "test")
    return Splits(seeds, dev_part, test_part)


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
    """Refuse a dictionary that is the wrong way round, or of which the vocabularies know none."""
    known, reverse = len(part.rows(source, target)), len(part.rows(target, source))
    pairs = len({(normalize(s), normalize(t)) for s, t in part.pairs})
    if reverse > _REVERSED_FACTOR * known:
        raise InputError(
            f"the columns are the wrong way round: {known} of {pairs} {name} pairs are in the "
            f"vocabularies, but {reverse} would be if swapped; put the source word first",
            part.path,
        )
    if not known:
        words = part.translations()
        targets = {normalize(t): target.find(t) is not None for _, t in part.pairs}
        raise InputError(
            f"no {name} word is covered: 0 of {pairs} pairs are in the vocabularies, which know "
            f"{sum(source.find(word) is not None for word in words)} of {len(words)} source words "
            f"and {sum(targets.values())} of {len(targets)} target words; "
            f"the pairs start with '{' '.join(part.pairs[0])}', "
            f"and the source vocabulary with '{' '.join(source.words[:3])}'",
            part.path,
        )


def _words(part: Dictionary | None) -> list[str]:
    """The distinct source words, normalised, in file order."""
    return list(dict.fromkeys(normalize(word) for word, _ in part.pairs)) if part else []


def _select(part: Dictionary, words: Collection[str]) -> Dictionary:
    wanted = set(words)
    return replace(part, pairs=tuple(pair for pair in part.pairs if normalize(pair[0]) in wanted))


def _split(full: Dictionary, dev: Dictionary | None, test: Dictionary | None) -> Splits:
    held_out = {*_words(dev), *_words(test)}
    words = _words(full)
    train_end, test_size, dev_size = split_sizes(len(words))
    test_end = train_end + test_size

    def cut(start: int, end: int) -> Dictionary | None:
        part = _select(full, set(words[start:end]) - held_out)
        return part if part.pairs else None

    train = cut(0, train_end)
    if not train:
        raise InputError("every word that would be trained on is in dev or test", full.path)
    if overlap := len(held_out.intersection(words[:train_end])):
        log.warning("%s: %d source words are in dev or test: not trained on", full.path, overlap)
    if not test_size:
        log.warning("%s: %d source words are too few to hold any out", full.path, len(words))
    if dev:
        dev = _without_overlap(dev, "dev", test, "test")
    return Splits(
        train, dev or cut(test_end, test_end + dev_size), test or cut(train_end, test_end)
    )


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
