"""Folds and resampling that keep each group together."""

from collections.abc import Sequence

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.seeds import generator


def group_numbers(groups: Sequence[str] | Array) -> Array:
    return np.asarray(np.unique(groups, return_inverse=True)[1])


def grouped_folds(groups: Sequence[str] | Array, count: int, seed: int, labels: Array | None = None) -> Array:
    """Each item's fold. The largest groups go first, each to the fold with the fewest of its `labels`."""
    numbers = group_numbers(groups)
    kinds = np.zeros_like(numbers) if labels is None else labels.astype(int)
    sizes = np.zeros((numbers.max() + 1, kinds.max() + 1))
    np.add.at(sizes, (numbers, kinds), 1)
    order = generator(seed, "folds").permutation(len(sizes))
    filled, fold_of = np.zeros((min(count, len(sizes)), sizes.shape[1])), np.empty(len(sizes), np.int64)
    for group in order[np.argsort(-sizes[order].sum(axis=1), kind="stable")]:
        fold_of[group] = np.argmin(filled @ (sizes[group] + 1e-6))
        filled[fold_of[group]] += sizes[group]
    return np.asarray(fold_of[numbers])
