"""How a source word would be spelt in the target language.

A network reads each source letter among its neighbours, and gives the probability of each run of
target letters. No language has a table: a letter that the pairs never show keeps its usual
romanisation.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from gri.induction.network import Network
from gri.induction.transliteration.letters import (
    ANY_SIGN,
    LONGEST_CHUNK,
    REST,
    is_word_sign,
    sound,
    source_letters,
)

NO_LETTER, UNSEEN_LETTER, FIRST_LETTER = range(3)  # a letter's number in a window


@dataclass(frozen=True)
class Readings:
    """Word w's letters are the rows `starts[w]:starts[w + 1]` of `probabilities`."""

    starts: np.ndarray
    probabilities: np.ndarray  # (letters, chunks)
    chunks: list[str]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, words: slice) -> "Readings":
        first, end, _ = words.indices(len(self))
        starts = self.starts[first : end + 1]
        return Readings(starts - starts[0], self.probabilities[starts[0] : starts[-1]], self.chunks)

    def likeliest(self) -> list[str]:
        """Each word with every letter read in its likeliest way."""
        best = [self.chunks[chunk] for chunk in self.probabilities.argmax(axis=1).tolist()]
        return ["".join(best[start:end]) for start, end in pairwise(self.starts.tolist())]


@dataclass(frozen=True)
class Transliterator:
    chunks: list[str]  # the runs of target letters; the network's classes come first
    letters: dict[str, int]  # how often each source letter was seen; empty if nothing was learnt
    network: Network
    reach: int
    stray: float
    # How often each word sign had each reading; empty if they are read as usually romanised.
    signs: dict[str, dict[str, int]] = field(default_factory=dict)

    def read(self, normalized: Sequence[str]) -> Readings:
        spelt = [source_letters(word, bool(self.signs)) for word in normalized]
        text = "".join(spelt)
        column = {chunk: n for n, chunk in enumerate(self.chunks)}
        doubt = np.array([1 / (1 + self.letters.get(c, 0)) for c in text], dtype=np.float32)
        probabilities = np.zeros((len(text), len(self.chunks)), dtype=np.float32)
        if self.letters:
            logits = self.network.logits_of_ones(windows(spelt, self.letters, self.reach))
            probabilities[:, : logits.shape[1]] = softmax(logits, axis=1) * (1 - doubt[:, None])
        usual = {c: column.get(sound(c), column[sound(c)[:1]]) for c in set(text)}
        probabilities[np.arange(len(text)), [usual[c] for c in text]] += doubt
        if self.signs:
            self._read_signs(text, probabilities, column)
        short = np.array([len(chunk) < 2 for chunk in self.chunks], dtype=np.float32)
        probabilities *= 1 - self.stray
        probabilities += self.stray * short / short.sum()
        return Readings(np.cumsum([0, *map(len, spelt)]), probabilities, self.chunks)

    def _read_signs(self, text: str, probabilities: np.ndarray, column: dict[str, int]) -> None:
        """Overwrite the rows of each word sign and its `REST`. Any reading counts as one more."""

        def counted(sign: str) -> np.ndarray:
            counts = np.zeros((2, len(self.chunks)), dtype=np.float32)
            for reading, count in self.signs.get(sign, {}).items():
                counts[[0, 1], [column[chunk] for chunk in two_chunks(reading)]] += count
            return counts

        anything = counted(ANY_SIGN)
        anything /= anything.sum(axis=1, keepdims=True)
        for at in [at for at, letter in enumerate(text[1:]) if letter == REST]:
            if not is_word_sign(text[at]):  # a tab that was typed
                continue
            counts = counted(text[at]) + anything
            probabilities[at : at + 2] = counts / counts.sum(axis=1, keepdims=True)


def two_chunks(reading: str) -> tuple[str, str]:
    """What a word sign writes of its reading, and what `REST` does."""
    return reading[:LONGEST_CHUNK], reading[LONGEST_CHUNK:]


def windows(words: Sequence[str], letters: Iterable[str], reach: int) -> np.ndarray:
    """For each letter, the 2 · reach + 1 inputs that are 1: one for each letter around it.

    >>> windows(["ab"], "a", reach=1)
    array([[0, 5, 7],
           [2, 4, 6]])
    """
    number = {letter: n for n, letter in enumerate(letters, FIRST_LETTER)}
    text = [NO_LETTER] * reach
    for word in words:
        text += [number.get(letter, UNSEEN_LETTER) for letter in word] + [NO_LETTER] * reach
    offsets, symbols = np.arange(-reach, reach + 1), FIRST_LETTER + len(number)
    return np.array(text)[np.flatnonzero(text)[:, None] + offsets] + symbols * (offsets + reach)
