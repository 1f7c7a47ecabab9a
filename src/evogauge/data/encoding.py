"""Residues as small codes for sets of states, and the sequences that repeat others."""

from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.executors import over_ranges
from evogauge.core.grouping import first_equal
from evogauge.core.jit import kernel
from evogauge.core.limits import require_memory
from evogauge.core.simd import scramble
from evogauge.data.alignment import Alignment, spelled

ALL_GAPS = -1


@dataclass(frozen=True, eq=False)
class Encoded:
    """`codes` is taxa x sites, and `masks[code]` has a bit for each state that the code allows.

    Code 0 is the gap. Symbols that mean the same share a code, and two data types never do.
    `representatives[i]` is the first row equal to row i, or ALL_GAPS.
    """

    codes: Array
    masks: Array
    representatives: Array

    def distinct_rows(self) -> Array:
        return np.flatnonzero(self.representatives == np.arange(len(self.representatives)))

    def rows_with_data(self) -> Array:
        return np.flatnonzero(self.representatives != ALL_GAPS)


def encode(alignment: Alignment, threads: int = 1) -> Encoded:
    require_memory(2 * alignment.residues.size, "The alignment")
    tables = bytearray(256 * len(alignment.alphabets))
    masks = [0]
    for index, (alphabet, symbols) in enumerate(zip(alignment.alphabets, alignment.symbols, strict=True)):
        code_of = {0: 0}
        for residue in symbols:
            mask = alphabet.mask_of(spelled(residue, alignment.polymorphisms))
            if mask not in code_of:
                code_of[mask] = len(masks)
                masks.append(mask)
            tables[256 * index + residue] = code_of[mask]
    table = np.frombuffer(tables, np.uint8)
    codes = np.empty(alignment.residues.shape, np.uint8)
    hashes = np.empty(alignment.taxa, np.int64)
    over_ranges(
        lambda rows: _encode(
            alignment.residues, alignment.site_alphabet, table, rows.start, rows.stop, codes, hashes
        ),
        alignment.taxa,
        codes.size,
        threads,
    )
    representatives = first_equal(hashes)
    representatives[hashes == 0] = ALL_GAPS
    return Encoded(codes, np.array(masks, np.uint64).view(np.int64), representatives)


@kernel
def _encode(
    residues: Array, site_alphabet: Array, table: Array, start: int, stop: int, codes: Array, hashes: Array
) -> None:
    """A row's hash is its codes times random keys: two different rows share one with a chance below 2^-56."""
    sites = residues.shape[1]
    for row in range(start, stop):
        source, target = residues[row], codes[row]
        if len(table) == 256:
            for site in range(sites):
                target[site] = table[source[site]]
        else:
            for site in range(sites):
                target[site] = table[np.uint64(256) * site_alphabet[site] + source[site]]
        total = 0
        for site in range(sites):
            total += scramble(site) * np.int64(target[site])
        hashes[row] = total
