"""Where each sample lies over the replicates: its confidence ellipse, and its nearest populations."""

import math

import numpy as np

from evogauge.core.arrays import Array
from evogauge.stability.scores import rotations_onto, standardised

# The 95% quantile of a chi-square with two degrees of freedom.
_ELLIPSE_QUANTILE = -2 * math.log(0.05)


def aligned(replicates: Array, embedding: Array) -> Array:
    """The replicates turned onto the embedding, with its centre and size."""
    centre, scaled = embedding.mean(axis=0), standardised(replicates)
    return np.asarray(
        scaled @ rotations_onto(scaled, embedding - centre) * np.linalg.norm(embedding - centre) + centre
    )


def ellipses(clouds: Array) -> Array:
    """Samples x (major semi-axis, minor semi-axis, angle in degrees) for 95% on the first two components."""
    plane = np.pad(clouds[:, :, :2], ((0, 0), (0, 0), (0, max(0, 2 - clouds.shape[2])))).transpose(1, 0, 2)
    plane = plane - plane.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(plane.mT @ plane / (len(clouds) - 1))
    angles = np.degrees(np.arctan2(axes[:, 1, 1], axes[:, 0, 1])) % 180
    return np.column_stack([np.sqrt(_ELLIPSE_QUANTILE * np.maximum(variances[:, ::-1], 0)), angles])


def nearest_shares(clouds: Array, population_of: Array, populations: int) -> Array:
    """Samples x populations: how often each centroid is the nearest, where no sample counts in its own.

    `population_of` is -1 for the samples that belong to no centroid.
    """
    members = population_of[:, None] == np.arange(populations)
    sizes = members.sum(axis=0)
    # Without a sample, its population's centroid lies further off by this factor.
    stretch = np.where(members, sizes / np.maximum(sizes - 1, 1), 1) ** 2
    shares = np.zeros(members.shape)
    for cloud in clouds:
        centroids = members.T @ cloud / sizes[:, None]
        squares = (cloud**2).sum(axis=1)[:, None] - 2 * cloud @ centroids.T + (centroids**2).sum(axis=1)
        shares[
            np.arange(len(cloud)), np.where(members & (sizes == 1), np.inf, squares * stretch).argmin(axis=1)
        ] += 1
    return shares / len(clouds)
