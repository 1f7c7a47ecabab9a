"""The order in which a simulation visits the nodes, and where it keeps their sequences."""

from functools import cached_property

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.data.tree import Tree, require_lengths

# The columns of `steps`.
NODE, SOURCE, SLOT = range(3)


class Route:
    """Each of `steps` has a node, the slot of its parent's sequence, and that of its own.

    A last child takes over its parent's slot. With `frugal` the largest child comes last, which needs only a
    logarithm of slots; otherwise the order is the tree's.
    """

    def __init__(self, tree: Tree, frugal: bool) -> None:
        require_lengths(tree)
        self.tree = tree
        self.steps = _steps(tree.parents.astype(np.int64), frugal)
        self.slots = int(self.steps[:, SLOT].max()) + 1
        self.lengths = np.append(0.0, tree.lengths[1:])
        self.tip_rows = self.rows_of(tree.tips)

    def rows_of(self, nodes: Array) -> Array:
        """For each node of the tree its place among `nodes`, or -1."""
        rows = np.full(len(self.steps), -1)
        rows[nodes] = np.arange(len(nodes))
        return rows

    @cached_property
    def inner_nodes(self) -> Array:
        return np.flatnonzero(self.tip_rows < 0)


@kernel
def _steps(parents: Array, frugal: bool) -> Array:
    count = len(parents)
    sizes, last = np.ones(count, np.int64), np.full(count, -1)
    for node in range(count - 1, 0, -1):
        parent = parents[node]
        sizes[parent] += sizes[node]
        if last[parent] < 0 or (frugal and sizes[node] > sizes[last[parent]]):
            last[parent] = node
    steps, places, free = np.zeros((count, 3), np.int64), np.zeros(count, np.int64), np.ones(count, np.int64)
    for node in range(1, count):
        parent = parents[node]
        is_last = node == last[parent]
        place = places[parent] + sizes[parent] - sizes[node] if is_last else free[parent]
        free[parent] += 0 if is_last else sizes[node]
        places[node], free[node] = place, place + 1
        steps[place, NODE], steps[place, SOURCE] = node, steps[places[parent], SLOT]
        steps[place, SLOT] = steps[place, SOURCE] + (not is_last)
    return steps
