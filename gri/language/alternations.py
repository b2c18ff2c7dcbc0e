"""Which affixes alternate in a language, learnt from words that are both used and spelt alike.

An affix is a prefix and a suffix together, and either may be empty. `wanasoma` and `kusoma` show
that (wana, –) alternates with (ku, –). See Soricut and Och (2015) for the idea.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from gri.geometry.sparse import ranges
from gri.text.normalizer import SHORTEST_STEM

LONGEST_PREFIX = 6  # letters, as in Swahili's wa-li-o-
LONGEST_SUFFIX = 5
LEAST_PAIRS = 4  # that show an alternation; fewer may be chance
MOST_ALTERNATIONS = 2000
HALF_STRENGTH = 0.02  # an alternation this common, beside the commonest, counts half
STEM_SHARE = 0.6  # of a word's letters: more than this are its stem, if its affix is unknown

Affix = tuple[str, str]


@dataclass(frozen=True)
class Stems:
    """Each way to cut the words of a list into a stem and a known affix, in order of stem."""

    hashes: np.ndarray  # of the stems
    affixes: np.ndarray
    places: np.ndarray  # of the words in the list

    def sharing_longest(self, word: str) -> np.ndarray:
        """The places of the words with the longest stem that is most of `word`, at either end."""
        for size in range(len(word), max(SHORTEST_STEM, int(STEM_SHARE * len(word))), -1):
            for stem in (word[:size], word[-size:]):
                key = np.uint32(_hash(stem))
                first, last = self.hashes.searchsorted(key), self.hashes.searchsorted(key, "right")
                if first < last:
                    return np.unique(self.places[first:last])
        return self.places[:0]


class Alternants(NamedTuple):
    """Pairs of words that one alternation parts, in order of the first word."""

    words: np.ndarray  # places in the one list
    others: np.ndarray  # and in the other
    affixes: np.ndarray  # the first word's
    other_affixes: np.ndarray
    strengths: np.ndarray


@dataclass(frozen=True)
class Alternations:
    prefixes: list[str]  # of each affix
    suffixes: list[str]
    strengths: np.ndarray  # (affixes, affixes), from 0 to 1: how regularly two alternate

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """From distinct pairs of normalised words that are used alike."""
        found = Counter(filter(None, (alternation(*pair) for pair in pairs)))
        common = [each for each in found.most_common(MOST_ALTERNATIONS) if each[1] >= LEAST_PAIRS]
        # With no affix, a listed word is the stem of one that has an unknown affix.
        affixes = list(dict.fromkeys([*(affix for both, _ in common for affix in both), ("", "")]))
        number = {affix: n for n, affix in enumerate(affixes)}
        strengths = np.zeros((len(affixes), len(affixes)), dtype=np.float32)
        for (one, other), count in common:
            strength = count / (count + HALF_STRENGTH * common[0][1])
            strengths[number[one], number[other]] = strengths[number[other], number[one]] = strength
        return cls([prefix for prefix, _ in affixes], [suffix for _, suffix in affixes], strengths)

    def stems(self, words: Sequence[str]) -> Stems:
        cuts = [
            (_hash(stem), affix, place)
            for place, word in enumerate(words)
            for stem, affix in self.cuts(word)
        ]
        table = np.array(cuts, dtype=np.uint32).reshape(-1, 3)
        return Stems(*np.ascontiguousarray(table[table[:, 0].argsort(kind="stable")].T))

    def alternants(self, own: Stems, listed: Stems) -> Alternants:
        """Where several alternations part two words, the most regular counts."""
        firsts = listed.hashes.searchsorted(own.hashes)
        sizes = listed.hashes.searchsorted(own.hashes, "right") - firsts
        ours, theirs = np.arange(len(sizes)).repeat(sizes), ranges(firsts, sizes)
        strengths = self.strengths[own.affixes[ours], listed.affixes[theirs]]
        order = np.flatnonzero(strengths)
        order = order[(-strengths[order]).argsort(kind="stable")]
        pairs = own.places[ours[order]].astype(np.int64) << 32 | listed.places[theirs[order]]
        pairs, strongest = np.unique(pairs, return_index=True)
        kept = order[strongest]
        affixes = own.affixes[ours[kept]], listed.affixes[theirs[kept]]
        return Alternants(pairs >> 32, pairs & 0xFFFFFFFF, *affixes, strengths[kept])

    def cuts(self, word: str) -> Iterator[tuple[str, int]]:
        """Each possible stem, with the number of its affix."""
        for start in range(min(LONGEST_PREFIX, len(word) - SHORTEST_STEM) + 1):
            if suffixes := self._numbers.get(word[:start]):
                earliest = max(start + SHORTEST_STEM, len(word) - LONGEST_SUFFIX)
                for end in range(earliest, len(word) + 1):
                    if (affix := suffixes.get(word[end:])) is not None:
                        yield word[start:end], affix

    @cached_property
    def _numbers(self) -> dict[str, dict[str, int]]:
        numbers: dict[str, dict[str, int]] = {}
        for number, (prefix, suffix) in enumerate(zip(self.prefixes, self.suffixes, strict=True)):
            numbers.setdefault(prefix, {})[suffix] = number
        return numbers


def alternation(one: str, other: str) -> tuple[Affix, Affix] | None:
    """What is left of two words around the longest stem that they share, if that is short enough.

    >>> alternation("wanasoma", "kusoma")
    (('ku', ''), ('wana', ''))
    """
    shortest = max(SHORTEST_STEM, max(len(one), len(other)) - LONGEST_PREFIX - LONGEST_SUFFIX)
    for size in range(min(len(one), len(other)), shortest - 1, -1):
        for start in range(len(one) - size + 1):
            if (at := other.find(one[start : start + size])) >= 0:
                a, b = sorted(
                    [(one[:start], one[start + size :]), (other[:at], other[at + size :])]
                )
                fit = (len(p) <= LONGEST_PREFIX and len(s) <= LONGEST_SUFFIX for p, s in (a, b))
                return (a, b) if a != b and all(fit) else None
    return None


def _hash(stem: str) -> int:
    return crc32(stem.encode(errors="replace"))
