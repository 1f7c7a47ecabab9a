"""Grouping of equal hashes in linear time."""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.core.simd import scramble


def first_equal(hashes: Array) -> Array:
    """For each 64-bit hash, the index of its first occurrence."""
    first = np.empty(len(hashes), np.int64)
    _find_first(hashes, np.zeros(2 << len(hashes).bit_length(), np.int64), first)
    return first


@kernel
def _find_first(hashes: Array, table: Array, first: Array) -> None:
    mask = len(table) - 1
    for index in range(len(hashes)):
        slot = scramble(hashes[index]) & mask
        while table[slot] and hashes[table[slot] - 1] != hashes[index]:
            slot = (slot + 1) & mask
        if not table[slot]:
            table[slot] = index + 1
        first[index] = table[slot] - 1
