"""The fused kernel's inner loops, written in vector instructions.

They work on a block of 4 words by 4 contexts, which fits the processor's registers. Rows are given
by address, and their `width` is a multiple of 16 floats. LLVM turns the vectors into AVX-512, AVX2
or NEON; left to itself it neither keeps the block in registers nor uses the widest of them.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic

from gri.core.arrays import ROW_MULTIPLE

BLOCK = 4

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
_CONTEXTS_AT_ONCE = 2 if LANES == 8 else 4  # AVX2 has 16 registers and the others 32

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_TINY = 1e-10  # keeps 0 / 0 away
_FAST = ("fast",)
_TANH_ABOVE, _TANH_BELOW = (1, 378, 17325, 135135), (28, 3150, 62370, 135135)
_TANH_REACH = 4.97  # where the approximant reaches 1


def _constant(value: float) -> ir.Value:
    return _VECTOR([float(value)] * LANES)


class _Emitter:
    """Vector operations on float rows, over LLVM's builder."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    def rows(self, addresses: ir.Value) -> list[ir.Value]:
        return [self.row(address) for address in cgutils.unpack_tuple(self.builder, addresses)]

    def row(self, address: ir.Value) -> ir.Value:
        return self.builder.inttoptr(address, _FLOAT.as_pointer())

    def consecutive_rows(self, address: ir.Value, width: ir.Value) -> list[ir.Value]:
        first = self.row(address)
        return [self.at(first, self.builder.mul(width, width.type(i))) for i in range(BLOCK)]

    def at(self, row: ir.Value, column: ir.Value) -> ir.Value:
        return self.builder.gep(row, [column])

    def columns(self, width: ir.Value, upcoming: Sequence[ir.Value] = ()) -> Iterator[ir.Value]:
        """Emits a loop over cache lines, each turn of which fetches a line of `upcoming` rows."""
        start, step = width.type(0), width.type(ROW_MULTIPLE)
        with cgutils.for_range_slice(self.builder, start, width, step) as (line, _):
            self.prefetch(upcoming, line)
            for offset in range(0, ROW_MULTIPLE, LANES):
                yield self.builder.add(line, width.type(offset))

    def load(self, row: ir.Value, column: ir.Value) -> ir.Value:
        pointer = self.builder.bitcast(self.at(row, column), _VECTOR.as_pointer())
        return self.builder.load(pointer, align=4)

    def store(self, value: ir.Value, row: ir.Value, column: ir.Value) -> None:
        pointer = self.builder.bitcast(self.at(row, column), _VECTOR.as_pointer())
        self.builder.store(value, pointer, align=4)

    def prefetch(self, rows: Sequence[ir.Value], column: ir.Value) -> None:
        kind = ir.FunctionType(ir.VoidType(), [_FLOAT.as_pointer(), _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(self.builder.module, kind, "llvm.prefetch.p0")
        for row in rows:  # to read, into the second cache, as data
            self.builder.call(function, [self.at(row, column), _INDEX(0), _INDEX(2), _INDEX(1)])

    def multiply_add(self, a: ir.Value, b: ir.Value, total: ir.Value) -> ir.Value:
        return self.builder.fadd(self.builder.fmul(a, b, flags=_FAST), total, flags=_FAST)

    def shuffle(self, a: ir.Value, b: ir.Value, lanes: Sequence[int]) -> ir.Value:
        return self.builder.shuffle_vector(a, b, ir.VectorType(_INDEX, LANES)(list(lanes)))

    def broadcast(self, row: ir.Value, column: int) -> ir.Value:
        return self.repeated(self.builder.load(self.at(row, _INDEX(column))))

    def repeated(self, value: ir.Value) -> ir.Value:
        single = self.builder.insert_element(_VECTOR(None), value, _INDEX(0))
        return self.shuffle(single, single, [0] * LANES)

    def larger(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.builder.select(self.builder.fcmp_ordered(">", a, b), a, b)

    def smaller(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.builder.select(self.builder.fcmp_ordered("<", a, b), a, b)

    def lengths(self, values: ir.Value) -> ir.Value:
        """In each lane, the Euclidean length of its group of 4 lanes."""
        squares = self.builder.fmul(values, values)
        for partner in (1, 2):
            swapped = self.shuffle(squares, squares, [lane ^ partner for lane in range(LANES)])
            squares = self.builder.fadd(squares, swapped)
        kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{LANES}f32"
        root = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(root, [squares])

    def polynomial(self, x: ir.Value, coefficients: Sequence[float]) -> ir.Value:
        """By Horner's rule; the highest power comes first."""
        total = _constant(coefficients[0])
        for coefficient in coefficients[1:]:
            total = self.multiply_add(total, x, _constant(coefficient))
        return total

    def sigmoid(self, scores: ir.Value) -> ir.Value:
        """(1 + tanh(score / 2)) / 2, by a Padé approximant that is within 1e-4."""
        builder, half = self.builder, _constant(0.5)
        x = self.larger(_constant(-_TANH_REACH), builder.fmul(scores, half))
        x = self.smaller(_constant(_TANH_REACH), x)
        square = builder.fmul(x, x)
        above = builder.fmul(x, self.polynomial(square, _TANH_ABOVE))
        tanh = builder.fdiv(above, self.polynomial(square, _TANH_BELOW))
        return self.multiply_add(tanh, half, half)

    def sums(self, vectors: list[ir.Value]) -> list[ir.Value]:
        """The sum of each vector's lanes, in order, packed into as few vectors as hold them."""
        even, odd = range(0, 2 * LANES, 2), range(1, 2 * LANES, 2)
        for _ in range(LANES.bit_length() - 1):
            vectors = [
                self.builder.fadd(self.shuffle(a, b, even), self.shuffle(a, b, odd))
                for a, b in zip(vectors[::2], vectors[1::2], strict=True)
            ]
        return vectors


@intrinsic
def score_block(_: Any, words: Any, contexts: Any, upcoming: Any, width: Any, scores: Any) -> Any:
    """scores[4 c + w] = contexts[c] · words[w], while the `upcoming` rows are fetched."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> None:
        words, contexts, upcoming, width, scores = arguments
        emit = _Emitter(builder)
        word_rows, context_rows = emit.consecutive_rows(words, width), emit.rows(contexts)
        totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in range(BLOCK * BLOCK)]
        for first in range(0, BLOCK, _CONTEXTS_AT_ONCE):
            group = range(first, first + _CONTEXTS_AT_ONCE)
            for column in emit.columns(width, emit.rows(upcoming)[group.start : group.stop]):
                word_values = [emit.load(row, column) for row in word_rows]
                for c in group:
                    context = emit.load(context_rows[c], column)
                    for total, word in zip(totals[BLOCK * c :], word_values, strict=False):
                        builder.store(emit.multiply_add(word, context, builder.load(total)), total)
        for i, packed in enumerate(emit.sums([builder.load(total) for total in totals])):
            emit.store(packed, emit.row(scores), _INDEX(i * LANES))

    return types.void(words, contexts, upcoming, width, scores), generate


@intrinsic
def step_block(_: Any, scores: Any, weights: Any, settings: Any, results: Any) -> Any:
    """From `weights` (positive, total) and `settings` (rate, limit, least) to (steps, chances).

    A step is max(positive − total · σ(score), −limit). A context's chance is the length of its 4
    steps over `least`, and at most 1. The steps are then multiplied by rate / chance.
    """

    def generate(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> None:
        scores, weights, settings, results = arguments
        emit, tiny = _Emitter(builder), _constant(_TINY)
        rate, limit, least = map(emit.repeated, cgutils.unpack_tuple(builder, settings))
        steps, chances = emit.rows(results)
        for column in map(_INDEX, range(0, BLOCK * BLOCK, LANES)):
            positive, total = (emit.load(row, column) for row in emit.rows(weights))
            expected = builder.fmul(total, emit.sigmoid(emit.load(emit.row(scores), column)))
            step = emit.larger(builder.fneg(limit), builder.fsub(positive, expected))
            length = emit.larger(tiny, emit.lengths(step))
            chance = builder.fdiv(length, emit.larger(least, length))
            emit.store(chance, chances, column)
            emit.store(builder.fdiv(builder.fmul(rate, step), chance), steps, column)

    return types.void(scores, weights, settings, results), generate


@intrinsic
def add_row(_: Any, total: Any, share: Any, row: Any, width: Any) -> Any:
    """total += share · row."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> None:
        emit = _Emitter(builder)
        total, share, row = (
            emit.row(arguments[0]),
            emit.repeated(arguments[1]),
            emit.row(arguments[2]),
        )
        for column in emit.columns(arguments[3]):
            added = emit.multiply_add(share, emit.load(row, column), emit.load(total, column))
            emit.store(added, total, column)

    return types.void(total, share, row, width), generate


@intrinsic
def update_block(
    _: Any,
    words: Any,
    changes: Any,
    contexts: Any,
    sinks: Any,
    upcoming: Any,
    width: Any,
    steps: Any,
) -> Any:
    """changes[w] += s · contexts[c] and sinks[c] = contexts[c] + s · words[w]; s is steps[c][w]."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> None:
        words, changes, contexts, sinks, upcoming, width, steps = arguments
        emit = _Emitter(builder)
        word_rows = emit.consecutive_rows(words, width)
        change_rows = emit.consecutive_rows(changes, width)
        step = [emit.broadcast(row, w) for row in emit.rows(steps) for w in range(BLOCK)]
        for column in emit.columns(width, emit.rows(upcoming)):
            word_values = [emit.load(row, column) for row in word_rows]
            totals = [emit.load(row, column) for row in change_rows]
            for c, (row, sink) in enumerate(
                zip(emit.rows(contexts), emit.rows(sinks), strict=True)
            ):
                context = moved = emit.load(row, column)
                for w, word in enumerate(word_values):
                    totals[w] = emit.multiply_add(step[BLOCK * c + w], context, totals[w])
                    moved = emit.multiply_add(step[BLOCK * c + w], word, moved)
                emit.store(moved, sink, column)
            for total, row in zip(totals, change_rows, strict=True):
                emit.store(total, row, column)

    return types.void(words, changes, contexts, sinks, upcoming, width, steps), generate
