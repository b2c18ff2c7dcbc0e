"""How a source word would be spelt in the target language, learnt from word pairs.

A network reads each source letter among its neighbours, and gives the chance of each run of target
letters. No language has a table: a letter that the pairs never show keeps its usual romanisation.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from gri.induction.network import Network
from gri.induction.transliteration.letter_alignment import align
from gri.induction.transliteration.letters import (
    ALPHABET,
    LetterTrigrams,
    romanize,
    sound,
    source_letters,
)

REACH = 3  # letters that are read to each side
UNITS, EPOCHS, BATCH, LEAST_STEPS = 128, 10, 128, 400
STRAY = 0.01  # the chance, shared between them, of any one letter or none


@dataclass(frozen=True)
class Readings:
    """Word w's letters are the rows `starts[w]:starts[w + 1]` of `chances`."""

    starts: np.ndarray
    chances: np.ndarray  # (letters, chunks)


@dataclass(frozen=True)
class Transliterator:
    chunks: list[str]  # the runs of target letters; the network's classes come first
    letters: dict[str, int]  # how often each source letter was seen
    network: Network | None  # none, if the pairs taught nothing

    @classmethod
    def fit(
        cls,
        pairs: Iterable[tuple[str, str]],
        language: LetterTrigrams,
        words: Iterable[str] = (),
        seed: int = 0,
    ) -> Self:
        """Learn from the pairs that are spelt alike. `words` show what other letters there are."""
        spelt = list(dict.fromkeys((source_letters(s), romanize(t)) for s, t in pairs))
        sources = [source for source, _ in spelt]
        alignments = align(sources, [target for _, target in spelt], language)
        alike = [word for word, found in zip(sources, alignments, strict=True) if found]
        written = [chunk for found in alignments if found for chunk in found]
        counts = Counter(chunk for chunk in written if set(chunk) <= set(ALPHABET))
        classes = {c: n for n, c in enumerate(sorted(c for c in counts if counts[c] > 1))}
        sounds = sorted(
            {sound(letter) for c in set("".join(words)) for letter in source_letters(c)}
        )
        chunks = list(dict.fromkeys([*classes, "", *ALPHABET, *sounds]))
        if len(classes) < 3:
            return cls(chunks, {}, None)
        letters = dict(Counter("".join(alike)))
        labels = np.array([classes.get(chunk, -1) for chunk in written])
        network = Network.fit(
            _windows(alike, letters)[labels >= 0],
            labels[labels >= 0],
            UNITS,
            max_iter=max(EPOCHS, min(100, LEAST_STEPS * BATCH // len(labels))),
            batch_size=BATCH,
            learning_rate_init=0.004,
            alpha=0.03,
            random_state=seed,
        )
        return cls(chunks, letters, network)

    def read(self, words: Sequence[str]) -> Readings:
        spelt = [source_letters(word) for word in words]
        text = "".join(spelt)
        column = {chunk: n for n, chunk in enumerate(self.chunks)}
        doubt = np.array([1 / (1 + self.letters.get(c, 0)) for c in text], dtype=np.float32)
        chances = np.zeros((len(text), len(self.chunks)), dtype=np.float32)
        if self.network:
            learnt = softmax(self.network.logits(_windows(spelt, self.letters)), axis=1)
            chances[:, : learnt.shape[1]] = learnt * (1 - doubt[:, None])
        usual = [column.get(sound(c), column[sound(c)[:1]]) for c in text]
        chances[np.arange(len(text)), usual] += doubt
        short = np.array([len(chunk) < 2 for chunk in self.chunks], dtype=np.float32)
        chances *= 1 - STRAY
        chances += STRAY * short / short.sum()
        return Readings(np.cumsum([0, *map(len, spelt)]), chances)

    def spell(self, readings: Readings) -> list[str]:
        """Each word with every letter read in its likeliest way."""
        best = [self.chunks[chunk] for chunk in readings.chances.argmax(axis=1).tolist()]
        starts = readings.starts.tolist()
        return ["".join(best[start:end]) for start, end in pairwise(starts)]

    def parts(self) -> dict[str, Any]:
        network = self.network.parts("letters") if self.network else {}
        return {"chunks": self.chunks, "letters": self.letters, **network}

    @classmethod
    def of_parts(cls, parts: dict[str, Any]) -> Self:
        network = Network.of_parts(parts, "letters") if parts["letters"] else None
        return cls(parts["chunks"], parts["letters"], network)


def _windows(words: Sequence[str], letters: Iterable[str]) -> sparse.csr_array:
    """A row for each letter, marking the letters around it. One more column marks no letter."""
    column = {letter: n for n, letter in enumerate(letters, 2)}
    gap = [0] * REACH
    text = np.array([*gap, *(n for w in words for n in (*(column.get(c, 1) for c in w), *gap))])
    offsets, width = np.arange(-REACH, REACH + 1), len(column) + 2
    marks = text[np.flatnonzero(text)[:, None] + offsets] + width * (offsets + REACH)
    starts = np.arange(len(marks) + 1) * len(offsets)
    ones = np.ones(marks.size, dtype=np.float32)
    return sparse.csr_array((ones, marks.ravel(), starts), (len(marks), width * len(offsets)))
