"""The columns of a design matrix, and the three products that the solvers need of them.

Coefficients are tasks x columns, and what belongs to species is tasks x species. `bounds` cut the columns
into consecutive blocks.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD, packed
from evogauge.core.jit import kernel, subkernel
from evogauge.core.simd import count_word_bits


class Columns(Protocol):
    def take(self, indices: Array) -> "Columns": ...

    def correlate(self, residuals: Array, starts: Array, stops: Array) -> Array:
        """X'r for the columns from each start to its stop, one range after the other."""

    def parts(self, coefficients: Array, starts: Array, stops: Array) -> Array:
        """Each range's part of Xb, as ranges x tasks x species."""

    def gram(self, coefficients: Array, bounds: Array, scales: Array) -> Array:
        """For each task, XX' over the columns with a coefficient, each block times its scale."""


def spans(starts: Array, stops: Array) -> Array:
    """Every index from each start to its stop."""
    lengths = stops - starts
    indices: Array = np.arange(lengths.sum()) + np.repeat(stops - np.cumsum(lengths), lengths)
    return indices


def bounds_of(lengths: Array) -> Array:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


@dataclass(frozen=True)
class DenseColumns:
    """`values` is columns x species."""

    values: Array

    def take(self, indices: Array) -> "DenseColumns":
        return DenseColumns(self.values[indices])

    def correlate(self, residuals: Array, starts: Array, stops: Array) -> Array:
        return np.take(residuals @ self.values.T, spans(starts, stops), axis=1)

    def parts(self, coefficients: Array, starts: Array, stops: Array) -> Array:
        used = np.flatnonzero(coefficients.any(axis=0))
        parts = np.zeros((len(starts), len(coefficients), self.values.shape[1]))
        terms = coefficients.T[used, :, None] * self.values[spans(starts, stops)[used], None]
        np.add.at(parts, np.searchsorted(np.cumsum(stops - starts), used, "right"), terms)
        return parts

    def gram(self, coefficients: Array, bounds: Array, scales: Array) -> Array:
        roots = np.repeat(np.sqrt(scales), np.diff(bounds))
        factors = [self.values[used] * roots[used, None] for used in coefficients != 0]
        return np.stack([factor.T @ factor for factor in factors])


@dataclass(frozen=True)
class BitColumns:
    """`bits` is columns x words, with one bit for each of `species`."""

    bits: Array
    species: int

    @classmethod
    def of(cls, values: Array) -> "BitColumns":
        """From columns x species of zeros and ones."""
        return cls(packed(values), values.shape[1])

    def times(self, coefficients: Array) -> Array:
        return np.asarray(self.parts(coefficients, np.array([0]), np.array([len(self.bits)]))[0])

    def take(self, indices: Array) -> "BitColumns":
        return BitColumns(self.bits.take(indices, axis=0), self.species)

    def correlate(self, residuals: Array, starts: Array, stops: Array) -> Array:
        return _correlate(self.bits, residuals, starts, stops)

    def parts(self, coefficients: Array, starts: Array, stops: Array) -> Array:
        return _parts(self.bits, coefficients, starts, stops)[:, :, : self.species]

    def gram(self, coefficients: Array, bounds: Array, scales: Array) -> Array:
        return _gram(self.bits, coefficients, bounds, scales, self.species)


@kernel
def _correlate(bits: Array, residuals: Array, starts: Array, stops: Array) -> Array:
    """A table holds the sum of the residuals for each value of each byte, so a word costs eight lookups."""
    tasks, species = residuals.shape
    words = bits.shape[1]
    total = 0
    for block in range(len(starts)):
        total += stops[block] - starts[block]
    sums = np.empty((tasks, total))
    tables = np.zeros((words, 8 * 256))
    for task in range(tasks):
        for row in range(species):
            table, known = tables[row // WORD, row % WORD // 8 * 256 :], 1 << row % 8
            for value in range(known):
                table[known + value] = table[value] + residuals[task, row]
        filled = 0
        for block in range(len(starts)):
            chosen = bits[starts[block] : stops[block]]
            out = sums[task, filled : filled + len(chosen)]
            filled += len(chosen)
            for word in range(words):
                table = tables[word]
                for column in range(len(chosen)):
                    value = chosen[column, word]
                    found = out[column] if word else 0.0
                    for byte in range(0, 8, 2):
                        found += (
                            table[256 * byte + (value >> 8 * byte & 255)]
                            + table[256 * byte + 256 + (value >> 8 * byte + 8 & 255)]
                        )
                    out[column] = found
    return sums


@kernel
def _parts(bits: Array, coefficients: Array, starts: Array, stops: Array) -> Array:
    words = bits.shape[1]
    parts = np.zeros((len(starts), len(coefficients), words * WORD))
    last = 0
    for block in range(len(starts)):
        chosen = bits[starts[block] : stops[block]]
        first, last = last, last + len(chosen)
        for task in range(len(coefficients)):
            values, part = coefficients[task, first:last], parts[block, task]
            for column in range(len(values)):
                value = values[column]
                if value != 0:
                    for word in range(words):
                        ones = chosen[column, word]
                        for bit in range(WORD):
                            part[np.uint64(word * WORD + bit)] += value if ones >> bit & 1 else 0.0
    return parts


@kernel
def _gram(bits: Array, coefficients: Array, bounds: Array, scales: Array, species: int) -> Array:
    """Turns 64 columns at a time into one word per species, and counts the bits that two species share."""
    gram = np.zeros((len(coefficients), species, species))
    rows = np.zeros(bits.shape[1] * WORD, np.int64)
    for task in range(len(coefficients)):
        for block in range(len(scales)):
            held = 0
            for column in range(bounds[block], bounds[block + 1] if scales[block] else 0):
                if coefficients[task, column] != 0:
                    for word in range(bits.shape[1]):
                        ones = bits[column, word]
                        for bit in range(WORD):
                            rows[np.uint64(word * WORD + bit)] |= (ones >> bit & 1) << held
                    held += 1
                if held == WORD or (held and column == bounds[block + 1] - 1):
                    _add_shared(gram[task], rows, scales[block])
                    held = 0
    return gram


@subkernel
def _add_shared(gram: Array, rows: Array, scale: float) -> None:
    for first in range(len(gram)):
        ones, line = rows[first], gram[first]
        for second in range(len(line) if ones else 0):
            line[second] += scale * count_word_bits(ones & rows[second])
    for row in range(len(rows)):
        rows[row] = 0
