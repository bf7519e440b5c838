"""LINE's gradient steps (Tang et al. 2015), compiled by numba."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import carray, njit, types
from numba.core import cgutils
from numba.extending import intrinsic

CACHE_LINE = 64
_FLOATS_A_LINE = CACHE_LINE // 4
# How many samples early a row is requested from memory.
_AHEAD = 2
# σ is tabulated as in the authors' code, and is 0 or 1 beyond the bound.
_BOUND = 6.0
_STEPS = 1000
_SIGMOID = np.concatenate([[0], 1 / (1 + np.exp(-np.linspace(-_BOUND, _BOUND, _STEPS + 1)[1:-1])), [1]])
_SIGMOID = _SIGMOID.astype(np.float32)


def aligned_zeros(rows: int, dimensions: int) -> np.ndarray:
    """A matrix that starts on a cache line, so that no vector load straddles two."""
    memory = np.zeros(rows * dimensions + _FLOATS_A_LINE, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + rows * dimensions].reshape(rows, dimensions)


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    """Ask for the cache line at `address`, to be written soon."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_writing = word(1)
        keep_close = word(3)
        data = word(1)
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        builder.call(function, [pointer, for_writing, keep_close, data])

    return types.void(types.int64), generate


@intrinsic(prefer_literal=True)
def _on_stack(typing_context: Any, size: Any) -> Any:
    """Room for `size` floats that overlaps no array, and may therefore live in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.FloatType(), size.literal_value)
        room.align = CACHE_LINE
        return room

    return types.CPointer(types.float32)(size), generate


@njit(inline="always")
def _request(matrix: np.ndarray, row: int, dimensions: int) -> None:
    start = np.int64(matrix.ctypes.data) + row * dimensions * 4
    for offset in range(0, dimensions * 4, CACHE_LINE):
        _prefetch(start + offset)  # type: ignore[call-arg]


@njit(inline="always")
def _sigmoid(score: float) -> np.float32:
    place = score * np.float32(_STEPS / (2 * _BOUND)) + np.float32(_STEPS / 2 + 0.5)
    return _SIGMOID[min(max(int(place), 0), _STEPS)]


@cache
def kernel(dimensions: int) -> Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float], None]:
    """The update for one vector length, which the compiler then unrolls."""

    @njit(cache=True, nogil=True, fastmath=True)
    def ascend(x: np.ndarray, y: np.ndarray, sources: np.ndarray, targets: np.ndarray, rate: float) -> None:
        """Ascend log σ(x_u·y_v) + Σ log σ(−x_u·y_n), where a row of `targets` is v and then each n."""
        samples, width = targets.shape
        source = carray(_on_stack(dimensions), dimensions)  # type: ignore[call-arg]
        change = carray(_on_stack(dimensions), dimensions)
        steps = np.empty(width, np.float32)
        for sample in range(samples):
            later = min(sample + _AHEAD, samples - 1)
            u = np.uint64(sources[sample])
            _request(x, sources[later], dimensions)
            for c in range(dimensions):
                source[c] = x[u, c]
                change[c] = 0
            # All scores come before any update, so that their latencies overlap.
            for k in range(width):
                v = np.uint64(targets[sample, k])
                score = np.float32(0)
                for c in range(dimensions):
                    score += source[c] * y[v, c]
                steps[k] = (np.float32(k == 0) - _sigmoid(score)) * np.float32(rate)
            for k in range(width):
                _request(y, targets[later, k], dimensions)
                v = np.uint64(targets[sample, k])
                step = steps[k]
                for c in range(dimensions):
                    change[c] += step * y[v, c]
                    y[v, c] += step * source[c]
            for c in range(dimensions):
                x[u, c] += change[c]

    return ascend
