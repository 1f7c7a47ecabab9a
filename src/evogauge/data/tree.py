"""The tree."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evogauge.core.arrays import Array, frozen
from evogauge.core.errors import InputError
from evogauge.core.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A tree of any degree and depth, as arrays over its nodes in preorder.

    Node 0 is the root and has the parent -1. A subtree is a run of consecutive nodes. `labels` hold the
    names of tips and the labels of inner nodes, "" for none. `lengths` are NaN where a branch has none.
    """

    parents: Array
    labels: tuple[str, ...]
    lengths: Array
    name: str = ""

    def __post_init__(self) -> None:
        frozen(self.parents)
        frozen(self.lengths)

    @cached_property
    def tips(self) -> Array:
        """The nodes without children, in the order of `names`."""
        return frozen(np.flatnonzero(np.append(self.parents[1:] != np.arange(len(self.parents) - 1), True)))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.labels[tip] for tip in self.tips.tolist())

    @cached_property
    def ends(self) -> Array:
        """For each node, the first node past its subtree."""
        ends, parents = list(range(1, len(self.parents) + 1)), self.parents.tolist()
        for node in range(len(ends) - 1, 0, -1):
            ends[parents[node]] = max(ends[parents[node]], ends[node])
        return frozen(np.array(ends))

    def tips_under(self, node: int) -> range:
        """As indices into `names`."""
        return range(*np.searchsorted(self.tips, (node, self.ends[node])).tolist())

    @property
    def taxa(self) -> int:
        return len(self.tips)

    @property
    def supports(self) -> tuple[tuple[float, ...], ...]:
        """For each node the numbers in its label, two for `80/95`; none for tips and named nodes."""
        tips = set(self.tips.tolist())
        return tuple(() if node in tips else _numbers(label) for node, label in enumerate(self.labels))

    def __repr__(self) -> str:
        return f"Tree({self.taxa} taxa)"


def require_lengths(tree: Tree) -> None:
    faulty = np.flatnonzero(~((tree.lengths[1:] >= 0) & (tree.lengths[1:] < np.inf))) + 1
    if len(faulty):
        node = faulty[0]
        tip = tree.names[np.searchsorted(tree.tips, node)]
        first = "missing" if np.isnan(tree.lengths[node]) else tree.lengths[node]
        raise InputError(
            f"The tree has {counted(len(faulty), 'branch length')} missing or negative. The first, on the "
            f"way to {tip!r}, is {first}. Give every branch a length of 0 or more."
        )


def _numbers(label: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, label.split("/")))
    except ValueError:
        return ()
    return numbers if all(map(math.isfinite, numbers)) else ()
