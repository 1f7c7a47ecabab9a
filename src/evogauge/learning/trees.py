"""Boosted trees as plain arrays, so that using and storing them needs no library."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """A row of `nodes` is a feature, a threshold and two children; or -1 and a leaf's value."""

    roots: Array
    nodes: Array

    def scores(self, x: Array) -> Array:
        return _scores(self.roots, self.nodes, np.ascontiguousarray(x, float))

    def stored(self) -> dict[str, Any]:
        return {"roots": self.roots.tolist(), "nodes": self.nodes.tolist()}

    @classmethod
    def restored(cls, stored: Mapping[str, Any], features: int) -> "BoostedTrees":
        """Raises ValueError unless every walk ends within the arrays."""
        roots, nodes = np.array(stored["roots"], np.int64), np.array(stored["nodes"], float).reshape(-1, 4)
        inner = np.flatnonzero(nodes[:, 0] >= 0)
        leads_on = (inner[:, None] + 1 <= nodes[inner, 2:]).all() and nodes[:, 2:].max() < len(nodes)
        if not (
            np.isfinite(nodes).all()
            and leads_on
            and nodes[:, 0].max() < features
            and 0 <= roots.min() <= roots.max() < len(nodes)
        ):
            raise ValueError("broken trees")
        return cls(roots.ravel(), nodes)


@kernel
def _scores(roots: Array, nodes: Array, x: Array) -> Array:
    scores = np.zeros(len(x))
    for row in range(len(x)):
        for node in roots:
            while nodes[node, 0] >= 0:
                node = int(nodes[node, 2 + (x[row, int(nodes[node, 0])] > nodes[node, 1])])
            scores[row] += nodes[node, 1]
    return scores
