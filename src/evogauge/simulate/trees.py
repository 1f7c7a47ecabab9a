"""Random trees from the Yule and birth-death processes."""

import math
from dataclasses import dataclass

import numpy as np

from evogauge.core.errors import InputError, require_at_least
from evogauge.core.limits import check_shape
from evogauge.data.tree import Tree


@dataclass(frozen=True)
class BirthDeath:
    """The tree of `taxa` living species. Without `death` it is a Yule tree, with branches of 1 / (2 birth).

    `height`, if given, rescales each tree to that distance from root to tip.
    """

    taxa: int
    birth: float = 10.0
    death: float = 0.0
    height: float | None = None

    def __post_init__(self) -> None:
        require_at_least("The number of taxa", self.taxa, 2)
        check_shape(self.taxa, 1)
        if not 0 <= self.death < self.birth < math.inf:
            raise InputError("The death rate must be 0 or more, and the birth rate above it.")
        if self.height is not None and not 0 < self.height < math.inf:
            raise InputError("The tree's height must be above 0.")

    def draw(self, random: np.random.Generator) -> Tree:
        """Given the origin, the ages of the splits between neighbouring tips are independent (Gernhard
        2008).
        """
        shares = random.random(self.taxa - 1) * random.random() ** (1 / self.taxa)
        ages = (np.log1p(-shares * self.death / self.birth) - np.log1p(-shares)) / (self.birth - self.death)
        ages *= self.height / ages.max() if self.height else 1
        names = (f"T{number}" for number in (random.permutation(self.taxa) + 1).tolist())
        parents: list[int] = []
        labels, lengths = [], []
        waiting = [(0, self.taxa - 1, -1, math.nan)]
        while waiting:
            first, last, parent, parent_age = waiting.pop()
            age = 0.0
            if first < last:
                split = first + int(ages[first:last].argmax())
                age = float(ages[split])
                waiting += [(split + 1, last, len(parents), age), (first, split, len(parents), age)]
            parents.append(parent)
            labels.append("" if first < last else next(names))
            lengths.append(parent_age - age)
        return Tree(np.array(parents, np.int32), tuple(labels), np.array(lengths))
