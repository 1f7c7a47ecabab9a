"""Splits of unrooted trees, the Robinson-Foulds distance, and distinct topologies.

A split is known by the XOR of random 64-bit keys of the taxa on one side, so time and memory are linear in
the nodes. Among a million different splits, two share a hash with a chance of about 5e-8.
"""

from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.grouping import first_equal
from evogauge.core.jit import kernel
from evogauge.core.simd import scramble
from evogauge.phylo.forest import Forest


@dataclass(frozen=True, eq=False)
class Splits:
    """The splits of a forest, by node.

    `first_node[n]` is the first node whose branch makes the same split as the branch above node n. It is
    -1 where that split is trivial, or was already counted in the same tree. `counts[n]`, for such a first
    node, is the number of trees that have the split. `topologies[t]` is the first tree equal to tree t.
    """

    forest: Forest
    first_node: Array
    counts: Array
    topologies: Array

    @property
    def distinct_topologies(self) -> int:
        return int(np.count_nonzero(self.topologies == np.arange(len(self.topologies))))

    @property
    def largest_rf(self) -> int:
        return 2 * max(self.forest.taxa - 3, 0)

    def among(self, chosen: Array) -> "Splits":
        """The splits of the trees where `chosen` is true."""
        sizes = np.diff(self.forest.starts)
        nodes = np.repeat(chosen, sizes)
        forest = Forest(
            self.forest.taxa,
            np.cumsum([0, *sizes[chosen]]),
            self.forest.parents[nodes],
            self.forest.taxon_of[nodes],
        )
        return find_splits(forest, self.first_node[nodes] >= 0)

    def mean_rf(self) -> float:
        """Over all pairs of trees. A split in c of T trees tells c (T - c) pairs apart."""
        trees = len(self.forest)
        return float(self.counts @ (trees - self.counts)) / max(trees * (trees - 1) // 2, 1)

    def mean_relative_rf(self) -> float:
        return self.mean_rf() / max(self.largest_rf, 1)

    def rf_rows(self, rows: range) -> Array:
        """The RF distances from the trees in `rows` to all trees."""
        nodes = np.flatnonzero(self.first_node >= 0)
        _, ids = np.unique(self.first_node[nodes], return_inverse=True)
        distances = np.empty((len(rows), len(self.forest)), np.int32)
        starts = np.searchsorted(nodes, self.forest.starts)
        _fill_rf(ids.astype(np.uint32), starts, rows.start, np.zeros(len(nodes), np.uint8), distances)
        return distances


def split_hashes(forest: Forest) -> Array:
    """For each node, the hash of the split at the branch above it; 0 for a trivial one."""
    hashes, sizes = np.zeros((2, len(forest.parents)), np.int64)
    _hash_nodes(forest.starts, forest.parents, forest.taxon_of, sizes, hashes)
    return hashes


def find_splits(forest: Forest, kept: Array | None = None) -> Splits:
    """With `kept`, the branches above the other nodes are collapsed."""
    hashes = split_hashes(forest)
    if kept is not None:
        hashes *= kept
    first_node = first_equal(hashes)
    counts, last_tree = np.zeros((2, len(hashes)), np.int64)
    tree_hashes = np.zeros(len(forest), np.int64)
    _tally(forest.starts, hashes, first_node, last_tree, counts, tree_hashes)
    return Splits(forest, first_node, counts, first_equal(tree_hashes))


@kernel
def _hash_nodes(starts: Array, parents: Array, taxon_of: Array, sizes: Array, hashes: Array) -> None:
    for tree in range(len(starts) - 1):
        root = starts[tree]
        for node in range(starts[tree + 1] - 1, root, -1):
            if taxon_of[node] >= 0:
                sizes[node], hashes[node] = 1, scramble(taxon_of[node])
            sizes[root + parents[node]] += sizes[node]
            hashes[root + parents[node]] ^= hashes[node]
        everything, taxa = hashes[root], sizes[root]
        for node in range(root, starts[tree + 1]):
            is_trivial = min(sizes[node], taxa - sizes[node]) < 2
            hashes[node] = 0 if is_trivial else min(hashes[node], hashes[node] ^ everything)


@kernel
def _tally(
    starts: Array, hashes: Array, first_node: Array, last_tree: Array, counts: Array, tree_hashes: Array
) -> None:
    for tree in range(len(starts) - 1):
        for node in range(starts[tree], starts[tree + 1]):
            first = first_node[node]
            if hashes[node] == 0 or last_tree[first] == tree + 1:
                first_node[node] = -1
            else:
                last_tree[first] = tree + 1
                counts[first] += 1
                tree_hashes[tree] += scramble(hashes[node])


@kernel
def _fill_rf(ids: Array, starts: Array, first_tree: int, marked: Array, distances: Array) -> None:
    for row in range(len(distances)):
        own = ids[starts[first_tree + row] : starts[first_tree + row + 1]]
        for split in own:
            marked[split] = 1
        for tree in range(distances.shape[1]):
            distance = len(own)
            for split in ids[starts[tree] : starts[tree + 1]]:
                distance += -1 if marked[split] else 1
            distances[row, tree] = distance
        for split in own:
            marked[split] = 0
