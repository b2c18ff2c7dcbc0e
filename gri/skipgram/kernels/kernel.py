"""Skip-gram with negative sampling, compiled for the CPU.

The text is taken in tiles of 4 consecutive words. A tile is scored against the contexts that its
windows cover and one shared set of negatives, so the work is small matrix products. Where word2vec
draws a window size, each context here has the weight with which it would have been drawn; and a
word's negatives weigh `negatives` times its contexts. The expected gradient is word2vec's.

Fetching a negative's row from memory takes longer than its arithmetic, so each stays for `reuse`
tiles: the negatives are a window that slides over the noise table.

A shared negative stands for several of word2vec's, which would each have corrected the next. So no
pair's step may pass `limit`: at 1, the most that word2vec takes, training is stable and the vectors
are better than with no limit.

Updating a row costs twice as much as scoring it, and most negatives are already far from the words.
So a row whose steps are small is updated only now and then, by as much more. That too keeps the
expected gradient, and adds less noise than drawing fewer negatives would.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from gri.core.arrays import aligned_zeros
from gri.skipgram.kernels.simd import (
    BLOCK,
    add_row,
    score_block,
    step_block,
    update_block,
)

GOLDEN = 0.6180339887498949  # its multiples spread evenly from 0 to 1
LOSS_EVERY = 64  # the loss is only logged, so it is measured on one tile in so many

# No flag that changes rounding: where its arrays lie decides which copy of a compiled loop runs.
_FAST = {"nnan", "ninf", "nsz"}
# Without reference counting, arrays pass between these functions at no cost.
_inner = njit(fastmath=_FAST, error_model="numpy", _nrt=False, forceinline=True)
_outer = njit(fastmath=_FAST, error_model="numpy", nogil=True, cache=True)


class Model(NamedTuple):
    inputs: np.ndarray  # (pieces, width); a word's vector is the mean of its pieces' rows
    contexts: np.ndarray  # (words, width)
    held: np.ndarray  # (words,), true where a context row must not move
    piece_starts: np.ndarray  # (words + 1,), each word's range in `pieces`
    pieces: np.ndarray
    noise: np.ndarray  # word ids, shuffled, each as often as it should be drawn
    window: int
    negatives: int
    shared: int  # negatives that a tile draws, at least; together they weigh as `negatives` do
    limit: float = 1.0  # of a pair's step, in learning rates
    reuse: int = 1  # successive tiles that a negative serves
    least_step: float = 0.0  # in learning rates; a row's smaller steps are taken by chance


class Workspace(NamedTuple):
    """One thread's scratch memory."""

    words: np.ndarray  # (4, width), the tile's vectors
    changes: np.ndarray  # (4, width), what is to be added to them
    discard: np.ndarray  # (1, width), where the updates of held rows go
    rows: np.ndarray  # addresses of the tile's contexts, then of its negatives
    sinks: np.ndarray  # addresses to which they are written back
    due: np.ndarray  # the places of those that are to be updated
    upcoming: np.ndarray  # addresses of the rows that are new in the next tile, 4 to a loop
    positive: np.ndarray  # [4 c + w]: the weight of context c as a neighbour of word w
    total: np.ndarray  # the same, plus its weight as a negative
    scores: np.ndarray
    steps: np.ndarray
    chances: np.ndarray  # of a row's being updated


def workspace(model: Model) -> Workspace:
    width, most = model.contexts.shape[1], 2 * model.window + model.shared + 4 * BLOCK
    return Workspace(
        aligned_zeros(BLOCK, width),
        aligned_zeros(BLOCK, width),
        aligned_zeros(1, width),
        np.full(most, model.contexts.ctypes.data, dtype=np.int64),
        np.zeros(most, dtype=np.int64),
        np.zeros(most, dtype=np.int64),
        np.zeros(2 * most, dtype=np.int64),
        aligned_zeros(most, BLOCK).ravel(),
        aligned_zeros(most, BLOCK).ravel(),
        aligned_zeros(most, BLOCK).ravel(),
        aligned_zeros(most, BLOCK).ravel(),
        aligned_zeros(most, BLOCK).ravel(),
    )


