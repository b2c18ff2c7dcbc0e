"""Which affixes alternate in a language, learnt from words that are both used and spelt alike.

An affix is a prefix and a suffix together, and either may be empty. `wanasoma` and `kusoma` show
that (wana, –) alternates with (ku, –). See Soricut and Och (2015) for the idea.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from zlib import crc32

import numpy as np

from gri.induction.meaning.settings import MorphologySettings

Affix = tuple[str, str]


@dataclass(frozen=True)
class Stems:
    """Each way to cut the words of a list into a stem and a known affix, in order of stem."""

    hashes: np.ndarray  # of the stems
    affixes: np.ndarray
    places: np.ndarray  # of the words in the list


@dataclass(frozen=True)
class Morphology:
    prefixes: list[str]  # of each affix
    suffixes: list[str]
    strengths: np.ndarray  # (affixes, affixes), from 0 to 1: how regularly two alternate
    shortest_stem: int

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]], settings: MorphologySettings) -> Self:
        """From distinct pairs of normalised words that are used alike."""
        found = Counter(filter(None, (alternation(*pair, settings) for pair in pairs)))
        common = found.most_common(settings.alternations)
        common = [(affixes, count) for affixes, count in common if count >= settings.least_pairs]
        affixes = list(dict.fromkeys(affix for both, _ in common for affix in both))
        number = {affix: n for n, affix in enumerate(affixes)}
        strengths = np.zeros((len(affixes), len(affixes)), dtype=np.float16)
        for (one, other), count in common:
            strength = count / (count + settings.half_strength * common[0][1])
            strengths[number[one], number[other]] = strengths[number[other], number[one]] = strength
        return cls([p for p, _ in affixes], [s for _, s in affixes], strengths, settings.stem)

    def stems(self, words: Sequence[str]) -> Stems:
        cuts = [(*cut, place) for place, word in enumerate(words) for cut in self._cuts(word)]
        table = np.array(cuts, dtype=np.uint32).reshape(-1, 3)
        return Stems(*np.ascontiguousarray(table[table[:, 0].argsort(kind="stable")].T))

    def alternants(
        self, words: Sequence[str], listed: Stems
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The listed words that one alternation makes of each word, in order of word.

        The three arrays give the word's place, the listed word's, and the strength.
        """
        own = self.stems(words)
        firsts = listed.hashes.searchsorted(own.hashes)
        sizes = listed.hashes.searchsorted(own.hashes, "right") - firsts
        cuts, theirs = np.arange(len(sizes)).repeat(sizes), ranges(firsts, sizes)
        strengths = self.strengths[own.affixes[cuts], listed.affixes[theirs]].astype(np.float32)
        order = np.flatnonzero(strengths)
        order = order[(-strengths[order]).argsort(kind="stable")]
        pairs = own.places[cuts[order]].astype(np.int64) << 32 | listed.places[theirs[order]]
        pairs, strongest = np.unique(pairs, return_index=True)
        return pairs >> 32, pairs & 0xFFFFFFFF, strengths[order[strongest]]

    def _cuts(self, word: str) -> Iterator[tuple[int, int]]:
        """The hash of each possible stem, and the number of its affix."""
        prefix, suffix = self._longest
        for start in range(min(prefix, len(word) - self.shortest_stem) + 1):
            if suffixes := self._numbers.get(word[:start]):
                for end in range(
                    max(start + self.shortest_stem, len(word) - suffix), len(word) + 1
                ):
                    if (affix := suffixes.get(word[end:])) is not None:
                        yield crc32(word[start:end].encode(errors="replace")), affix

    @cached_property
    def _numbers(self) -> dict[str, dict[str, int]]:
        numbers: dict[str, dict[str, int]] = {}
        for number, (prefix, suffix) in enumerate(zip(self.prefixes, self.suffixes, strict=True)):
            numbers.setdefault(prefix, {})[suffix] = number
        return numbers

    @cached_property
    def _longest(self) -> tuple[int, int]:
        return max(map(len, self.prefixes), default=0), max(map(len, self.suffixes), default=0)


def alternation(one: str, other: str, limits: MorphologySettings) -> tuple[Affix, Affix] | None:
    """What is left of two words around the longest stem that they share, if that is short enough.

    >>> alternation("wanasoma", "kusoma", MorphologySettings())
    (('ku', ''), ('wana', ''))
    """
    shortest = max(limits.stem, max(len(one), len(other)) - limits.prefix - limits.suffix)
    for size in range(min(len(one), len(other)), shortest - 1, -1):
        for start in range(len(one) - size + 1):
            if (at := other.find(one[start : start + size])) >= 0:
                a, b = sorted(
                    [(one[:start], one[start + size :]), (other[:at], other[at + size :])]
                )
                fit = (len(p) <= limits.prefix and len(s) <= limits.suffix for p, s in (a, b))
                return (a, b) if a != b and all(fit) else None
    return None


def ranges(firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Runs of numbers, one after another.

    >>> ranges(np.array([7, 2]), np.array([2, 3]))
    array([7, 8, 2, 3, 4])
    """
    return np.arange(sizes.sum()) + (firsts - sizes.cumsum() + sizes).repeat(sizes)


def best_of_each(
    lines: np.ndarray, places: np.ndarray, weights: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Entries of a sparse table as each line's heaviest places and their weights, padded with 0."""
    order = np.lexsort((-weights, lines))
    lines = lines[order]
    ranks = np.arange(len(lines)) - lines.searchsorted(lines)
    kept = (ranks < shape[1]) & (weights[order] > 0)
    best, heaviest = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=np.float32)
    best[lines[kept], ranks[kept]] = places[order[kept]]
    heaviest[lines[kept], ranks[kept]] = weights[order[kept]]
    return best, heaviest
