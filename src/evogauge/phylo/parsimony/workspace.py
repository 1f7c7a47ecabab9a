"""A tree with its Fitch sets, kept up to date as subtrees are attached and removed.

Every half-edge has the set of its subtree, and every edge the merge of its two halves. Attaching a subtree
to an edge then costs `changes(subtree, edge)`, and an update spreads only as far as sets change.

`tree` is an integer table with the rows named below. `memory` is (address of the tips' planes, address of
the other sets, taxa, sets per block). Within a block come the edges' sets by slot, three spare sets, and
then the sets of half-edges. Slots number the edges by age.
"""

from typing import TypeAlias

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import inlined, subkernel
from evogauge.core.simd import VECTOR_BYTES
from evogauge.phylo.half_edges import is_tip, turn
from evogauge.phylo.parsimony.fitch import changes, merge

Memory: TypeAlias = tuple[int, int, int, int]
Block: TypeAlias = tuple[int, int, int]

BACK, SET, SLOT = 0, 1, 2  # by half-edge
HALF = 3  # by slot: the half-edge that keeps the slot when the edge is split
QUEUE, CANDIDATES, COSTS = 4, 5, 6  # scratch
TABLE_ROWS = 7
SPARE_SETS = 3
_FAR = (1 << 63) - 1


@subkernel
def block_at(memory: Memory, offsets: Array, block: int) -> Block:
    """Where a block's tips and other sets start, and the size of one set."""
    start = offsets[block] * VECTOR_BYTES
    return (
        memory[0] + start * memory[2],
        memory[1] + start * memory[3],
        offsets[block + 1] * VECTOR_BYTES - start,
    )


@subkernel
def set_of(tree: Array, block: Block, half: int) -> int:
    return (block[0] if is_tip(half) else block[1]) + tree[SET, np.uint32(half)] * block[2]  # type: ignore[no-any-return]


@subkernel
def link(tree: Array, keeper: int, other: int, slot: int) -> None:
    tree[BACK, keeper], tree[BACK, other] = other, keeper
    tree[SLOT, keeper] = tree[SLOT, other] = slot
    tree[HALF, slot] = keeper


@subkernel
def spread(tree: Array, memory: Memory, offsets: Array, seeds: int) -> None:
    """Renew the sets of the first `seeds` half-edges in the queue, and of all that depend on them."""
    for index in range(len(offsets) - 1):
        tips, others, size = block_at(memory, offsets, index)
        # Each constant size gets its own copy of the loop, with the planes unrolled.
        if size == 2 * VECTOR_BYTES:
            _spread_in_block(tree, (tips, others, 2 * VECTOR_BYTES), seeds)
        elif size == 3 * VECTOR_BYTES:
            _spread_in_block(tree, (tips, others, 3 * VECTOR_BYTES), seeds)
        elif size == 4 * VECTOR_BYTES:
            _spread_in_block(tree, (tips, others, 4 * VECTOR_BYTES), seeds)
        else:
            _spread_in_block(tree, (tips, others, size), seeds)


@inlined
def _spread_in_block(tree: Array, block: Block, seeds: int) -> None:
    done, queued = 0, seeds
    while done < queued:
        half = tree[QUEUE, np.uint32(done)]
        own = set_of(tree, block, half)
        left = set_of(tree, block, tree[BACK, np.uint32(turn(half))])
        right = set_of(tree, block, tree[BACK, np.uint32(turn(turn(half)))])
        ahead = tree[BACK, np.uint32(half)]
        facing, edge = set_of(tree, block, ahead), block[1] + tree[SLOT, np.uint32(half)] * block[2]
        changed = merge(left, right, own, block[2]) | (done < seeds)
        merge(own, facing, edge, block[2])
        # Written always and kept only sometimes: a branch here would be mispredicted half the time.
        tree[QUEUE, np.uint32(queued)] = turn(ahead)
        tree[QUEUE, np.uint32(queued + 1)] = turn(turn(ahead))
        queued += 2 * (changed & (not is_tip(ahead)))
        done += 1


@subkernel
def queue_node(tree: Array, half: int, seeds: int) -> int:
    tree[QUEUE, seeds], tree[QUEUE, seeds + 1], tree[QUEUE, seeds + 2] = half, turn(half), turn(turn(half))
    return seeds + 3


@subkernel
def attach(tree: Array, hub: int, slot: int, free_slot: int, seeds: int) -> int:
    """Put the node of half-edge `hub` into the edge `slot`, and queue its half-edges after `seeds` others."""
    keeper = tree[HALF, slot]
    link(tree, turn(turn(hub)), tree[BACK, keeper], free_slot)
    link(tree, keeper, turn(hub), slot)
    return queue_node(tree, hub, seeds)


@subkernel
def cheapest_edge(tree: Array, memory: Memory, offsets: Array, subtree: int, count: int) -> tuple[int, int]:
    """The first of `count` candidate slots where `subtree` adds the fewest changes, and their number.

    Candidates are summed block by block, and dropped once they pass the total of a promising one.
    """
    blocks = len(offsets) - 1
    bound = leader = _FAR
    for i in range(count):
        tree[COSTS, i] = 0
    for index in range(blocks):
        block = block_at(memory, offsets, index)
        states, edges, size = set_of(tree, block, subtree), block[1], block[2]
        if size == 2 * VECTOR_BYTES:
            leader = _add_costs(tree, count, states, edges, 2 * VECTOR_BYTES)
        elif size == 3 * VECTOR_BYTES:
            leader = _add_costs(tree, count, states, edges, 3 * VECTOR_BYTES)
        elif size == 4 * VECTOR_BYTES:
            leader = _add_costs(tree, count, states, edges, 4 * VECTOR_BYTES)
        else:
            leader = _add_costs(tree, count, states, edges, size)
        if index + 1 == blocks:
            break
        if index & (index + 1) == 0 and count > 2:
            total, slot = leader >> 32, tree[CANDIDATES, np.uint32(leader)]
            for later in range(index + 1, blocks):
                block = block_at(memory, offsets, later)
                total += changes(set_of(tree, block, subtree), block[1] + slot * block[2], block[2])
            bound = min(bound, total)
        kept = 0
        for i in range(count):
            slot, cost = tree[CANDIDATES, i], tree[COSTS, i]
            tree[CANDIDATES, np.uint32(kept)], tree[COSTS, np.uint32(kept)] = slot, cost
            kept += cost <= bound
        count = kept
    return tree[CANDIDATES, np.uint32(leader)], leader >> 32


@inlined
def _add_costs(tree: Array, count: int, states: int, edges: int, size: int) -> int:
    """Returns the least cost so far in the upper 32 bits, and its first candidate in the lower."""
    leader = _FAR
    for i in range(count):
        cost = tree[COSTS, i] + changes(states, edges + tree[CANDIDATES, i] * size, size)
        tree[COSTS, i] = cost
        leader = min(leader, cost << 32 | i)
    return leader