@_outer
def subsample(ids: np.ndarray, keep: np.ndarray, uniform: np.ndarray) -> tuple[np.ndarray, ...]:
    """The words that stay, and the line of each. `uniform` has one random number an id."""
    words, lines = np.empty(len(ids), dtype=np.int32), np.empty(len(ids), dtype=np.int32)
    count = line = 0
    for i, word in enumerate(ids):
        words[count], lines[count] = word, line
        line += word < 0
        count += (word >= 0) & (uniform[i] < keep[word])
    return words[:count], lines[:count]


@_outer
def train(
    model: Model, space: Workspace, words: np.ndarray, lines: np.ndarray, rate: float, cursor: int
) -> tuple[float, float, int]:
    """Update the model in place, drawing negatives from `cursor` on.

    Returns the mean loss of a labelled pair, the number of such pairs, and the dot products taken.
    """
    loss = measured = pairs = 0.0
    products = 0
    for tile, start in enumerate(range(0, len(words), BLOCK)):
        if cursor + 2 * len(space.rows) > len(model.noise):
            cursor = 0
        size = min(BLOCK, len(words) - start)
        outputs, drawn, weight = _plan(model, space, words, lines, start, size, cursor)
        fresh = (drawn + model.reuse - 1) // model.reuse
        _queue_rows(model, space, words, start + size, cursor + drawn, fresh, outputs)
        cursor += fresh
        _gather(model, space, words, start, size)
        _score(model, space, outputs, rate)
        if tile % LOSS_EVERY == 0:
            loss, measured = loss + _loss(space, outputs), measured + weight
        _update(space, outputs, _choose(space, outputs, cursor))
        _scatter(model, space, words, start, size)
        pairs += weight
        products += outputs * BLOCK
    return loss / max(measured, 1.0), pairs, products


@_inner
def _plan(
    model: Model,
    space: Workspace,
    words: np.ndarray,
    lines: np.ndarray,
    start: int,
    size: int,
    cursor: int,
) -> tuple[int, int, float]:
    """Choose and weigh the tile's outputs. Returns how many, the negatives, and the weight."""
    first, end = max(0, start - model.window), min(len(words), start + size + model.window)
    while lines[first] != lines[start]:
        first += 1
    while lines[end - 1] != lines[start + size - 1]:
        end -= 1
    neighbors = end - first
    outputs = (neighbors + model.shared + BLOCK - 1) // BLOCK * BLOCK  # negatives fill the block
    for c in range(outputs):
        word = words[first + c] if c < neighbors else model.noise[cursor + c - neighbors]
        space.rows[c] = _address(model.contexts, word)
        space.sinks[c] = _address(space.discard, 0) if model.held[word] else space.rows[c]

    per_step = np.float32(1 / model.window)
    per_negative = np.float32(model.negatives / (outputs - neighbors))
    weight = np.float64(0)
    for w in range(BLOCK):
        line = lines[start + w] if w < size else -1
        contexts = np.float32(0)
        for c in range(neighbors):
            distance = abs(first + c - start - w)
            inside = (lines[first + c] == line) & (distance > 0) & (distance <= model.window)
            share = np.float32((model.window + 1 - distance) * inside) * per_step
            space.positive[BLOCK * c + w] = space.total[BLOCK * c + w] = share
            contexts += share
        for c in range(neighbors, outputs):
            space.positive[BLOCK * c + w] = 0
            space.total[BLOCK * c + w] = contexts * per_negative
        weight += contexts * (1 + model.negatives)
    return outputs, outputs - neighbors, weight


@_inner
def _queue_rows(
    model: Model,
    space: Workspace,
    words: np.ndarray,
    start: int,
    cursor: int,
    fresh: int,
    outputs: int,
) -> None:
    """List the rows that the next tile will miss in the cache, to be fetched during this one."""
    loops = 2 * outputs // BLOCK  # at most; those that score come first, and are sure to run
    space.upcoming[: BLOCK * loops] = _address(space.words, 0)
    slot = 0
    for i in range(start, min(start + BLOCK, len(words))):
        for piece in range(model.piece_starts[words[i]], model.piece_starts[words[i] + 1]):
            slot = _queue(space, slot, loops, _address(model.inputs, model.pieces[piece]))
    for i in range(start + model.window, min(start + model.window + BLOCK, len(words))):
        slot = _queue(space, slot, loops, _address(model.contexts, words[i]))
    for i in range(cursor, cursor + fresh):
        slot = _queue(space, slot, loops, _address(model.contexts, model.noise[i]))


