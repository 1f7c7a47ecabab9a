"""The informative sites as bit planes.

Sites go in blocks of 512, with one 512-bit plane per state. Each site numbers its own states from 0, and
sites with equally many share a block, so most blocks of DNA have two planes and few of protein have ten.
"""

from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array, aligned_empty
from evogauge.core.executors import over_ranges
from evogauge.core.jit import kernel
from evogauge.core.limits import require_memory
from evogauge.core.simd import VECTOR_BITS, VECTOR_BYTES, VECTOR_WORDS, address, bytes_with_bit
from evogauge.data.encoding import Encoded
from evogauge.phylo.columns import Columns


@dataclass(frozen=True, eq=False)
class PackedSites:
    """Block b has the planes `offsets[b]` to `offsets[b + 1]`, and holds `sites[512 * b:512 * (b + 1)]`.

    `planes` lists block after block, and within a block taxon after taxon. A gap, and the padding of the
    last block, have every bit set. `fixed_changes` is what each site of the alignment adds to every tree.
    """

    taxa: int
    planes: Array
    offsets: Array
    sites: Array
    fixed_changes: Array

    @property
    def plane_count(self) -> int:
        return int(self.offsets[-1])


def pack_sites(encoded: Encoded, rows: Array, columns: Columns, threads: int = 1) -> PackedSites:
    counts = columns.state_counts
    sites = (~counts).argsort(kind="stable")[: np.count_nonzero(counts)]
    offsets = np.zeros(max(1, -(-len(sites) // VECTOR_BITS)) + 1, np.int64)
    offsets[1:] = counts[sites[::VECTOR_BITS]].cumsum() if len(sites) else 1
    vectors = int(offsets[-1]) * len(rows)
    require_memory(2 * encoded.codes.size + vectors * VECTOR_BYTES, "Parsimony")
    planes = aligned_empty((vectors, VECTOR_WORDS), np.int64)

    def pack(blocks: range) -> None:
        scratch = np.empty((len(encoded.masks) + 1, VECTOR_BITS), np.uint8)
        arrays = encoded.codes, encoded.masks, rows, columns.shared_states, sites, offsets, scratch, planes
        _pack(blocks.start, blocks.stop, *arrays)

    over_ranges(pack, len(offsets) - 1, len(rows) * len(sites), threads)
    return PackedSites(len(rows), planes, offsets, sites, columns.fixed_changes)


@kernel
def _pack(
    start: int,
    stop: int,
    codes: Array,
    masks: Array,
    rows: Array,
    shared_states: Array,
    sites: Array,
    offsets: Array,
    scratch: Array,
    planes: Array,
) -> None:
    """Eight planes at a time: `scratch[code, j]` has their bits for that code at the block's site j."""
    cells = scratch[len(masks)]
    for block in range(start, stop):
        members = sites[block * VECTOR_BITS : (block + 1) * VECTOR_BITS]
        count = offsets[block + 1] - offsets[block]
        for first in range(0, count, 8):
            for j in range(len(members)):
                shared = states = shared_states[members[j]]
                for code in range(len(masks)):
                    scratch[code, j] = 0 if masks[code] & shared else 255
                for plane in range(min(count, first + 8)):
                    state = states & -states
                    states ^= state
                    if plane >= first:
                        for code in range(len(masks)):
                            scratch[code, j] |= (masks[code] & state != 0) << (plane - first)
            for j in range(len(members), VECTOR_BITS):
                cells[j] = 255
            for taxon in range(len(rows)):
                sequence = codes[rows[taxon]]
                for j in range(len(members)):
                    cells[j] = scratch[sequence[np.uint64(members[j])], j]
                for plane in range(first, min(count, first + 8)):
                    vector = offsets[block] * len(rows) + taxon * count + plane
                    for word in range(VECTOR_WORDS):
                        planes[vector, word] = bytes_with_bit(
                            address(cells) + 64 * word, 1 << (plane - first)
                        )
