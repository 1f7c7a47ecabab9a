"""The logistic loss, for one or several tasks."""

import math
from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel


def sigmoid(scores: Array) -> Array:
    probabilities: Array = np.exp(-np.logaddexp(0, -scores))
    return probabilities


@dataclass(frozen=True)
class Response:
    """Both are tasks x species. `signs` are 1 or -1. A task's `weights` sum to 1; 0 leaves a species out."""

    signs: Array
    weights: Array

    def loss(self, scores: Array) -> float:
        return float(np.vdot(self.weights, np.logaddexp(0, -self.signs * scores)))

    def null_intercepts(self) -> Array:
        share = (self.weights * (self.signs > 0)).sum(axis=1)
        return np.asarray(np.log(share / (1 - share)))

    def derivatives(self, scores: Array) -> tuple[Array, Array, float]:
        """The loss's negative gradient, its curvature, and its conjugate at that gradient."""
        return _derivatives(scores, self.signs, self.weights)

    def dual_point(self, scores: Array) -> Array:
        """The residuals, with those of the heavier class scaled down: a free intercept needs a sum of 0."""
        residuals = self.derivatives(scores)[0]
        above = np.maximum(residuals, 0)
        below = above - residuals
        up, down = (side.sum(axis=1, keepdims=True) + np.finfo(float).tiny for side in (above, below))
        return np.asarray(above * np.minimum(1, down / up) - below * np.minimum(1, up / down))

    def dual_value(self, residuals: Array) -> float:
        return _entropy(residuals, self.weights)


@kernel
def _derivatives(scores: Array, signs: Array, weights: Array) -> tuple[Array, Array, float]:
    residuals, curvatures = np.empty(signs.shape), np.empty(signs.shape)
    conjugate = 0.0
    for task in range(len(signs)):
        for row in range(signs.shape[1]):
            margin, weight = signs[task, row] * scores[task, row], weights[task, row]
            odds = math.exp(-abs(margin))
            rarer = odds / (1 + odds)
            residuals[task, row] = weight * signs[task, row] * (rarer if margin > 0 else 1 - rarer)
            curvatures[task, row] = weight * rarer * (1 - rarer)
            conjugate -= weight * (math.log1p(odds) + rarer * abs(margin))
    return residuals, curvatures, conjugate


@kernel
def _entropy(residuals: Array, weights: Array) -> float:
    entropy = 0.0
    for task in range(len(weights)):
        for row in range(weights.shape[1]):
            miss = abs(residuals[task, row]) / weights[task, row]
            if 0 < miss < 1:
                entropy -= weights[task, row] * (miss * math.log(miss) + (1 - miss) * math.log1p(-miss))
    return entropy