@_inner
def _queue(space: Workspace, slot: int, loops: int, address: int) -> int:
    """Deal the rows out to the loops in turn, since a burst of fetches would stall them."""
    space.upcoming[slot] = address
    slot += BLOCK
    return slot if slot < BLOCK * loops else (slot + 1) % BLOCK


@_inner
def _gather(model: Model, space: Workspace, words: np.ndarray, start: int, size: int) -> None:
    for w in range(size):
        first, end = model.piece_starts[words[start + w]], model.piece_starts[words[start + w] + 1]
        share = np.float32(1 / (end - first))
        for column in range(model.inputs.shape[1]):
            space.words[w, column] = space.changes[w, column] = 0
        for piece in range(first, end):
            row = _address(model.inputs, model.pieces[piece])
            add_row(_address(space.words, w), share, row, model.inputs.shape[1])


@_inner
def _score(model: Model, space: Workspace, outputs: int, rate: float) -> None:
    """Find the step of each pair of a word and an output."""
    words, width = space.words.ctypes.data, len(space.words[0])
    for c in range(0, outputs, BLOCK):
        rows, upcoming = _four(space.rows, c), _four(space.upcoming, c)
        score_block(words, rows, upcoming, width, _cells(space.scores, c))
    settings = np.float32(rate), np.float32(model.limit), np.float32(model.least_step)
    for c in range(0, outputs, BLOCK):
        weights = _cells(space.positive, c), _cells(space.total, c)
        results = _cells(space.steps, c), _cells(space.chances, c)
        step_block(_cells(space.scores, c), weights, settings, results)


@_inner
def _loss(space: Workspace, outputs: int) -> float:
    loss = 0.0
    for i in range(BLOCK * outputs):
        score = space.scores[i]
        loss += space.total[i] * np.logaddexp(0.0, score) - space.positive[i] * score
    return loss


@_inner
def _choose(space: Workspace, outputs: int, cursor: int) -> int:
    """Systematic sampling: a row is due whenever the chances add up to another whole number."""
    count, total = 0, cursor * GOLDEN % 1
    # From the last, which scoring has left in the cache. A branch here could not be predicted.
    for c in range(outputs - 1, -1, -1):
        space.due[count] = c
        total += space.chances[BLOCK * c]
        count += total >= count + 1
    return count


@_inner
def _update(space: Workspace, outputs: int, count: int) -> None:
    # A row that takes no step, and is nobody's, fills the last block.
    space.due[count : count + BLOCK] = outputs
    space.rows[outputs] = space.sinks[outputs] = _address(space.discard, 0)
    space.steps[BLOCK * outputs : BLOCK * (outputs + 1)] = 0
    rows, sinks, steps = space.rows, space.sinks, space.steps
    for first in range(0, count, BLOCK):
        a, b, c, d = _four(space.due, first)
        update_block(
            space.words.ctypes.data,
            space.changes.ctypes.data,
            (rows[a], rows[b], rows[c], rows[d]),
            (sinks[a], sinks[b], sinks[c], sinks[d]),
            _four(space.upcoming, outputs + first),
            len(space.words[0]),
            (_cells(steps, a), _cells(steps, b), _cells(steps, c), _cells(steps, d)),
        )


@_inner
def _scatter(model: Model, space: Workspace, words: np.ndarray, start: int, size: int) -> None:
    """Each piece takes the word's whole change, so a word learns as fast however many it has."""
    for w in range(size):
        word, change = words[start + w], _address(space.changes, w)
        for piece in range(model.piece_starts[word], model.piece_starts[word + 1]):
            row = _address(model.inputs, model.pieces[piece])
            add_row(row, np.float32(1), change, model.inputs.shape[1])


@_inner
def _address(matrix: np.ndarray, row: int) -> int:
    return int(np.int64(matrix.ctypes.data)) + row * matrix.strides[0]


@_inner
def _cells(table: np.ndarray, output: int) -> int:
    """The address of an output's values, of which each word has one."""
    return int(np.int64(table.ctypes.data)) + BLOCK * output * table.itemsize


@_inner
def _four(addresses: np.ndarray, at: int) -> tuple[int, int, int, int]:
    return addresses[at], addresses[at + 1], addresses[at + 2], addresses[at + 3]
