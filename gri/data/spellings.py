"""Text to word numbers: compiled code finds each spelling, and only new ones are tokenised."""

import itertools
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numba import njit

from gri.text.normalizer import Normalizer
from gri.text.tokens import LINE_END

_REMEMBERED = 2_000_000  # spellings; past this all are forgotten, which bounds memory
_AHEAD = 4  # blocks that wait for the second thread, so that it never runs out
_ANY_LANGUAGE = Normalizer()
_NEWLINE, _FULL_STOP = ord(LINE_END), ord(".")
# A gap ends a spelling, and so does a link unless it stands inside one, as in `well-known`.
_LETTER, _LINK, _GAP = range(3)
_KINDS = np.array([_GAP if n < 128 and not chr(n).isalnum() else _LETTER for n in range(256)], "u1")
_KINDS[list(b'.-"')] = _LINK
_KINDS[list(b"':^`")] = _LETTER  # a Greek sigma's lower case depends on what lies beyond these


class Numbering(defaultdict[str, int]):
    """Gives each new word the next number. A line end is 0."""

    def __init__(self) -> None:
        super().__init__(itertools.count(1).__next__, {LINE_END: 0})

    def of(self, words: list[str]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, words), np.int32, len(words))


def word_numbers(
    blocks: Iterable[str], numbering: Numbering, normalizer: Normalizer = _ANY_LANGUAGE
) -> Iterator[np.ndarray]:
    """The same as `numbering.of(normalizer.spelt_lines(block))` for each block."""
    # Spelling n's words, closed by a 0, are numbers[ends[n - 1] : ends[n]].
    numbers, ends = np.zeros(1, np.int32), np.zeros(1, np.int64)
    sole = np.zeros(1, np.int32)  # a spelling's only word, or -1: a short cut that fits in cache
    kinds = _KINDS.copy()
    kinds[list(normalizer.signs.characters.encode("ascii", "ignore"))] = _LETTER
    for found, known, spelt in _found_ahead(map(normalizer.without_quotes, blocks), kinds):
        new, used = numbering.of(normalizer.spelt_words(spelt)), ends[known]
        new_ends = used + 1 + np.flatnonzero(new == 0)
        numbers, ends = _put(numbers, used, new), _put(ends, known + 1, new_ends)
        has_one = np.diff(new_ends, prepend=used) == 2
        sole = _put(sole, known + 1, np.where(has_one, numbers[new_ends - 2], -1))
        yield _spell_out(found, sole, numbers, ends)


class _Found(NamedTuple):
    spellings: np.ndarray  # a block's, with 0 for a line end
    known: int  # the spellings that were in the table before
    new: str  # the others, a line each


def _found_ahead(blocks: Iterable[str], kinds: np.ndarray) -> Iterator[_Found]:
    """The look-ups need no interpreter, so a second thread makes them while this one tokenises."""
    table = _Spellings(kinds)
    waiting: deque[Future[_Found]] = deque()
    with ThreadPoolExecutor(1) as thread:
        for block in blocks:
            waiting.append(thread.submit(table.find, f"{block} ".encode(errors="replace")))
            if len(waiting) > _AHEAD:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)


class _Spellings:
    """A hash table of the strings seen between gaps, such as `«Word»`.

    Spellings count from 1. Spelling n, closed by a line end, is `text[ends[n - 1] : ends[n]]`.
    """

    _count: int
    _slots: np.ndarray
    _text: np.ndarray
    _ends: np.ndarray

    def __init__(self, kinds: np.ndarray) -> None:
        self._kinds = kinds  # of each byte
        self._forget(spare=0)

    def find(self, block: bytes) -> _Found:
        if self._count + len(block) >= len(self._ends):
            self._forget(spare=len(block))
        known, used = self._count, self._ends[self._count]
        self._text = _with_room(self._text, used + len(block))
        data = np.frombuffer(block, np.uint8)
        found, self._count = _look_up(
            data, _cut(data, self._kinds), self._slots, self._text, self._ends, known
        )
        return _Found(found, known, self._text[used : self._ends[self._count]].tobytes().decode())

    def _forget(self, spare: int) -> None:
        size = _REMEMBERED + spare + 1
        self._count = 0
        self._slots = np.zeros(2 << size.bit_length(), np.int32)  # at most half full
        self._text, self._ends = np.zeros(0, np.uint8), np.zeros(size, np.int64)


def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    return array if len(array) >= size else np.pad(array, (0, 2 * size - len(array)))


def _put(array: np.ndarray, at: int, values: np.ndarray) -> np.ndarray:
    array = _with_room(array, at + len(values))
    array[at : at + len(values)] = values
    return array


@njit(cache=True, nogil=True)
def _look_up(
    data: np.ndarray,
    pieces: np.ndarray,
    slots: np.ndarray,
    text: np.ndarray,
    ends: np.ndarray,
    count: int,
) -> tuple[np.ndarray, int]:
    """Each piece's spelling, or 0 for a line end. Adds new ones, and returns the total too."""
    mask = len(slots) - 1
    # Cache misses are most of the cost. Taking all first guesses at once lets them overlap.
    found = slots[pieces[:, 2] & mask]
    firsts = ends[found - 1]
    fits = (found > 0) & (text[np.minimum(firsts + pieces[:, 1], len(text) - 1)] == _NEWLINE)
    for place in range(len(pieces)):
        start, length, slot = pieces[place, 0], pieces[place, 1], pieces[place, 2] & mask
        if not length:
            found[place] = 0
            continue
        if fits[place] and _equal(data, start, length, text, firsts[place]):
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
    return found, count


@njit(cache=True, nogil=True)
def _cut(data: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """The (start, length, hash) of each spelling, up to a final gap. A line end has length 0."""
    pieces = np.empty((len(data), 3), np.int32)
    size, start, digest = 0, 0, 0
    for at in range(len(data)):
        kind = kinds[data[at]]
        if kind == _LETTER or (kind == _LINK and at > start and _leads_on(data, at, kinds)):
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


@njit(cache=True, inline="always")
def _leads_on(data: np.ndarray, at: int, kinds: np.ndarray) -> bool:
    return bool(kinds[data[at + 1]] == _LETTER or data[at] == data[at + 1] == _FULL_STOP)


@njit(cache=True, inline="always")
def _equal(data: np.ndarray, start: int, length: int, text: np.ndarray, first: int) -> bool:
    same = 0
    while same < length and text[first + same] == data[start + same]:
        same += 1
    return same == length and text[first + length] == _NEWLINE


@njit(cache=True, nogil=True)
def _spell_out(
    found: np.ndarray, sole: np.ndarray, numbers: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """The numbers of each spelling's words, and 0 for a line end."""
    size = 0
    for spelling in found:
        size += 1 if sole[spelling] >= 0 else ends[spelling] - ends[spelling - 1] - 1
    words, size = np.empty(size, np.int32), 0
    for spelling in found:
        if sole[spelling] >= 0:
            words[size] = sole[spelling]
            size += 1
        else:
            for at in range(ends[spelling - 1], ends[spelling] - 1):
                words[size] = numbers[at]
                size += 1
    return words
