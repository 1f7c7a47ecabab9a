"""Random draws inside kernels.

A stream is a counter under SplitMix64, so that every branch has one of its own, whatever the order of work.
An alias table (Walker 1977) draws from any distribution in one step. Its entries hold a threshold of 32 bits
above an alias of 16.
"""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import inlined, kernel, subkernel
from evogauge.core.simd import scramble

STRIDE = -0x61C8864680B583EB
TWO_STRIDES = 2 * STRIDE % (1 << 64)
_LOW = 0xFFFFFFFF


@inlined
def stream_of(key: int, number: int) -> int:
    return int(scramble(key ^ scramble(number)))


@inlined
def uniform(stream: int) -> float:
    """Above 0 and below 1."""
    return float((scramble(stream) >> 12 & (1 << 52) - 1) + 0.5) / (1 << 52)


@inlined
def pick(table: Array, start: int, size: int, stream: int) -> int:
    bits = scramble(stream)
    column = (bits >> 32 & _LOW) * size >> 32
    entry = table[np.uint64(start + column)]
    return np.uint64(column if bits & _LOW < entry >> 16 else entry & 0xFFFF)  # type: ignore[return-value]


@subkernel
def fill_alias(weights: Array, table: Array, start: int, queue: Array) -> None:
    """Vose's method. It uses up `weights`. The light columns queue from the left, and the heavy from the
    right.
    """
    size, total = len(weights), 0.0
    for weight in weights:
        total += weight
    light, heavy = 0, size
    for column in range(size):
        weights[column] = weights[column] * (size / total) if total else 1.0
        table[start + column] = _LOW << 16 | column
        queue[light] = queue[heavy - 1] = column
        light += weights[column] < 1
        heavy -= weights[column] >= 1
    while light and heavy < size:
        short, tall = queue[light - 1], queue[heavy]
        table[start + short] = int(max(weights[short], 0.0) * _LOW) << 16 | tall
        weights[tall] -= 1 - weights[short]
        turns_light = weights[tall] < 1
        queue[light - 1] = tall
        light -= not turns_light
        heavy += turns_light


@kernel
def alias_tables(weights: Array) -> Array:
    """One for each row, end to end."""
    size = weights.shape[1]
    table, queue = np.empty(weights.size, np.int64), np.empty(size, np.int64)
    for row in range(len(weights)):
        fill_alias(weights[row].copy(), table, row * size, queue)
    return table
