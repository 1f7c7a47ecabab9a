"""The 27 statistics of an alignment's gaps that SpartaABC uses (Loewenthal and others 2021)."""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD
from evogauge.core.jit import kernel
from evogauge.core.simd import count_word_bits, lowest_bit, scramble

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
    taxa, words, total = len(rows), columns // WORD + 1, 0
    edges = np.empty((taxa, 2, words), np.int64)
    for index in range(taxa):
        carry = 1
        for word in range(words):
            # Residues stand past the last column, and close any gap.
            ones = present[rows[index], word] | (-1 << columns % WORD if word == words - 1 else 0)
            before, carry = ones << 1 | carry, ones >> 63 & 1
            edges[index, 0, word], edges[index, 1, word] = before & ~ones, ones & ~before
            total += count_word_bits(before & ~ones)
    size = 64
    while size < 2 * total:
        size *= 2
    # A hash table of start and stop, with each one's count; `found` lists its filled slots.
    table, found, ends = (
        np.zeros((size, 2), np.int64),
        np.empty(total + 1, np.int64),
        np.empty((2, columns + 1), np.int64),
    )
    distinct, missing, longest, shortest = 0, 0, 0, columns
    for index in range(taxa):
        gaps, residues = 0, columns
        for side in range(2):
            gaps = 0
            for word in range(words):
                marks = edges[index, side, word]
                while marks:
                    ends[side, np.uint64(gaps)] = word * WORD + lowest_bit(marks)
                    marks, gaps = marks & marks - 1, gaps + 1
        for gap in range(gaps):
            key = ends[0, gap] << 32 | ends[1, gap]
            slot = np.uint64(scramble(key) & size - 1)
            while (table[slot, 0] != key) & (table[slot, 0] != 0):
                slot = np.uint64(np.int64(slot) + 1 & size - 1)
            found[np.uint64(distinct)], distinct = slot, distinct + int(table[slot, 0] == 0)
            table[slot, 0], table[slot, 1] = key, table[slot, 1] + 1
            residues -= ends[1, gap] - ends[0, gap]
        longest, shortest, missing = (
            max(longest, residues),
            min(shortest, residues),
            missing + columns - residues,
        )
    changes = np.zeros(columns + 1, np.int64)
    for gap in range(distinct):
        key, count = table[found[gap], 0], table[found[gap], 1]
        start, stop = key >> 32, key & 0xFFFFFFFF
        kind = min(stop - start, 4) - 1
        out[_BY_LENGTH + kind] += count
        out[_MEAN_DISTINCT] += (stop - start) / distinct
        for place, shared in enumerate((1, 2, taxa - 1)):
            out[_BY_SHARING + 3 * kind + place] += count == shared
        changes[start] += count
        changes[stop] -= count
    depth = 0
    for column in range(columns):
        depth += changes[column]
        changes[column] = depth
    for place, shared in enumerate((0, 1, 2, taxa - 1)):
        count = 0
        for column in range(columns):
            count += changes[column] == shared
        out[_BY_COLUMN + place] = count
    out[_COLUMNS], out[_LONGEST], out[_SHORTEST] = columns, longest, shortest
    out[_GAPS], out[_MEAN], out[_DISTINCT] = total, missing / max(total, 1), distinct
