"""Skip-gram with negative sampling, compiled for the GPU: the two halves of one wave.

A program takes a tile of 16 words and a block of 64 outputs, weighed as in `kernel.py`. `score`
only reads the tables and `update` only adds to them, so no update is lost, and the result does not
depend on how the programs are scheduled. `gpu.py` plans the waves.

The grid is (tiles of the wave, blocks of outputs), and for `update` also chunks of a row.
"""

import triton
import triton.language as tl

TILE = tl.constexpr(16)  # words
BLOCK = tl.constexpr(64)  # outputs; Hopper's tensor cores take 64 rows at once
CHUNK = tl.constexpr(64)  # dimensions

# Triton would compile anew whenever one of these became 1, or a multiple of 16.
_kernel = triton.jit(do_not_specialize=["wave", "waves", "length"])


@_kernel
def score(
    inputs: tl.tensor,  # (pieces, WIDTH)
    contexts: tl.tensor,  # (words, WIDTH)
    piece_starts: tl.tensor,
    pieces: tl.tensor,
    words: tl.tensor,  # (length,), the slab after subsampling
    before: tl.tensor,  # (length,), each word's neighbours to the left within its window and line
    after: tl.tensor,
    outputs: tl.tensor,  # (tiles, blocks, BLOCK) rows of `contexts`: neighbours, then negatives
    vectors: tl.tensor,  # written: (programs, TILE, WIDTH), the words' vectors
    changes: tl.tensor,  # written: the same shape, what is to be added to them
    steps: tl.tensor,  # written: (programs, BLOCK, TILE), each pair's step
    totals: tl.tensor,  # written: (tiles, blocks, 2), the loss and the weight of the pairs
    rate: tl.tensor,
    limit: tl.tensor,
    per_negative: tl.tensor,
    wave: tl.tensor,
    waves: tl.tensor,
    length: tl.tensor,
    WINDOW: tl.constexpr,
    WIDTH: tl.constexpr,
    PIECES: tl.constexpr,  # of each word, read at once
) -> None:
    tile, block, program = _place(wave, waves)
    w, c = tl.arange(0, TILE), tl.arange(0, BLOCK)
    place = tile * TILE + w
    first, count = _pieces_of(piece_starts, words, place, length)
    rows = tl.load(outputs + block * BLOCK + c)
    mine = (program * TILE + w)[:, None] * WIDTH

    scores = tl.zeros((BLOCK, TILE), tl.float32)
    for start in range(0, WIDTH, CHUNK):
        d = start + tl.arange(0, CHUNK)
        inside = (d < WIDTH)[None, :]
        x = tl.zeros((TILE, CHUNK), tl.float32)
        for done in range(0, tl.max(count), PIECES):
            members, valid = _members(pieces, first, count, done, PIECES)
            cells = inputs + members[:, :, None] * WIDTH + d[None, None, :]
            x += tl.sum(tl.load(cells, valid[:, :, None] & inside[None, :, :], 0.0), axis=1)
        x /= tl.maximum(count, 1)[:, None]
        tl.store(vectors + mine + d[None, :], x, inside)
        y = tl.load(contexts + rows[:, None] * WIDTH + d[None, :], inside, 0.0)
        scores = tl.dot(y, tl.trans(x), scores)

    left = tl.load(before + place, place < length, 0)
    right = tl.load(after + place, place < length, 0)
    positive, total = _weights(left, right, per_negative, WINDOW)
    step = rate * tl.maximum(positive - total * tl.sigmoid(scores), -limit, tl.PropagateNan.ALL)
    tl.store(steps + (program * BLOCK + c)[:, None] * TILE + w[None, :], step)
    softplus = tl.maximum(scores, 0.0) + tl.log(1 + tl.exp(-tl.abs(scores)))
    tl.store(totals + 2 * block, tl.sum(total * softplus - positive * scores))
    tl.store(totals + 2 * block + 1, tl.sum(total))

    for start in range(0, WIDTH, CHUNK):
        d = start + tl.arange(0, CHUNK)
        inside = (d < WIDTH)[None, :]
        y = tl.load(contexts + rows[:, None] * WIDTH + d[None, :], inside, 0.0)
        tl.store(changes + mine + d[None, :], tl.dot(tl.trans(step), y), inside)


