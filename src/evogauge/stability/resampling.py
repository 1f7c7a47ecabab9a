"""Replicates as weights on groups of SNPs.

Whatever an embedding needs of the SNPs is a sum over them. So each group's sum is formed once, and every
replicate is a weighted sum of those.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.executors import even_ranges, map_tasks
from evogauge.core.seeds import generator
from evogauge.data.genotypes import blocks_of

SCHEMES = ("snps", "blocks", "windows")
GROUPS = 512
BLOCKS = 200

_BYTES_OF_GROUP_SUMS = 150_000_000


@dataclass(frozen=True, eq=False)
class Resampling:
    """`weights[r, group_of[j]]` is how often feature j counts in replicate r."""

    group_of: Array
    weights: Array

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, replicates: slice) -> "Resampling":
        return Resampling(self.group_of, self.weights[replicates])

    def weights_of(self, features: Array) -> Array:
        """Features x replicates."""
        return np.ascontiguousarray(self.weights.T[self.group_of[features]])


def whole_data(features: int) -> Resampling:
    return Resampling(
        np.arange(features) * min(32, features) // features, np.ones((1, min(32, features)), np.float32)
    )


def resample(scheme: str, features: int, replicates: int, groups: int | None, seed: int) -> Resampling:
    """Replicate 0 is the whole data."""
    if scheme == "windows":
        stride = features // replicates
        if stride < 2:
            raise InputError(
                f"{features:,} SNPs are too few for {replicates} windows. Ask for fewer replicates."
            )
        starts = stride * np.arange(replicates)
        edges = np.unique([*starts, *(starts + stride + stride // 2)])
        group_of = np.searchsorted(edges, np.arange(features), "right") - 1
        weights = (edges >= starts[:, None]) & (edges < starts[:, None] + stride + stride // 2)
    else:
        count = min(
            features,
            groups or (BLOCKS if scheme == "blocks" else GROUPS if features > 2 * GROUPS else features),
        )
        group_of = np.arange(features) * count // features
        if scheme == "snps":
            group_of = generator(seed, "groups").permutation(group_of)
        draws = (generator(seed, "replicate", r).integers(count, size=count) for r in range(replicates))
        weights = np.array([np.bincount(drawn, minlength=count) for drawn in draws])
    return Resampling(group_of, np.vstack([np.ones(weights.shape[1]), weights]).astype(np.float32))


def weighted_sums(
    term: Callable[[Array], Array],
    shape: tuple[int, ...],
    samples: int,
    resampling: Resampling,
    threads: int,
    dtype: type = np.float32,
) -> Array:
    """For each replicate, the weighted sum of `term(features)`, which has `shape` and sums over its
    features.
    """
    order = np.argsort(resampling.group_of, kind="stable")
    members = np.split(
        order, np.searchsorted(resampling.group_of[order], np.arange(1, resampling.weights.shape[1]))
    )
    used = np.flatnonzero(resampling.weights.any(axis=0))
    size = int(np.prod(shape))
    totals: Array = np.zeros((len(resampling), size), dtype)
    at_once = int(np.clip(_BYTES_OF_GROUP_SUMS // totals[0].nbytes, 2, 64))
    sums: Array = np.empty((at_once, size), dtype)

    def sum_group(task: tuple[int, int]) -> None:
        slot, group = task
        terms = (term(block).reshape(-1) for block in blocks_of(members[group], samples))
        sums[slot] = next(terms, 0)
        for more in terms:
            sums[slot] += more

    def add(weights: Array, span: range) -> None:
        totals[:, span.start : span.stop] += weights @ sums[: weights.shape[1], span.start : span.stop]

    for start in range(0, len(used), at_once):
        groups = used[start : start + at_once]
        list(map_tasks(sum_group, list(enumerate(groups)), threads))
        # The spans do not depend on the threads, and so neither does the rounding.
        list(
            map_tasks(
                partial(add, resampling.weights[:, groups]), even_ranges(size, 1 + size // 8192), threads
            )
        )
    return totals.reshape(len(resampling), *shape)


def sum_over_features(work: Callable[[Array], Array], features: int, threads: int) -> Array:
    """`work` summed over eight fixed runs of the features."""
    runs = [np.arange(span.start, span.stop) for span in even_ranges(features, 8)]
    results = map_tasks(work, runs, threads)
    total = next(results)
    for result in results:
        total += result
    return total
