"""One pass over the columns of an alignment, for everything that depends on a column alone."""

import math
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.executors import over_ranges
from evogauge.core.jit import kernel
from evogauge.core.simd import count_word_bits, scramble
from evogauge.data.encoding import Encoded

# Columns counted at once: their counts stay in the first-level cache.
_TILE = 1024
_ROWS_PER_BYTE = 255


class Columns(NamedTuple):
    """One value per site.

    Equal columns have equal `hashes`. `entropy` is in bits and ignores gaps. A column is `invariant`
    when it has data and one state fits all of it. `shared_states` are those that two or more sequences
    allow; only they can favour one tree over another, and `state_counts` is their number, or 0 where all
    trees cost the same. `fixed_changes` are the changes that the other states add to every tree.
    """

    hashes: Array
    gaps: Array
    entropy: Array
    invariant: Array
    shared_states: Array
    state_counts: Array
    fixed_changes: Array


def summarise_columns(encoded: Encoded, rows: Array, threads: int = 1) -> Columns:
    sites = encoded.codes.shape[1]
    columns = Columns(
        hashes=np.zeros(sites, np.int64),
        gaps=np.empty(sites, np.int32),
        entropy=np.empty(sites),
        invariant=np.empty(sites, np.bool_),
        shared_states=np.empty(sites, np.int64),
        state_counts=np.empty(sites, np.uint8),
        fixed_changes=np.empty(sites, np.int32),
    )

    def summarise(span: range) -> None:
        counts = np.zeros((len(encoded.masks), _TILE), np.int32)
        scratch = np.zeros(counts.shape, np.uint8), np.empty(len(rows) + 1)
        _summarise(encoded.codes, encoded.masks, rows, span.start, span.stop, counts, *scratch, *columns)

    over_ranges(summarise, sites, len(rows) * sites, threads)
    return columns


@kernel
def _summarise(
    codes: Array,
    masks: Array,
    rows: Array,
    start: int,
    stop: int,
    counts: Array,
    recent: Array,
    n_log_n: Array,
    hashes: Array,
    gaps: Array,
    entropy: Array,
    invariant: Array,
    shared_states: Array,
    state_counts: Array,
    fixed_changes: Array,
) -> None:
    n_log_n[0] = 0.0
    for n in range(1, len(n_log_n)):
        n_log_n[n] = n * math.log2(n)
    for tile in range(start, stop, _TILE):
        width = min(_TILE, stop - tile)
        tile_hashes = hashes[tile : tile + width]
        for index in range(len(rows)):
            cells = codes[rows[index], tile : tile + width]
            key = scramble(index)
            for j in range(width):
                tile_hashes[j] += key * np.int64(cells[j])
            # Counting in bytes does 64 columns an instruction; they are added up before they overflow.
            for code in range(len(masks)):
                for j in range(width):
                    recent[code, j] += cells[j] == np.uint8(code)
            if (index + 1) % _ROWS_PER_BYTE == 0 or index + 1 == len(rows):
                for code in range(len(masks)):
                    for j in range(width):
                        counts[code, j] += recent[code, j]
                        recent[code, j] = 0
        for j in range(width):
            site = tile + j
            present = len(rows) - counts[0, j]
            once = shared = 0
            common = -1
            bits = n_log_n[present]
            for code in range(1, len(masks)):
                count = counts[code, j]
                mask = masks[code] if count else 0
                shared |= mask if count > 1 else mask & once
                once |= mask
                common &= mask if count else -1
                bits -= n_log_n[np.uint32(count)]
            loners = 0
            agreed = shared
            for code in range(1, len(masks)):
                is_shared = masks[code] & shared != 0
                loners += 0 if is_shared else counts[code, j]
                agreed &= masks[code] if is_shared & (counts[code, j] > 0) else -1
                counts[code, j] = 0
            gaps[site] = counts[0, j]
            counts[0, j] = 0
            entropy[site] = bits / present if present else 0.0
            invariant[site] = (present > 0) & (common != 0)
            shared_states[site] = shared
            state_counts[site] = 0 if agreed else count_word_bits(shared)
            fixed_changes[site] = loners - ((present > 0) & (shared == 0))
