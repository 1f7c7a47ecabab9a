"""Rows of bits, in words with the first bit lowest."""

import numpy as np

from evogauge.core.arrays import Array

WORD = 64


def packed(values: Array) -> Array:
    """From rows of zeros and ones."""
    padded = np.zeros((len(values), -(-values.shape[1] // WORD) * WORD), np.uint8)
    padded[:, : values.shape[1]] = values
    return np.packbits(padded, axis=1, bitorder="little").view(np.int64)


def unpacked(bits: Array, length: int) -> Array:
    return np.unpackbits(bits.view(np.uint8), axis=1, count=length, bitorder="little")
