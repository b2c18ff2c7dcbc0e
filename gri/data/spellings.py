"""Text to word numbers: compiled code finds each spelling, and only new ones are tokenised."""

import numpy as np
from numba import njit

from gri.text.tokens import LINE_END, tokenize_lines

_REMEMBERED = 2_000_000  # spellings; past this all are forgotten, which bounds memory
_NEWLINE, _FULL_STOP = ord(LINE_END), ord(".")
# Bytes that end a spelling. A Greek sigma's lower case depends on what lies beyond `.:^` and "`".
_IS_GAP = np.array([n < 128 and not chr(n).isalnum() and chr(n) not in "'.:^`" for n in range(256)])


class Numbering(dict[str, int]):
    """Gives each new word the next number. A line end is 0."""

    def __init__(self) -> None:
        super().__init__({LINE_END: 0})

    def of(self, words: list[str]) -> np.ndarray:
        return np.array([self.setdefault(word, len(self)) for word in words], np.int32)


class Spellings:
    """The word numbers of each string seen between gaps, such as `«Word»`, in a hash table.

    Spellings count from 1. Spelling n, closed by a line end, is `text[text_ends[n - 1] :
    text_ends[n]]`, and its words, closed by a 0, lie in `numbers` in the same way.
    """

    _count: int
    _slots: np.ndarray
    _text: np.ndarray
    _text_ends: np.ndarray
    _numbers: np.ndarray
    _number_ends: np.ndarray

    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._forget(spare=0)

    def numbers(self, block: str) -> np.ndarray:
        """The same as `numbering.of(tokenize_lines(block))`."""
        data = np.frombuffer(f"{block} ".encode(errors="replace"), np.uint8)
        pieces = _cut(data)
        if self._count + len(pieces) >= len(self._text_ends):
            self._forget(spare=len(pieces))
        known, used = self._count, self._text_ends[self._count]
        text = self._text = _with_room(self._text, used + len(data))
        # Cache misses are most of the cost. Taking all first guesses at once lets them overlap.
        found = self._slots.take(pieces[:, 2] & (len(self._slots) - 1))
        firsts = self._text_ends.take(found - 1)
        fits = (found > 0) & (text.take(firsts + pieces[:, 1], mode="clip") == _NEWLINE)
        guesses = np.where(fits, firsts, -1)
        self._count = _look_up(
            data, pieces, guesses, found, self._slots, text, self._text_ends, known
        )
        self._learn(known, text[used : self._text_ends[self._count]].tobytes().decode())
        firsts = self._number_ends.take(found - 1)
        counts = np.where(found > 0, self._number_ends.take(found) - firsts - 1, 1)
        # A line end is given the 0 that stands before all the spellings' numbers.
        shifts = np.where(found > 0, firsts, 0) - (counts.cumsum() - counts)
        return self._numbers.take(np.arange(counts.sum()) + shifts.repeat(counts))

    def _learn(self, known: int, spellings: str) -> None:
        new, used = self._numbering.of(tokenize_lines(spellings)), self._number_ends[known]
        self._numbers = _with_room(self._numbers, used + len(new))
        self._numbers[used : used + len(new)] = new
        self._number_ends[known + 1 : self._count + 1] = used + 1 + np.flatnonzero(new == 0)

    def _forget(self, spare: int) -> None:
        size = _REMEMBERED + spare + 1
        self._count = 0
        self._slots = np.zeros(2 << size.bit_length(), np.int32)  # at most half full
        self._text, self._text_ends = np.zeros(0, np.uint8), np.zeros(size, np.int64)
        self._numbers, self._number_ends = np.zeros(1, np.int32), np.zeros(size, np.int64)
        self._number_ends[0] = 1


def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    return array if len(array) >= size else np.pad(array, (0, 2 * size - len(array)))


@njit(cache=True)
def _cut(data: np.ndarray) -> np.ndarray:
    """The (start, length, hash) of each spelling, up to a final gap. A line end has length 0."""
    pieces = np.empty((len(data), 3), np.int32)
    size, start, digest = 0, 0, 0
    for at in range(len(data)):
        if not _IS_GAP[data[at]] and not (data[at] == _FULL_STOP and _IS_GAP[data[at + 1]]):
            digest = (digest + data[at]) * 0x2545F4914F6CDD1D
            continue
        if at > start:
            pieces[size, 0], pieces[size, 1], pieces[size, 2] = start, at - start, digest >> 32
            size += 1
        if data[at] == _NEWLINE:
            pieces[size, 0], pieces[size, 1], pieces[size, 2] = at, 0, 0
            size += 1
        start, digest = at + 1, 0
    return pieces[:size]


@njit(cache=True)
def _look_up(
    data: np.ndarray,
    pieces: np.ndarray,
    guesses: np.ndarray,
    found: np.ndarray,
    slots: np.ndarray,
    text: np.ndarray,
    ends: np.ndarray,
    count: int,
) -> int:
    """Make `found` each piece's spelling, or 0 for a line end. Add new ones; return the total.

    `guesses` holds where in `text` the spelling now in `found` starts, or -1 if it cannot be right.
    """
    mask = len(slots) - 1
    for place in range(len(pieces)):
        start, length, slot = pieces[place, 0], pieces[place, 1], pieces[place, 2] & mask
        if not length:
            found[place] = 0
            continue
        if guesses[place] >= 0 and _equal(data, start, length, text, guesses[place]):
            continue
        while slots[slot] and not _equal(data, start, length, text, ends[slots[slot] - 1]):
            slot = (slot + 1) & mask
        if not slots[slot]:
            for offset in range(length):
                text[ends[count] + offset] = data[start + offset]
            text[ends[count] + length] = _NEWLINE
            ends[count + 1] = ends[count] + length + 1
            count += 1
            slots[slot] = count
        found[place] = slots[slot]
    return count


@njit(cache=True, inline="always")
def _equal(data: np.ndarray, start: int, length: int, text: np.ndarray, first: int) -> bool:
    same = 0
    while same < length and text[first + same] == data[start + same]:
        same += 1
    return same == length and text[first + length] == _NEWLINE
