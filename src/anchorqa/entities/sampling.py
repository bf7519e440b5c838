"""Weighted draws in constant time, for numba kernels."""

import numpy as np
from numba import njit

# Slot i yields i with the probability in its upper bits, and otherwise the alias in its lower 32.
# With both in one word, a draw compiles without a branch, and so the cache misses of many overlap.
_CERTAIN = 1 << 30


def alias_table(weights: np.ndarray) -> np.ndarray:
    """Walker's alias table for draws in proportion to `weights`."""
    table = np.empty(len(weights), np.int64)
    _fill(table, weights, len(weights) / weights.sum(dtype=np.float64))
    return table


@njit(cache=True)
def _fill(table: np.ndarray, weights: np.ndarray, scale: float) -> None:
    """One sweep over the light items and one over the heavy, which needs no work lists."""
    size = len(weights)
    for item in range(size):
        table[item] = _slot(1.0, item)
    light = _next(weights, scale, 0, False)
    heavy = _next(weights, scale, 0, True)
    left = weights[heavy] * scale if heavy < size else 0.0
    while heavy < size:
        if left < 1:
            # The heavy item has given so much that the next one must fill its slot.
            donor = _next(weights, scale, heavy + 1, True)
            if donor == size:
                break
            table[heavy] = _slot(left, donor)
            heavy = donor
            left = weights[donor] * scale - (1 - left)
        elif light < size:
            table[light] = _slot(weights[light] * scale, heavy)
            left -= 1 - weights[light] * scale
            light = _next(weights, scale, light + 1, False)
        else:
            break


@njit(cache=True)
def _slot(probability: float, alias: int) -> int:
    return int(probability * _CERTAIN) << 32 | alias


@njit(cache=True)
def _next(weights: np.ndarray, scale: float, item: int, heavy: bool) -> int:
    while item < len(weights) and (weights[item] * scale >= 1) != heavy:
        item += 1
    return item


@njit(cache=True, nogil=True)
def draw(table: np.ndarray, seed: np.uint64, first: int, out: np.ndarray) -> None:
    """Fill `out` with the draws from number `first` on of the stream `seed`."""
    for index in range(len(out)):
        point = _uniform(seed, np.uint64(first + index)) * len(table)
        item = np.int64(point)
        slot = table[np.uint64(item)]
        out[index] = item if int((point - item) * _CERTAIN) < slot >> 32 else slot & 0xFFFFFFFF


@njit(cache=True)
def _uniform(seed: np.uint64, number: np.uint64) -> float:
    """SplitMix64, which reaches any place in its stream at once, scaled to [0, 1)."""
    bits = seed + number * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53
