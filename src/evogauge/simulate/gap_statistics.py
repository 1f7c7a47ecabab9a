"""The 27 statistics of an alignment's gaps that SpartaABC uses (Loewenthal and others 2021)."""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD
from evogauge.core.jit import kernel, subkernel
from evogauge.core.simd import lowest_bit

_LENGTHS, _SHARED = ("1", "2", "3", "4_or_more"), ("1", "2", "all_but_1")
STATISTICS = (
    "columns", "longest_sequence", "shortest_sequence", "gaps", "mean_gap", "distinct_gaps",
    "mean_distinct_gap",
    *(f"gaps_of_{length}" for length in _LENGTHS),
    *(f"distinct_gaps_of_{length}_in_{shared}" for length in _LENGTHS for shared in _SHARED),
    *(f"columns_with_{count}_gaps" for count in ("0", *_SHARED)),
)  # fmt: skip
_COLUMNS, _LONGEST, _SHORTEST, _GAPS, _MEAN, _DISTINCT, _MEAN_DISTINCT, _BY_LENGTH = range(8)
_BY_SHARING, _BY_COLUMN = 11, 23


@kernel
def gap_statistics(present: Array, rows: Array, columns: int, out: Array) -> None:
    """Of the `rows` of the bits `present`, which have a word to spare. `out` must start as zeros."""
    taxa = len(rows)
    # Each distinct gap is a stop, a count and the next gap with the same start. `heads` has the first.
    heads, changes = np.full(columns + 1, -1, np.int32), np.zeros(columns + 1, np.int32)
    gaps, distinct, missing = np.empty((columns + 64, 3), np.int32), 0, 0
    longest, shortest = 0, columns
    for row in rows:
        residues, start, carry = columns, 0, 1
        for word in range(columns // WORD + 1):
            # A residue stands just past the last column, and closes any gap.
            ones = present[row, word] | (-1 << columns % WORD if word == columns // WORD else 0)
            edges, carry = ones ^ (ones << 1 | carry), ones >> 63 & 1
            while edges:
                bit = lowest_bit(edges)
                edges &= edges - 1
                if not ones >> bit & 1:
                    start = word * WORD + bit
                    continue
                stop = word * WORD + bit
                gap = heads[start]
                while gap >= 0 and gaps[gap, 0] != stop:
                    gap = gaps[gap, 2]
                if gap < 0:
                    if distinct == len(gaps):
                        gaps = np.concatenate((gaps, gaps))
                    gap, distinct = distinct, distinct + 1
                    gaps[gap, 0], gaps[gap, 1], gaps[gap, 2], heads[start] = stop, 0, heads[start], gap
                gaps[gap, 1] += 1
                residues -= stop - start
        longest, shortest, missing = (
            max(longest, residues),
            min(shortest, residues),
            missing + columns - residues,
        )
    depth = 0
    for start in range(columns):
        gap = heads[start]
        while gap >= 0:
            stop, count, gap = gaps[gap, 0], gaps[gap, 1], gaps[gap, 2]
            kind = min(stop - start, 4) - 1
            out[_GAPS] += count
            out[_BY_LENGTH + kind] += count
            out[_MEAN_DISTINCT] += (stop - start) / distinct
            _count_sharing(out, _BY_SHARING + 3 * kind, count, taxa)
            depth += count
            changes[stop] += count
        depth -= changes[start]
        out[_BY_COLUMN] += depth == 0
        _count_sharing(out, _BY_COLUMN + 1, depth, taxa)
    out[_COLUMNS], out[_LONGEST], out[_SHORTEST], out[_DISTINCT] = columns, longest, shortest, distinct
    out[_MEAN] = missing / max(out[_GAPS], 1)


@subkernel
def _count_sharing(out: Array, first: int, count: int, taxa: int) -> None:
    out[first] += count == 1
    out[first + 1] += count == 2
    out[first + 2] += count == taxa - 1
