"""How much a set of trees differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.display import Displayable
from evogauge.core.errors import InputError
from evogauge.core.executors import over_ranges
from evogauge.core.limits import require_memory
from evogauge.data.tree import Tree
from evogauge.phylo.forest import Forest
from evogauge.phylo.splits import Splits, find_splits


@dataclass(frozen=True, eq=False)
class TreeComparison(Displayable):
    """Trees compared as unrooted. `topologies` numbers the distinct ones from 1, in order of appearance."""

    trees: int
    taxa: int
    mean_rf: float
    mean_relative_rf: float
    unique_topologies: int
    topologies: tuple[int, ...]
    splits: Splits = field(repr=False)
    threads: int = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("splits", "threads")}

    def rf_matrix(self) -> Array:
        """The RF distance of every pair. Only this takes time and memory that grow with their number."""
        require_memory(8 * self.trees**2, "The table of distances")
        work = self.trees**2 * self.taxa
        return np.concatenate(over_ranges(self.splits.rf_rows, self.trees, work, self.threads))


def splits_of(trees: Sequence[Tree]) -> Splits:
    return find_splits(Forest.of_trees(trees, trees[0].names if trees else (), "tree 1"))


def compare(trees: Sequence[Tree], threads: int) -> TreeComparison:
    if len(trees) < 2:
        raise InputError(f"A comparison needs two trees or more; there is {len(trees)}. Give more trees.")
    splits = splits_of(trees)
    numbers = np.unique(splits.topologies, return_inverse=True)[1] + 1
    return TreeComparison(
        trees=len(trees),
        taxa=splits.forest.taxa,
        mean_rf=splits.mean_rf(),
        mean_relative_rf=splits.mean_relative_rf(),
        unique_topologies=splits.distinct_topologies,
        topologies=tuple(numbers.tolist()),
        splits=splits,
        threads=threads,
    )
