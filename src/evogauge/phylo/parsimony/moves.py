"""Building a parsimony tree by stepwise addition, improving it by SPR, and weighing its branches."""

from evogauge.core.arrays import Array
from evogauge.core.jit import subkernel
from evogauge.phylo.half_edges import is_tip, turn
from evogauge.phylo.parsimony.fitch import changes, merge
from evogauge.phylo.parsimony.workspace import (
    BACK,
    CANDIDATES,
    HALF,
    QUEUE,
    SET,
    SLOT,
    SPARE_SETS,
    Memory,
    attach,
    block_at,
    cheapest_edge,
    link,
    queue_node,
    set_of,
    spread,
)


@subkernel
def add_taxa(tree: Array, memory: Memory, offsets: Array, order: Array, keep_all_sets: bool) -> int:
    """Add the taxa in `order`, each to its cheapest edge and on a tie to the oldest. Returns the score.

    Only SPR reads the set of a half-edge that faces a tip. Otherwise those share one spare set until
    an inner node comes to face them, which saves a fifth of the memory.
    """
    spare = 2 * len(order)
    next_set = spare + SPARE_SETS
    for node in range(len(order)):
        tree[SET, 4 * node + 3] = node
        for half in range(4 * node, 4 * node + 3):
            tree[SET, half] = next_set if keep_all_sets else spare
            next_set += keep_all_sets
    for slot in range(3):
        link(tree, slot, 4 * order[slot] + 3, slot)
        tree[QUEUE, slot] = slot
    score = 0
    for index in range(len(offsets) - 1):
        block = block_at(memory, offsets, index)
        first, second = set_of(tree, block, tree[BACK, 0]), set_of(tree, block, tree[BACK, 1])
        merge(first, second, block[1], block[2])
        score += changes(first, second, block[2])
        score += changes(block[1], set_of(tree, block, tree[BACK, 2]), block[2])
    seeds = 3
    for added in range(3, len(order)):
        spread(tree, memory, offsets, seeds)
        edges, tip, hub = 2 * added - 3, 4 * order[added] + 3, 4 * (added - 2)
        for slot in range(edges):
            tree[CANDIDATES, slot] = slot
        slot, cost = cheapest_edge(tree, memory, offsets, tip, edges)
        score += cost
        link(tree, hub, tip, edges + 1)
        seeds = 0
        if tree[SET, tree[HALF, slot]] == spare:
            tree[SET, tree[HALF, slot]] = next_set
            tree[QUEUE, 0] = tree[HALF, slot]
            next_set += 1
            seeds = 1
        seeds = attach(tree, hub, slot, edges, seeds)
        for half in range(hub, hub + 3):
            if tree[SET, half] == spare and not is_tip(tree[BACK, half]):
                tree[SET, half] = next_set
                next_set += 1
    spread(tree, memory, offsets, seeds)
    return score


@subkernel
def improve_by_spr(tree: Array, memory: Memory, offsets: Array) -> int:
    """Move each subtree to its cheapest edge until none can be moved for a gain. Returns the gain."""
    halves = 4 * (memory[2] - 2)
    gain = quiet = hub = 0
    while quiet < halves:
        saved = 0 if is_tip(hub) else _regraft(tree, memory, offsets, hub)
        gain += saved
        quiet = 0 if saved else quiet + 1
        hub = (hub + 1) % halves
    return gain


@subkernel
def _regraft(tree: Array, memory: Memory, offsets: Array, hub: int) -> int:
    """Move the subtree that half-edge `hub` faces, and return the changes saved."""
    left, right = tree[BACK, turn(hub)], tree[BACK, turn(turn(hub))]
    if is_tip(left) and is_tip(right):
        return 0
    home, free_slot = tree[SLOT, left], tree[SLOT, right]
    link(tree, left, right, home)
    seeds = 0
    for end in (left, right):
        if not is_tip(end):
            seeds = queue_node(tree, end, seeds)
    spread(tree, memory, offsets, seeds)
    tree[CANDIDATES, 0] = home
    _, present_cost = cheapest_edge(tree, memory, offsets, tree[BACK, hub], 1)
    # List the rest of the tree outwards, so that a tie goes to the nearest edge: above all, to home.
    count, done, seeds = 1, 0, 0
    for end in (left, right):
        tree[QUEUE, seeds] = end
        seeds += not is_tip(end)
    while done < seeds:
        half = tree[QUEUE, done]
        done += 1
        for onward in (turn(half), turn(turn(half))):
            tree[CANDIDATES, count] = tree[SLOT, onward]
            count += 1
            tree[QUEUE, seeds] = tree[BACK, onward]
            seeds += not is_tip(tree[BACK, onward])
    slot, cost = cheapest_edge(tree, memory, offsets, tree[BACK, hub], count)
    spread(tree, memory, offsets, attach(tree, hub, slot, free_slot, 0))
    return present_cost - cost


@subkernel
def weigh_branches(tree: Array, memory: Memory, offsets: Array, halves: Array, margins: Array) -> None:
    """For the branch above each inner node: the changes that its cheaper NNI rearrangement would add."""
    for node in range(1, len(halves)):
        half = halves[node]
        if is_tip(half):
            continue
        other = tree[BACK, half]
        first = second = 0
        for index in range(len(offsets) - 1):
            block = block_at(memory, offsets, index)
            a, b = (
                set_of(tree, block, tree[BACK, turn(half)]),
                set_of(tree, block, tree[BACK, turn(turn(half))]),
            )
            c, d = (
                set_of(tree, block, tree[BACK, turn(other)]),
                set_of(tree, block, tree[BACK, turn(turn(other))]),
            )
            spare = block[1] + (2 * memory[2] + 1) * block[2]
            present = _quartet_cost(a, b, c, d, spare, block[2])
            first += _quartet_cost(a, c, b, d, spare, block[2]) - present
            second += _quartet_cost(a, d, b, c, spare, block[2]) - present
        margins[node] = min(first, second)


@subkernel
def _quartet_cost(a: int, b: int, c: int, d: int, spare: int, size: int) -> int:
    merge(a, b, spare, size)
    merge(c, d, spare + size, size)
    return changes(a, b, size) + changes(c, d, size) + changes(spare, spare + size, size)
