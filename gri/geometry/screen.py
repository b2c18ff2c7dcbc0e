"""Ruling out keys by products of bytes, which AVX-512 VNNI does four times as fast as floats.

Rounding a query q and a key z to bytes moves their product by at most
‖q‖ ‖z − z̃‖ + ‖q − q̃‖ ‖z̃‖, by Cauchy and Schwarz. A key that falls short of a query's list even
with that added cannot join it. So a search that scores only the others stays exact.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
CAN_SCREEN = "+avx512vnni" in _FEATURES

QUERIES, KEYS = 64, 6  # a block, whose products fill 24 of the 32 registers
GROUP = 4  # bytes that one instruction multiplies and sums in each lane
LARGEST = 127  # a row's largest value, in its own steps
KEY_OFFSET = 128  # the instruction wants one side unsigned
STEP, ERROR, LENGTH, SHIFT = range(4)  # a row's terms; `SHIFT` is taken off its scores

_LANES = 16
_INT = ir.IntType(32)
_INTS, _FLOATS = ir.VectorType(_INT, _LANES), ir.VectorType(ir.FloatType(), _LANES)


def rounded(rows: np.ndarray, multiple: int, offset: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Bytes (n, d) and terms (n, 4), padded to a `multiple` of rows that pass no screen."""
    height, width = len(rows) + -len(rows) % multiple, rows.shape[1] + -rows.shape[1] % GROUP
    codes, terms = np.zeros((height, width), np.int8), np.zeros((height, 4), np.float32)
    _round(rows, offset, codes, terms)
    terms[len(rows) :, SHIFT] = np.inf
    return codes, terms


def in_lanes(codes: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Queries as `screen` reads them: (blocks, 1 + d / 4, 64) and (blocks, 4, 64).

    A block's first row is where its sums start, so as to cancel the keys' offset.
    """
    starts = -KEY_OFFSET * codes.sum(axis=1, keepdims=True, dtype=np.int32)
    groups = np.hstack([starts, codes.view(np.int32)])
    return _transposed_blocks(groups), _transposed_blocks(terms)


def _transposed_blocks(rows: np.ndarray) -> np.ndarray:
    """They start on a cache line, so that no load spans two."""
    blocks, memory = rows.reshape(-1, QUERIES, rows.shape[1]).mT, np.empty(rows.size + _LANES, "i4")
    start = -memory.ctypes.data // memory.itemsize % _LANES
    aligned = memory[start : start + rows.size].view(rows.dtype).reshape(blocks.shape)
    aligned[:] = blocks
    return aligned


@njit(nogil=True, cache=True, _nrt=False, fastmath={"reassoc", "contract"}, error_model="numpy")
def _round(rows: np.ndarray, offset: int, codes: np.ndarray, terms: np.ndarray) -> None:
    for row in range(len(rows)):
        values, bits, peak = rows[row], rows[row].view(np.int32), np.int32(1 << 23)
        for at in range(len(values)):  # floats order as their bits do, whose maximum vectorises
            peak = max(peak, np.int32(bits[at] & 0x7FFFFFFF))
        step = np.int32(peak).view(np.float32) / np.float32(LARGEST)
        per_step, error, length = np.float32(1) / step, np.float32(0), np.float32(0)
        for at in range(len(values)):
            steps = np.rint(values[at] * per_step)
            codes[row, at] = np.int32(steps) + offset
            error += (values[at] - steps * step) ** 2
            length += values[at] ** 2
        terms[row, STEP], terms[row, ERROR] = step, np.sqrt(error)
        terms[row, LENGTH] = np.sqrt(length) + np.sqrt(error)  # no less than either ‖z‖ or ‖z̃‖


@intrinsic
def screen(_: Any, queries: Any, query_terms: Any, keys: Any, key_terms: Any) -> Any:
    """For each of the first 6 keys, a bit for each of a block's queries whose list it may join."""
    signature = types.UniTuple(types.uint64, KEYS)(queries, query_terms, keys, key_terms)

    def generate(context: Any, builder: ir.IRBuilder, _: Any, arguments: Any) -> ir.Value:
        queries, query_terms, keys, key_terms = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        emit = _Emitter(builder)
        sums = emit.products(queries, keys)
        masks = [emit.mask(sums[key], query_terms, key_terms, key) for key in range(KEYS)]
        return context.make_tuple(builder, signature.return_type, masks)

    return signature, generate


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    def generate(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> ir.Value:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.uint64), generate


class _Emitter:
    """Vector operations on two-dimensional arrays of 32-bit values, over LLVM's builder."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    def products(self, queries: Any, keys: Any) -> list[list[ir.Value]]:
        """For each key, its whole-number products with the queries."""
        builder, kind = self.builder, ir.FunctionType(_INTS, [_INTS] * 3)
        add = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.vpdpbusd.512")
        starts = self.row(queries, cgutils.intp_t(0), _INTS)
        sums = [[cgutils.alloca_once_value(builder, each) for each in starts] for _ in range(KEYS)]
        with cgutils.for_range(builder, builder.extract_value(keys.shape, 1)) as loop:
            lanes = self.row(queries, builder.add(loop.index, cgutils.intp_t(1)), _INTS)
            for key, totals in enumerate(sums):
                group = self.broadcast(keys, key, loop.index, _INTS)
                for total, theirs in zip(totals, lanes, strict=True):
                    builder.store(builder.call(add, [builder.load(total), group, theirs]), total)
        return [[builder.load(total) for total in totals] for totals in sums]

    def mask(self, sums: list[ir.Value], query_terms: Any, key_terms: Any, key: int) -> ir.Value:
        builder, mask = self.builder, ir.IntType(QUERIES)(0)
        names = [cgutils.intp_t(name) for name in (STEP, ERROR, LENGTH, SHIFT)]
        step, error, length, shift = (self.broadcast(key_terms, key, n, _FLOATS) for n in names)
        lanes = zip(sums, *(self.row(query_terms, n, _FLOATS) for n in names), strict=True)
        for part, (total, steps, errors, lengths, shifts) in enumerate(lanes):
            most, product = builder.fneg(shift), builder.fmul(builder.sitofp(total, _FLOATS), steps)
            for a, b in (lengths, error), (errors, length), (product, step):
                most = builder.fadd(
                    builder.fmul(a, b, flags=["contract"]), most, flags=["contract"]
                )
            bits = builder.bitcast(builder.fcmp_ordered(">", most, shifts), ir.IntType(_LANES))
            placed = builder.shl(builder.zext(bits, mask.type), mask.type(part * _LANES))
            mask = builder.or_(mask, placed)
        return mask

    def row(self, array: Any, row: ir.Value, kind: ir.VectorType) -> list[ir.Value]:
        """A row of 64 values."""
        builder = self.builder
        first = builder.gep(array.data, [builder.mul(row, row.type(QUERIES))])
        first = builder.bitcast(first, kind.as_pointer())
        parts = range(QUERIES // _LANES)
        return [builder.load(builder.gep(first, [_INT(part)]), align=4) for part in parts]

    def broadcast(self, array: Any, row: int, column: ir.Value, kind: ir.VectorType) -> ir.Value:
        builder = self.builder
        start = builder.mul(builder.extract_value(array.shape, 1), column.type(row))
        value = builder.load(builder.gep(array.data, [builder.add(start, column)]))
        single = builder.insert_element(kind(None), value, _INT(0))
        return builder.shuffle_vector(single, single, _INTS(None))
