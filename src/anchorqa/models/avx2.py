"""The exact product of two matrices of 8-bit integers, for a CPU that has AVX2 and no VNNI.

Such a CPU multiplies bytes into 16-bit lanes, and needs a second multiplication to widen those to 32 bits.
Libraries widen after every step. Here a lane first adds up `LANE_CHANNELS` products, which saves nearly half
of the multiplications. `quantising.py` scales both matrices so that no such sum overflows.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, prange, types
from numba.core import cgutils
from numba.extending import intrinsic

from anchorqa.models.quantising import LANE_CHANNELS, ZERO_POINT

# The tile of the product whose lanes fill 12 of the 16 vector registers. Each of its cells has two lanes.
TILE_ROWS = 6
TILE_COLUMNS = 16
_VECTORS = range(2 * TILE_ROWS)
_STEPS = LANE_CHANNELS // 2  # in each, a lane takes a pair of channels
_GROUP = 2 * LANE_CHANNELS  # the channels of a cell's two lanes
_ROW_BYTES = _GROUP + 4  # of a packed group of inputs: its channels, and the starts of its lanes
_CACHED_BYTES = 1_000_000  # of inputs, which are read again for each tile of weights

binding.initialize_native_asmparser()


def pack_weights(weights: np.ndarray) -> np.ndarray:
    """Unsigned weights as the product reads them: pairs by tile, group, step, column and lane."""
    tiles = len(weights) // TILE_COLUMNS
    pairs = weights.view(np.uint16).reshape(tiles, TILE_COLUMNS, -1, 2, _STEPS)
    by_step = np.stack([pairs[..., 0, :], pairs[..., 1, :]], axis=-1).view(np.uint32)
    return np.ascontiguousarray(by_step.reshape(tiles, TILE_COLUMNS, -1).transpose(0, 2, 1))


@njit(cache=True, parallel=True)
def pack_inputs(inputs: np.ndarray) -> np.ndarray:
    """Signed inputs as the product reads them: pairs by tile, group, row, step and lane.

    A lane starts at minus what the weights' zero point will add to it. On the way, it may wrap around.
    """
    groups = inputs.shape[1] // _GROUP
    packed = np.zeros((-(-len(inputs) // TILE_ROWS), groups, TILE_ROWS, _STEPS + 1, 2), np.int16)
    for row in prange(len(inputs)):
        tile, place = row // TILE_ROWS, row % TILE_ROWS
        channels = inputs[row].view(np.int8).reshape(groups, 2, LANE_CHANNELS)
        pairs = inputs[row].view(np.int16).reshape(groups, 2, _STEPS)
        for group in range(groups):
            target = packed[tile, group, place]
            for lane in range(2):
                total = 0
                for i in range(LANE_CHANNELS):
                    total += channels[group, lane, i]
                for step in range(_STEPS):
                    target[step, lane] = pairs[group, lane, step]
                target[_STEPS, lane] = -ZERO_POINT * total
    return packed


@njit(cache=True, parallel=True)
def multiply(inputs: np.ndarray, weights: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Of packed matrices, with each column times its scale. Rows of zeros fill up the last tile."""
    product = np.empty((len(inputs) * TILE_ROWS, len(scales)), np.float32)
    band = max(_CACHED_BYTES // inputs.strides[0], 1)  # tiles of inputs
    for first in range(0, len(inputs), band):
        for column_tile in prange(len(weights)):
            column = column_tile * TILE_COLUMNS
            for tile in range(first, min(first + band, len(inputs))):
                _multiply_tile(  # type: ignore[call-arg]
                    inputs[tile].ctypes.data,
                    weights[column_tile].ctypes.data,
                    inputs.shape[1],
                    product[tile * TILE_ROWS, column:].ctypes.data,
                    scales[column:].ctypes.data,
                    product.strides[0],
                )
    return product


@intrinsic
def _multiply_tile(_: Any, inputs: Any, weights: Any, groups: Any, out: Any, scales: Any, stride: Any) -> Any:
    """All are addresses but the number of `groups`, and the `stride` in bytes of the product's rows.

    It is assembly because LLVM would regroup the additions, and run out of registers.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        zeros = ir.VectorType(ir.IntType(32), TILE_ROWS * TILE_COLUMNS)(None)
        values = [*arguments, cgutils.alloca_once_value(builder, zeros)]
        kind = ir.FunctionType(ir.LiteralStructType([ir.IntType(64)] * 4), [value.type for value in values])
        # The first four registers are changed, so they are outputs too.
        registers = ["=&r"] * 4 + ["0", "1", "2", "3", "r", "r", "r"]
        overwritten = ["~{memory}", "~{flags}", *(f"~{{ymm{number}}}" for number in range(16))]
        program = "\n".join(["1:", *_sum_group(), *_widen_and_advance(), "jnz 1b", *_store_tile()])
        builder.asm(kind, program, ",".join(registers + overwritten), values, side_effect=True)

    return types.void(*[types.int64] * 6), generate


# The assembly's operands. In AT&T's syntax, an instruction's last operand gets its result.
_INPUTS, _WEIGHTS, _GROUPS, _OUT, _SCALES, _STRIDE, _SUMS = "$0", "$1", "$2", "$3", "$8", "$9", "${10}"


def _sum_group() -> list[str]:
    """ymm0 to ymm11 hold the lanes, ymm12 and ymm13 the weights of a step, and ymm14 a row's inputs."""
    lines = [
        f"vbroadcastss {row * _ROW_BYTES + _GROUP}({_INPUTS}), %ymm{2 * row + 1}" for row in range(TILE_ROWS)
    ]
    for step in range(_STEPS):
        lines += [f"vmovdqu {64 * step + 32 * half}({_WEIGHTS}), %ymm{12 + half}" for half in (0, 1)]
        for row in range(TILE_ROWS):
            left, right = f"%ymm{2 * row}", f"%ymm{2 * row + 1}"
            lines += [
                f"vbroadcastss {row * _ROW_BYTES + 4 * step}({_INPUTS}), %ymm14",
                "vpmaddubsw %ymm14, %ymm12, %ymm15",
                "vpmaddubsw %ymm14, %ymm13, %ymm14",
                f"vpaddw %ymm15, {left if step else right}, {left}",  # at first, `right` has both starts
                f"vpaddw %ymm14, {right}, {right}",
            ]
    return lines


def _widen_and_advance() -> list[str]:
    """Multiplying by ones adds each cell's two lanes in 32 bits."""
    lines = ["vpcmpeqw %ymm15, %ymm15, %ymm15", "vpabsw %ymm15, %ymm15"]
    for vector in _VECTORS:
        lines += [
            f"vpmaddwd %ymm15, %ymm{vector}, %ymm{vector}",
            f"vpaddd {32 * vector}({_SUMS}), %ymm{vector}, %ymm{vector}",
            f"vmovdqu %ymm{vector}, {32 * vector}({_SUMS})",
        ]
    advance = [f"add $${TILE_ROWS * _ROW_BYTES}, {_INPUTS}", f"add $${TILE_COLUMNS * _GROUP}, {_WEIGHTS}"]
    return [*lines, *advance, f"dec {_GROUPS}"]


def _store_tile() -> list[str]:
    lines = []
    for row in range(TILE_ROWS):
        for half in (0, 1):
            vector = f"%ymm{2 * row + half}"
            lines += [
                f"vcvtdq2ps {vector}, {vector}",
                f"vmulps {32 * half}({_SCALES}), {vector}, {vector}",
                f"vmovups {vector}, {32 * half}({_OUT})",
            ]
        lines.append(f"add {_STRIDE}, {_OUT}")
    return lines
