"""What each sample's missing calls take from the normal equations of its least-squares placement."""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.stability.features import Features
from evogauge.stability.resampling import Resampling, sum_over_features

_SNPS_AT_ONCE = 512


def missing_normals(
    features: Features, resampling: Resampling, vectors: Array, threads: int
) -> tuple[Array, Array]:
    """The samples with missing calls, and for each replicate and each of them the sum of weight x loading x
    loading over those calls: replicates x samples x components x components."""
    incomplete = np.flatnonzero(features.missing_calls)
    replicates, samples, components = vectors.shape
    rows, columns = np.triu_indices(components)
    if not len(incomplete):
        return incomplete, np.empty((replicates, 0, components, components), np.float32)
    stacked = vectors.transpose(1, 2, 0).reshape(samples, -1).astype(np.float32)

    def sum_run(run: Array) -> Array:
        sums = np.zeros((components, len(incomplete), components * replicates), np.float32)
        products = np.empty((_SNPS_AT_ONCE, components * replicates), np.float32)
        for start in range(0, len(run), _SNPS_AT_ONCE):
            block = run[start : start + _SNPS_AT_ONCE]
            is_missing = features.is_missing(block)[:, incomplete]
            has_any = is_missing.any(axis=1)
            block, (owners, snps) = block[has_any], np.nonzero(is_missing[has_any].T)
            loadings = (features.standardised(block) @ stacked).reshape(len(block), components, replicates)
            _add_products(loadings, resampling.weights_of(block), owners.copy(), snps.copy(), products, sums)
        return sums

    upper = sum_over_features(sum_run, len(features), threads).reshape(components, -1, components, replicates)
    upper[columns, :, rows] = upper[rows, :, columns]
    return incomplete, upper.transpose(3, 1, 0, 2)


@kernel
def _add_products(
    loadings: Array, weights: Array, owners: Array, snps: Array, products: Array, sums: Array
) -> None:
    """The upper triangle, one row at a time, so that its products for all SNPs stay in the cache."""
    count, components, replicates = loadings.shape
    for row in range(components):
        for snp in range(count):
            for column in range(row, components):
                target = products[snp, column * replicates : (column + 1) * replicates]
                for r in range(replicates):
                    target[r] = weights[snp, r] * loadings[snp, row, r] * loadings[snp, column, r]
        for entry in range(len(owners)):
            source, target = (
                products[snps[entry], row * replicates :],
                sums[row, owners[entry], row * replicates :],
            )
            for i in range(len(source)):
                target[i] += source[i]
