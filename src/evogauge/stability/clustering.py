"""k-means on each replicate, the choice of k, and how well the clusterings agree."""

import math

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.core.seeds import generator

_STARTS = 10
_FEWEST_CLUSTERS = 3
_SAMPLES_FOR_BIC = 2000


def k_means(points: Array, clusters: int, random: np.random.Generator) -> tuple[Array, float]:
    """The labels and the sum of squares of the best of ten k-means++ starts."""
    columns = np.ascontiguousarray(points.T)
    labels, scratch = np.zeros((_STARTS, len(points)), np.int64), np.empty((2, len(points)))
    centres = np.empty((clusters, len(columns) + 1))
    costs = [
        _lloyd(columns, lots, centres, scratch[0], scratch[1], own)
        for lots, own in zip(random.random((_STARTS, clusters)), labels, strict=True)
    ]
    return labels[np.argmin(costs)], min(costs)


@kernel
def _lloyd(
    columns: Array, lots: Array, centres: Array, nearest: Array, distances: Array, labels: Array
) -> float:
    """The last column of `centres` counts the members."""
    dimensions, samples = columns.shape
    cost = 0.0
    for iteration in range(100):
        previous, cost = cost, float(samples)
        for i in range(samples):
            nearest[i] = 1e300 if iteration else 1.0
        for cluster in range(len(centres)):
            if not iteration:
                chosen, left = 0, lots[cluster] * cost - nearest[0]
                while left > 0 and chosen < samples - 1:
                    chosen += 1
                    left -= nearest[chosen]
                for d in range(dimensions):
                    centres[cluster, d] = columns[d, chosen]
            for i in range(samples):
                distances[i] = 0
            for d in range(dimensions):
                centre = centres[cluster, d]
                for i in range(samples):
                    distances[i] += (columns[d, i] - centre) ** 2
            for i in range(samples):
                is_nearer = (distances[i] < nearest[i]) | (cluster == 0)
                labels[i] = cluster if is_nearer else labels[i]
                nearest[i] = distances[i] if is_nearer else nearest[i]
            if not iteration or cluster == len(centres) - 1:
                cost = 0.0
                for i in range(samples):
                    cost += nearest[i]
        if iteration and previous - cost <= 1e-6 * cost:
            break
        for cluster in range(len(centres)):
            centres[cluster, dimensions] = 0
        for i in range(samples):
            centres[labels[i], dimensions] += 1
            for d in range(dimensions):
                centres[labels[i], d] += (columns[d, i] - centres[labels[i], d]) / centres[
                    labels[i], dimensions
                ]
    return cost


def choose_clusters(points: Array, most: int, seed: int) -> int:
    """The k from 3 to `most` with the least BIC, for spherical clusters of one variance."""
    random = generator(seed, "clusters")
    points = points[random.permutation(len(points))[:_SAMPLES_FOR_BIC]]
    samples, dimensions = points.shape
    criteria: dict[int, float] = {}
    for clusters in range(min(_FEWEST_CLUSTERS, most), most + 1):
        labels, cost = k_means(points, clusters, random)
        sizes = np.unique(labels, return_counts=True)[1]
        deviance = samples * dimensions * math.log(cost + 1e-12) - 2 * sizes @ np.log(sizes)
        criteria[clusters] = deviance + clusters * (dimensions + 1) * math.log(samples)
        if clusters > min(criteria, key=criteria.__getitem__) + 8:
            break
    return min(criteria, key=criteria.__getitem__)


def cluster_stability(labels: Array) -> float:
    """The mean Fowlkes-Mallows index over all pairs of replicates."""
    count, clusters = len(labels), labels.max() + 1

    def pairs_within(codes: Array) -> Array:
        offsets = (codes.max() + 1) * np.arange(len(codes))[:, None]
        sizes = np.bincount((codes + offsets).ravel(), minlength=len(codes) * (codes.max() + 1)).reshape(
            len(codes), -1
        )
        return np.asarray((sizes * (sizes - 1.0)).sum(axis=1))

    own = pairs_within(labels)
    indices = [
        pairs_within(labels[first] * clusters + labels[first + 1 :])
        / np.sqrt(np.maximum(own[first] * own[first + 1 :], 1))
        for first in range(count - 1)
    ]
    return float(np.concatenate(indices).mean())
