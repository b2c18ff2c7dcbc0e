"""The fused kernel's two inner loops, written in vector instructions.

Both work on a block of 4 words by 4 contexts, which fits the processor's registers. Rows are given
by address, and their `width` is a multiple of 16 floats. LLVM turns the vectors into AVX-512, AVX2
or NEON; left to itself it neither keeps the block in registers nor uses the widest of them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic

BLOCK = 4
ROW_MULTIPLE = 16  # floats in a cache line

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
_CONTEXTS_AT_ONCE = 2 if LANES == 8 else 4  # AVX2 has 16 registers and the others 32

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_FAST = ("fast",)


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

    @contextmanager
    def columns(self, width: ir.Value) -> Iterator[ir.Value]:
        start, step = width.type(0), width.type(LANES)
        with cgutils.for_range_slice(self.builder, start, width, step) as (column, _):
            yield column

    def load(self, row: ir.Value, column: ir.Value) -> ir.Value:
        pointer = self.builder.bitcast(self.at(row, column), _VECTOR.as_pointer())
        return self.builder.load(pointer, align=4)

    def store(self, value: ir.Value, row: ir.Value, column: ir.Value) -> None:
        pointer = self.builder.bitcast(self.at(row, column), _VECTOR.as_pointer())
        self.builder.store(value, pointer, align=4)

    def prefetch(self, rows: Sequence[ir.Value], column: ir.Value) -> None:
        kind = ir.FunctionType(ir.VoidType(), [rows[0].type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(self.builder.module, kind, "llvm.prefetch.p0")
        for row in rows:  # to write, into the nearest cache, as data
            self.builder.call(function, [self.at(row, column), _INDEX(1), _INDEX(3), _INDEX(1)])

    def multiply_add(self, a: ir.Value, b: ir.Value, total: ir.Value) -> ir.Value:
        return self.builder.fadd(self.builder.fmul(a, b, flags=_FAST), total, flags=_FAST)

    def shuffle(self, a: ir.Value, b: ir.Value, lanes: Sequence[int]) -> ir.Value:
        return self.builder.shuffle_vector(a, b, ir.VectorType(_INDEX, LANES)(list(lanes)))

    def broadcast(self, row: ir.Value, column: int) -> ir.Value:
        value = self.builder.load(self.at(row, _INDEX(column)))
        single = self.builder.insert_element(_VECTOR(None), value, _INDEX(0))
        return self.shuffle(single, single, [0] * LANES)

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
            with emit.columns(width) as column:
                emit.prefetch(emit.rows(upcoming)[group.start : group.stop], column)
                word_values = [emit.load(row, column) for row in word_rows]
                for c in group:
                    context = emit.load(context_rows[c], column)
                    for total, word in zip(totals[BLOCK * c :], word_values, strict=False):
                        builder.store(emit.multiply_add(word, context, builder.load(total)), total)
        for i, packed in enumerate(emit.sums([builder.load(total) for total in totals])):
            emit.store(packed, emit.row(scores), _INDEX(i * LANES))

    return types.void(words, contexts, upcoming, width, scores), generate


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
    """changes[w] += s · contexts[c] and sinks[c] = contexts[c] + s · words[w]; s is steps[4c+w]."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> None:
        words, changes, contexts, sinks, upcoming, width, steps = arguments
        emit = _Emitter(builder)
        word_rows = emit.consecutive_rows(words, width)
        change_rows = emit.consecutive_rows(changes, width)
        step = [emit.broadcast(emit.row(steps), i) for i in range(BLOCK * BLOCK)]
        with emit.columns(width) as column:
            emit.prefetch(emit.rows(upcoming), column)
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
