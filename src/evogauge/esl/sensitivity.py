"""The linear system of a Newton step."""

from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.esl.problem import Problem

# Up to so many unknowns the matrix is formed. Past that, its cube would outweigh all else.
_MOST_FOR_A_MATRIX = 300
_MOST_ITERATIONS, _RESIDUAL = 1000, 1e-5


class Sensitivity(NamedTuple):
    """A = X J X', the derivative of the scores by the residuals; J is the proximal map's Jacobian.

    It is the sum of XX' over the columns with a coefficient, times their block's scale; of the squares of the
    `rays`; and of `offset` within each task.
    """

    problem: Problem
    coefficients: Array
    scales: Array
    rays: Array
    offset: float

    def solve(self, curvatures: Array, mismatch: Array) -> Array:
        """The x with x + A (curvatures * x) = mismatch."""
        if mismatch.size > _MOST_FOR_A_MATRIX:
            return self._iterate(curvatures, mismatch)
        matrix = self.rays.T @ self.rays
        for task, gram in enumerate(
            self.problem.columns.gram(self.coefficients, self.problem.blocks.bounds, self.scales)
        ):
            own = slice(task * len(gram), (task + 1) * len(gram))
            matrix[own, own] += gram + self.offset
        matrix *= curvatures.ravel()
        matrix.ravel()[:: len(matrix) + 1] += 1
        return np.linalg.solve(matrix, mismatch.ravel()).reshape(mismatch.shape)

    def _iterate(self, curvatures: Array, mismatch: Array) -> Array:
        """Conjugate gradients, in the inner product that the curvatures weight."""
        used = np.flatnonzero(self.coefficients.any(axis=0))
        active = self.problem.narrowed(used)
        scales = self.scales[self.problem.blocks.owners(used)] * (self.coefficients.take(used, axis=1) != 0)
        solution, residual = np.zeros_like(mismatch), mismatch.copy()
        direction, size = mismatch, np.vdot(mismatch, curvatures * mismatch)
        enough = _RESIDUAL**2 * size
        for _ in range(_MOST_ITERATIONS):
            if size <= enough:
                break
            pushed = curvatures * direction
            image = active.scores(scales * active.correlate(pushed), self.offset * pushed.sum(axis=1))
            image += direction + (self.rays @ pushed.ravel() @ self.rays).reshape(pushed.shape)
            length = size / np.vdot(pushed, image)
            solution += length * direction
            residual -= length * image
            last, size = size, np.vdot(residual, curvatures * residual)
            direction = residual + size / last * direction
        return solution
