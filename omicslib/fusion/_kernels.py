"""One round of the factorisation in float32, in two passes over the genes.

The products are thin (genes x k x k), and BLAS spends much of its time packing them; these kernels work on blocks
that stay in the cache. Rows are padded to a multiple of LANES, and genes to a multiple of BLOCK. numba has no vector
values, so four intrinsics give it one that stays in registers. They take C-contiguous matrices, and check no bounds.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target

# Four vectors of sums, and their operands, must fit in the registers of the processor that numba compiles for.
# Zen 4 runs a wide instruction as two halves, and gains from narrow tiles, which skip half of a symmetric product.
_, _PROCESSOR, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
LANES = 64 if "+avx512f" in _FEATURES and _PROCESSOR != "znver4" else 16

_LLVM_VECTOR = ir.VectorType(ir.FloatType(), LANES)
intrinsic: Any = extending.intrinsic  # its stub expects callers to pass `typing`, which numba supplies
_FAST = ("contract",)  # lets a multiplication and an addition become one instruction


class _Vector(types.Type):
    pass


_VECTOR = _Vector("float32 vector")
extending.register_model(_Vector)(lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _LLVM_VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    entry = cgutils.get_item_pointer(context, builder, signature.args[0], matrix, arguments[1:3])
    return builder.bitcast(entry, _LLVM_VECTOR.as_pointer())


@intrinsic
def zeros(typing: Any) -> Any:
    """`zeros()`"""
    return _VECTOR(), lambda *_: ir.Constant(_LLVM_VECTOR, None)


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`load(matrix, row, column)` is `matrix[row, column : column + LANES]`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _VECTOR(matrix, types.intp, types.intp), build


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """`store(matrix, row, column, vector)` sets `matrix[row, column : column + LANES]`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, _VECTOR), build


@intrinsic
def add_scaled(typing: Any, total: Any, factor: Any, vector: Any) -> Any:
    """`add_scaled(total, factor, vector)` is `total + factor * vector`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_LLVM_VECTOR, None), arguments[1], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))
        return builder.fadd(arguments[0], builder.fmul(spread, arguments[2], flags=_FAST), flags=_FAST)

    return _VECTOR(_VECTOR, types.float32, _VECTOR), build


BLOCK = 64  # genes
SMALL = 1e-18  # the least entry of the float32 copy of G. Its square is still a normal number: denormals are slow
_SMALLEST = 1e-290  # the same for G itself, in float64


@numba.njit(cache=True, nogil=True)
def compress(
    g: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    reach: np.ndarray,
    ag: np.ndarray,
    part: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set `ag[i]` to AG for layer i. Add GᵀAG to `out[i]`, and GᵀG to `out[-1]`.

    Both are symmetric, so only their lower triangles are complete.
    `starts[i]` points into `neighbours` as in a CSR matrix, and no gene from `reach[i]` on has an edge in layer i.
    `part` is room for one block's share of `out[i]`.
    """
    one, lower = np.intp(1), np.bool_(True)  # literals would be compiled apart
    for layer in range(len(out)):
        is_gram = layer == len(reach)
        for first in range(0, len(g) if is_gram else reach[layer], BLOCK):
            own = g[first : first + BLOCK]
            other = own if is_gram else ag[layer, first : first + BLOCK]
            if not is_gram:
                _sum_neighbours(starts[layer, first:], neighbours, g, other)
            _product(own, one, g.shape[1], other, len(own), part, lower)
            total, addend = out[layer].reshape(-1), part.reshape(-1)
            for i in range(len(total)):
                total[i] += addend[i]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def update(
    exact: np.ndarray,
    g: np.ndarray,
    ag: np.ndarray,
    reach: np.ndarray,
    k: int,
    s: np.ndarray,
    q: np.ndarray,
    room: np.ndarray,
) -> None:
    """Apply equation 7 to G in float64 (`exact`) and float32 (`g`). `q` holds Σ(SGᵀGS)⁻ and Σ(SGᵀGS)⁺.

    `room` is space for three blocks.
    """
    width, one, lower = g.shape[1], np.intp(1), np.bool_(False)
    up, down, ags = room[0].reshape(-1), room[1].reshape(-1), room[2].reshape(-1)
    for first in range(0, len(g), BLOCK):
        own = g[first : first + BLOCK]
        _product(own, width, one, q[0], k, room[0], lower)
        _product(own, width, one, q[1], k, room[1], lower)
        for layer in range(len(reach)):
            if first < reach[layer]:
                _product(ag[layer, first : first + BLOCK], width, one, s[layer], k, room[2], lower)
                for i in range(len(ags)):
                    positive = max(ags[i], np.float32(0))
                    up[i] += positive
                    down[i] += positive - ags[i]
        values, copy = exact[first : first + BLOCK].reshape(-1), own.reshape(-1)
        for i in range(len(values)):
            value = values[i] * np.sqrt(up[i] / max(down[i], np.float32(1e-30)))
            values[i] = max(value, _SMALLEST) if value > 0 else 0.0
            copy[i] = max(value, SMALL)


@numba.njit(cache=True, nogil=True)
def _sum_neighbours(starts: np.ndarray, neighbours: np.ndarray, g: np.ndarray, out: np.ndarray) -> None:
    """Each gene's sum of its neighbours' rows. Four sums at a time keep the adder busy, where rows are that wide."""
    fours = g.shape[1] - g.shape[1] % (4 * LANES)
    for gene in range(len(out)):
        for column in range(0, fours, 4 * LANES):
            a = b = c = d = zeros()
            for edge in range(starts[gene], starts[gene + 1]):
                other = neighbours[np.uintp(edge)]
                a = add_scaled(a, 1, load(g, other, column))
                b = add_scaled(b, 1, load(g, other, column + LANES))
                c = add_scaled(c, 1, load(g, other, column + 2 * LANES))
                d = add_scaled(d, 1, load(g, other, column + 3 * LANES))
            store(out, gene, column, a)
            store(out, gene, column + LANES, b)
            store(out, gene, column + 2 * LANES, c)
            store(out, gene, column + 3 * LANES, d)
        for column in range(fours, g.shape[1], LANES):
            total = zeros()
            for edge in range(starts[gene], starts[gene + 1]):
                total = add_scaled(total, 1, load(g, neighbours[np.uintp(edge)], column))
            store(out, gene, column, total)


@numba.njit(cache=True, nogil=True)
def _product(
    left: np.ndarray,
    down: int | np.intp,
    across: int | np.intp,
    right: np.ndarray,
    depth: int,
    out: np.ndarray,
    lower: np.bool_,
) -> None:
    """`out[i] = Σ left.flat[i * down + j * across] * right[j]` over j below `depth`, four rows at a time.

    With `lower`, the tiles that lie wholly above the diagonal are left as they are.
    """
    flat = left.reshape(-1)
    for column in range(0, out.shape[1], LANES):
        for i in range(column if lower else 0, len(out), 4):
            a = b = c = d = zeros()
            for j in range(depth):
                row, at = load(right, j, column), i * down + j * across
                a = add_scaled(a, flat[np.uintp(at)], row)
                b = add_scaled(b, flat[np.uintp(at + down)], row)
                c = add_scaled(c, flat[np.uintp(at + 2 * down)], row)
                d = add_scaled(d, flat[np.uintp(at + 3 * down)], row)
            store(out, i, column, a)
            store(out, i + 1, column, b)
            store(out, i + 2, column, c)
            store(out, i + 3, column, d)
