"""The penalty on bits, genes and categories, and its proximal map.

Categories may overlap and nest. Each gets a copy of its genes' coefficients, called a block, and the copies
add up (the latent group lasso of Jacob, Obozinski and Vert 2009). Without categories a block is a gene.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.esl.columns import bounds_of


class Penalty(NamedTuple):
    """l1 |b|_1 + l2 sum_g w_g |b_g|_2 + l3 sum_c w_c |b_c|_2 + ridge |b|^2 / 2."""

    l1: float
    l2: float
    l3: float = 0.0
    ridge: float = 0.0


@dataclass(frozen=True)
class Blocks:
    """Block i has the columns from `starts[i]` to `stops[i]`, and is in category `categories[i]`.

    The coefficients of the blocks lie one after the other; an index among them is a feature.
    """

    starts: Array
    stops: Array
    weights: Array
    categories: Array
    category_weights: Array

    @cached_property
    def bounds(self) -> Array:
        return bounds_of(self.stops - self.starts)

    def owners(self, features: Array) -> Array:
        return np.searchsorted(self.bounds, features, "right") - 1

    def columns_of(self, features: Array) -> Array:
        return np.asarray(features + (self.starts - self.bounds[:-1])[self.owners(features)])

    def narrowed(self, features: Array) -> "Blocks":
        """The blocks of a matrix that has just the ascending `features` as its columns."""
        counts = np.diff(np.searchsorted(features, self.bounds))
        kept = counts > 0
        bounds = bounds_of(counts[kept])
        names, categories = np.unique(self.categories[kept], return_inverse=True)
        return Blocks(bounds[:-1], bounds[1:], self.weights[kept], categories, self.category_weights[names])

    def norms(self, values: Array, threshold: float = 0.0) -> Array:
        """Each block's Euclidean norm, once every value is `threshold` nearer to 0."""
        return _norms(values, self.bounds, threshold)

    def category_norms(self, norms: Array) -> Array:
        return np.sqrt(np.bincount(self.categories, norms * norms, len(self.category_weights)))

    def cost(self, coefficients: Array, penalty: Penalty) -> float:
        norms = self.norms(coefficients)
        return float(
            penalty.l1 * np.abs(coefficients).sum()
            + penalty.l2 * (self.weights @ norms)
            + penalty.l3 * (self.category_weights @ self.category_norms(norms))
            + penalty.ridge * (norms @ norms) / 2
        )

    def shrink(self, values: Array, penalty: Penalty, step: float) -> tuple[Array, Array, Array]:
        """The proximal map, in place. Gives the blocks' new norms, and the factors of blocks and
        categories.
        """
        return _shrink(
            values, self.bounds, self.weights, self.categories, self.category_weights, step, *penalty
        )


def make_blocks(
    bounds: Array, weights: Array, categories: Iterable[Sequence[int]] = ()
) -> tuple[Blocks, Array]:
    """The blocks of the genes that have a weight, and each block's gene. A gene in no category is its own."""
    members = [kept for genes in categories if len(kept := np.compress(weights[list(genes)] > 0, genes))]
    loners = weights > 0
    for genes in members:
        loners[genes] = False
    sizes = np.array([len(genes) for genes in members] + [1] * int(loners.sum()), np.int64)
    genes, owners = (
        np.concatenate([*members, np.flatnonzero(loners)]),
        np.repeat(np.arange(len(sizes)), sizes),
    )
    category_weights = np.sqrt(np.bincount(owners, weights[genes] ** 2))
    return Blocks(bounds[genes], bounds[genes + 1], weights[genes], owners, category_weights), genes


@kernel
def _norms(values: Array, bounds: Array, threshold: float) -> Array:
    norms = np.empty(len(bounds) - 1)
    lanes = np.empty(16)
    for block in range(len(norms)):
        # Separate sums let the loop use vectors, and still add up in one fixed order.
        for lane in range(16):
            lanes[lane] = 0.0
        total = 0.0
        for task in range(len(values)):
            part = values[task, bounds[block] : bounds[block + 1]]
            whole = len(part) // 16 * 16
            for first in range(0, whole, 16):
                for lane in range(16):
                    lanes[lane] += max(abs(part[np.uint64(first + lane)]) - threshold, 0.0) ** 2
            for index in range(whole, len(part)):
                total += max(abs(part[index]) - threshold, 0.0) ** 2
        for lane in range(16):
            total += lanes[lane]
        norms[block] = math.sqrt(total)
    return norms


@kernel
def _shrink(
    values: Array,
    bounds: Array,
    weights: Array,
    categories: Array,
    category_weights: Array,
    step: float,
    l1: float,
    l2: float,
    l3: float,
    ridge: float,
) -> tuple[Array, Array, Array]:
    threshold = step * l1
    norms = _norms(values, bounds, threshold)
    factors, category_factors = np.zeros(len(norms)), np.zeros(len(category_weights))
    for block in range(len(norms)):
        if norms[block] > step * l2 * weights[block]:
            factors[block] = 1 - step * l2 * weights[block] / norms[block]
        category_factors[categories[block]] += (factors[block] * norms[block]) ** 2
    for category in range(len(category_weights)):
        norm, cut = math.sqrt(category_factors[category]), step * l3 * category_weights[category]
        category_factors[category] = 1 - cut / norm if norm > cut else 0.0
    for block in range(len(norms)):
        factor = factors[block] * category_factors[categories[block]] / (1 + step * ridge)
        norms[block] *= factor
        for task in range(len(values)):
            part = values[task, bounds[block] : bounds[block + 1]]
            for index in range(len(part)):
                part[index] = factor * (part[index] - min(max(part[index], -threshold), threshold))
    return norms, factors, category_factors
