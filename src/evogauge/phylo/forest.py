"""Many trees on one set of taxa, in flat arrays for kernels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.data.names import locate_names, require_all_present
from evogauge.data.tree import Tree


@dataclass(frozen=True, eq=False)
class Forest:
    """Tree i has the nodes `starts[i]` to `starts[i + 1]`, in preorder.

    `parents` count within their own tree. `taxon_of` is the taxon of a tip, and -1 for an inner node.
    """

    taxa: int
    starts: Array
    parents: Array
    taxon_of: Array

    @classmethod
    def of_trees(cls, trees: Sequence[Tree], names: Sequence[str], source: str) -> "Forest":
        """Taxa are numbered as in `names`, which come from `source`."""
        if not trees:
            raise InputError("There are no trees.")
        starts = np.cumsum([0, *(len(tree.parents) for tree in trees)])
        taxon_of = np.full(starts[-1], -1, np.int32)
        exact = {name: taxon for taxon, name in enumerate(names)}
        for index, tree in enumerate(trees):
            taxa = [exact.get(name, -1) for name in tree.names]
            if len(taxa) != len(names) or -1 in taxa:
                taxa = locate_names(tree.names, names, f"tree {index + 1}", source)
                require_all_present(set(taxa), names, f"tree {index + 1}", source)
            taxon_of[starts[index] + tree.tips] = taxa
        return cls(
            len(names), starts, np.concatenate([tree.parents for tree in trees], dtype=np.int32), taxon_of
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def nodes_of(self, index: int) -> tuple[Array, Array]:
        """The parents and taxa of one tree's nodes."""
        nodes = slice(self.starts[index], self.starts[index + 1])
        return self.parents[nodes], self.taxon_of[nodes]

    def tree(self, index: int, names: Sequence[str]) -> Tree:
        parents, taxon_of = self.nodes_of(index)
        labels = tuple(names[taxon] if taxon >= 0 else "" for taxon in taxon_of.tolist())
        return Tree(parents.copy(), labels, np.full(len(parents), np.nan))
