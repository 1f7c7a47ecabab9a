"""Random draws inside kernels.

A stream is a counter under SplitMix64, so that every branch has one of its own, whatever the order of work.
An alias table (Walker 1977) draws from any distribution in one step. Its entries hold a threshold of 32 bits
above an alias of 16.
"""

from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import inlined, kernel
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
def pick(table: Any, start: int, size: int, bits: int) -> int:
    """`table` is a pointer, and `bits` are random."""
    column = (bits >> 32 & _LOW) * size >> 32
    entry = table[start + column]
    # A branch here would often be mispredicted.
    is_alias = (entry >> 16) - (bits & _LOW) - 1 >> 63
    return int(column ^ (column ^ entry & 0xFFFF) & is_alias)


@kernel
def alias_tables(chances: Array) -> Array:
    """One for each row of weights, end to end, by Vose's method."""
    size = chances.shape[1]
    table, weights, queue = np.empty(chances.size, np.int64), np.empty(size), np.empty(size, np.int64)
    for row in range(len(chances)):
        start, total = row * size, 0.0
        for column in range(size):
            total += chances[row, column]
        # The light columns queue from the left, and the heavy ones from the right.
        light, heavy, scale = 0, size, size / total
        for column in range(size):
            weights[column] = chances[row, column] * scale if total else 1.0
            table[start + column] = _LOW << 16 | column
            queue[light] = queue[heavy - 1] = column
            light += int(weights[column] < 1)
            heavy -= int(weights[column] >= 1)
        while light and heavy < size:
            tall = int(queue[heavy])
            weight, heavy = float(weights[tall]), heavy + 1
            while light and weight >= 1:
                light -= 1
                short = np.uint64(queue[light])
                table[np.uint64(start) + short] = int(max(weights[short], 0.0) * _LOW) << 16 | tall
                weight -= 1 - weights[short]
            weights[tall], queue[light] = weight, tall
            light += weight < 1
    return table
