"""Compiled loops that rotate rows of numbers and round them to 8 bits, in one pass over memory.

A language model's activations have a few huge channels, beside which the rest would round to nothing. So
inputs and weights are first rotated by the same Hadamard matrix. That leaves their product as it is, and
spreads each outlier over many channels (Ashkboos et al. 2024, QuaRot).

A CPU multiplies an unsigned byte by a signed one, so one of the two matrices is rounded to each sort.
"""

from typing import Any

import numpy as np
from numba import float32, int32, njit, prange

ROTATION_BLOCK = 64  # channels that are mixed with each other
ZERO_POINT = 128  # what stands for 0 among unsigned integers
# AVX2 adds up the products of this many neighbouring channels in 16 bits. By the Cauchy-Schwarz inequality
# their sum fits if the two norms stay within these limits, to each of which rounding adds at most 2.
LANE_CHANNELS = 16
_SIGNED_NORM = 154
_UNSIGNED_NORM = 208
_LARGEST = 127

_FAST = {"nsz", "arcp", "contract", "reassoc"}
_compiled = njit(fastmath=_FAST, error_model="numpy", cache=True)
_over_rows = njit(fastmath=_FAST, error_model="numpy", cache=True, parallel=True)


@_compiled
def _mix_quarters(source: np.ndarray, target: np.ndarray, parts: int) -> None:
    """Multiply the four quarters of each of `parts` equal parts by the Hadamard matrix of order 4."""
    size = len(source) // parts // 4
    quarters, mixed = source.reshape(parts, 4, size), target.reshape(parts, 4, size)
    half = float32(0.5)
    for part in range(parts):
        for i in range(size):
            a, b = quarters[part, 0, i] + quarters[part, 1, i], quarters[part, 0, i] - quarters[part, 1, i]
            c, d = quarters[part, 2, i] + quarters[part, 3, i], quarters[part, 2, i] - quarters[part, 3, i]
            mixed[part, 0, i] = (a + c) * half
            mixed[part, 1, i] = (b + d) * half
            mixed[part, 2, i] = (a - c) * half
            mixed[part, 3, i] = (b - d) * half


@_compiled
def _rotated(row: np.ndarray) -> np.ndarray:
    """The channels of a block lie at equal distances, so that each loop runs over neighbours in memory."""
    rotated, halfway = np.empty_like(row), np.empty_like(row)
    _mix_quarters(row, rotated, 1)
    _mix_quarters(rotated, halfway, 4)
    _mix_quarters(halfway, rotated, 16)
    return rotated


@_compiled
def _largest(values: np.ndarray) -> np.float32:
    """In magnitude. Floats without a sign compare as their bits do, and a loop over those is vectorised."""
    bits = values.view(np.int32)
    largest = int32(0)
    for i in range(len(bits)):
        largest = max(largest, int32(bits[i] & 0x7FFFFFFF))
    return np.int32(largest).view(np.float32)


@_compiled
def _scale_of(row: np.ndarray, signed: bool) -> np.float32:
    """The smallest at which no product with this row overflows."""
    squares = np.empty(len(row) // LANE_CHANNELS, np.float32)
    for lane in range(len(squares)):
        total = float32(0)
        for i in range(LANE_CHANNELS):
            total += row[lane * LANE_CHANNELS + i] * row[lane * LANE_CHANNELS + i]
        squares[lane] = total
    norm = np.sqrt(_largest(squares)) / (_SIGNED_NORM if signed else _UNSIGNED_NORM)
    largest = _largest(row)
    if signed:  # AVX2 saturates the sum of two neighbours' products, so their own sum too must fit in 8 bits
        pairs = np.empty(len(row) // 2, np.float32)
        for i in range(len(pairs)):
            pairs[i] = row[2 * i] + row[2 * i + 1]
        largest = max(largest, _largest(pairs))
    return float32(max(norm, largest / _LARGEST, 1e-30))


@_compiled
def _quantise_row(row: np.ndarray, signed: bool, integers: np.ndarray) -> np.float32:
    rotated = _rotated(row)
    scale = _scale_of(rotated, signed)
    zero_point = int32(0 if signed else ZERO_POINT)
    for i in range(len(rotated)):
        integers[i] = int32(np.rint(rotated[i] / scale)) + zero_point
    return scale


@_compiled
def _silu(x: Any) -> np.float32:
    """The exponential is a Taylor series of x / 64, squared six times. The library's is not vectorised."""
    small = min(max(-x, float32(-30)), float32(30)) / float32(64)
    power = float32(1)
    for order in (5, 4, 3, 2, 1):
        power = float32(1) + power * small / float32(order)
    for _ in range(6):
        power *= power
    return x / (float32(1) + power)


@_over_rows
def quantise(rows: np.ndarray, signed: bool) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of the integers, and each row's scale."""
    integers, scales = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    for row in prange(len(rows)):
        scales[row] = _quantise_row(rows[row], signed, integers[row])
    return integers, scales


@_over_rows
def quantise_gated(
    gates: np.ndarray, ups: np.ndarray, input_scales: np.ndarray, signed: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The same for silu(gates) × ups, whose rows are yet to be multiplied by `input_scales`."""
    integers, scales = np.empty(gates.shape, np.uint8), np.empty(len(gates), np.float32)
    for row in prange(len(gates)):
        gate, up, scale = gates[row], ups[row], input_scales[row]
        gated = np.empty_like(gate)
        for i in range(len(gate)):
            gated[i] = _silu(gate[i] * scale) * up[i] * scale
        scales[row] = _quantise_row(gated, signed, integers[row])
    return integers, scales