@_kernel
def update(
    inputs: tl.tensor,
    contexts: tl.tensor,
    piece_starts: tl.tensor,
    pieces: tl.tensor,
    words: tl.tensor,
    outputs: tl.tensor,
    vectors: tl.tensor,
    changes: tl.tensor,
    steps: tl.tensor,
    input_shares: tl.tensor,  # (pieces,), how much of its steps each row takes
    context_shares: tl.tensor,  # (words,); 0 for a held row
    wave: tl.tensor,
    waves: tl.tensor,
    length: tl.tensor,
    WIDTH: tl.constexpr,
    PIECES: tl.constexpr,
) -> None:
    tile, block, program = _place(wave, waves)
    w, c = tl.arange(0, TILE), tl.arange(0, BLOCK)
    d = tl.program_id(2) * CHUNK + tl.arange(0, CHUNK)
    inside = (d < WIDTH)[None, :]
    mine = (program * TILE + w)[:, None] * WIDTH + d[None, :]

    rows = tl.load(outputs + block * BLOCK + c)
    share = tl.load(context_shares + rows)[:, None]
    step = tl.load(steps + (program * BLOCK + c)[:, None] * TILE + w[None, :])
    move = share * tl.dot(step, tl.load(vectors + mine, inside, 0.0))
    cells = contexts + rows[:, None] * WIDTH + d[None, :]
    tl.atomic_add(cells, move, inside & (share > 0), sem="relaxed")

    # Each piece takes the word's whole change, so a word learns as fast however many it has.
    change = tl.load(changes + mine, inside, 0.0)
    first, count = _pieces_of(piece_starts, words, tile * TILE + w, length)
    for done in range(0, tl.max(count), PIECES):
        members, valid = _members(pieces, first, count, done, PIECES)
        shares = tl.load(input_shares + members, valid, 0.0)
        tl.atomic_add(
            inputs + members[:, :, None] * WIDTH + d[None, None, :],
            shares[:, :, None] * change[:, None, :],
            valid[:, :, None] & inside[None, :, :],
            sem="relaxed",
        )


@triton.jit
def _place(wave: tl.tensor, waves: tl.tensor) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """This program's tile and block among the slab's, and its number in the wave."""
    tile = tl.program_id(0) * waves + wave
    block = tile * tl.num_programs(1) + tl.program_id(1)
    return tile, block, tl.program_id(0) * tl.num_programs(1) + tl.program_id(1)


@triton.jit
def _pieces_of(
    piece_starts: tl.tensor, words: tl.tensor, place: tl.tensor, length: tl.tensor
) -> tuple[tl.tensor, tl.tensor]:
    """Where each word's pieces start, and their number: 0 past the end of the slab."""
    valid = place < length
    word = tl.load(words + place, valid, 0)
    first = tl.load(piece_starts + word)
    return first, tl.where(valid, tl.load(piece_starts + word + 1) - first, 0)


@triton.jit
def _members(
    pieces: tl.tensor, first: tl.tensor, count: tl.tensor, done: tl.tensor, PIECES: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """The next rows (TILE, PIECES) of each word, and which of them exist."""
    number = done + tl.arange(0, PIECES)[None, :]
    valid = number < count[:, None]
    return tl.load(pieces + first[:, None] + number, valid, 0).to(tl.int64), valid


@triton.jit
def _weights(
    left: tl.tensor, right: tl.tensor, per_negative: tl.tensor, WINDOW: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """(BLOCK, TILE): an output's weight as a neighbour, and that plus its weight as a negative."""
    output = (tl.program_id(1) * BLOCK + tl.arange(0, BLOCK))[:, None]
    offset = output - WINDOW - tl.arange(0, TILE)[None, :]
    near = (offset != 0) & (offset >= -left[None, :]) & (offset <= right[None, :])
    positive = tl.where(near, (WINDOW + 1 - tl.abs(offset)) / WINDOW, 0.0)
    # A word's neighbours may lie in other blocks, so their weights are summed by formula.
    neighbors = (left * (2 * WINDOW + 1 - left) + right * (2 * WINDOW + 1 - right)) / (2 * WINDOW)
    negative = tl.where(output >= TILE + 2 * WINDOW, per_negative * neighbors[None, :], 0.0)
    return positive, positive + negative
