"""The changes that each site needs on a given tree of any degree.

A node takes the states that the most children allow, and each other child costs a change (Hartigan 1973).
With two children that is Fitch's rule. The votes are binary counters spread over bit planes.
"""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.executors import over_ranges
from evogauge.core.jit import kernel
from evogauge.core.simd import VECTOR_BITS, VECTOR_WORDS
from evogauge.phylo.parsimony.packing import PackedSites


def site_changes(packed: PackedSites, parents: Array, taxon_of: Array, threads: int = 1) -> Array:
    """For each site of the alignment. The tree is given in preorder, with each tip's row in `packed`."""
    blocks = len(packed.offsets) - 1
    counted = np.zeros((blocks, VECTOR_BITS), np.int32)
    children = np.argsort(parents, kind="stable")
    starts = np.searchsorted(parents[children], np.arange(len(parents) + 1))
    digits = int(np.diff(starts).max()).bit_length()

    def count(span: range) -> None:
        for block in span:
            first, last = packed.offsets[block : block + 2] * packed.taxa
            tips = packed.planes[first:last].reshape(packed.taxa, -1, VECTOR_WORDS)
            sets = tips[np.maximum(taxon_of, 0)]
            votes = np.empty((digits + 1, *tips.shape[1:]), np.int64)
            _count_block(sets, children, starts, votes, counted[block])

    over_ranges(count, blocks, packed.taxa * len(packed.sites), threads)
    changes = packed.fixed_changes.copy()
    changes[packed.sites] += counted.ravel()[: len(packed.sites)]
    return changes


@kernel
def _count_block(sets: Array, children: Array, starts: Array, votes: Array, counted: Array) -> None:
    states = sets.shape[1]
    carry = votes[len(votes) - 1]
    for node in range(len(sets) - 1, -1, -1):
        degree = starts[node + 1] - starts[node]
        digits = 0
        while degree >> digits:
            digits += 1
        for state in range(states if degree else 0):
            for word in range(VECTOR_WORDS):
                sets[node, state, word] = -1
                for digit in range(digits):
                    votes[digit, state, word] = 0
            for child in children[starts[node] : starts[node + 1]]:
                for word in range(VECTOR_WORDS):
                    carry[state, word] = sets[child, state, word]
                for digit in range(digits):
                    for word in range(VECTOR_WORDS):
                        votes[digit, state, word] ^= carry[state, word]
                        carry[state, word] &= ~votes[digit, state, word]
        # From the highest digit down, keep the states that have it wherever any does.
        for digit in range(digits - 1, -1, -1):
            for word in range(VECTOR_WORDS):
                reached = 0
                for state in range(states):
                    reached |= sets[node, state, word] & votes[digit, state, word]
                for state in range(states):
                    sets[node, state, word] &= votes[digit, state, word] | ~reached
                for bit in range(64):
                    counted[64 * word + bit] += (degree & (1 << digit)) - (((reached >> bit) & 1) << digit)
