"""The solver for one working set: proximal point steps, each by semismooth Newton steps on its dual.

The dual has one unknown per species, however many columns there are (Zhang, Zhang, Sun and Toh 2020).
Every step treats equal columns and equal genes alike, so ties come out even, in any order.
"""

from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.esl.penalty import Penalty
from evogauge.esl.problem import Problem
from evogauge.esl.sensitivity import Sensitivity

FIRST_STEP = 1.0
_GROWTH, _LONGEST_STEP = 8.0, 1e7
# The intercept's steps are this much longer, since it has to offset many uncentred columns.
_INTERCEPT_STEP = 100.0
_MOST_STEPS, _MOST_NEWTON_STEPS = 60, 40
# A proximal step is good enough once its error is this share of its length.
_ERROR_SHARE = 0.5
_ROUNDING = 1e-14


class Iterate(NamedTuple):
    coefficients: Array
    intercepts: Array
    scores: Array
    step: float


class _Point(NamedTuple):
    """A dual point, as the scores `guess` that have its residuals, and the coefficients that it implies."""

    guess: Array
    value: float
    residuals: Array
    curvatures: Array
    coefficients: Array
    intercepts: Array
    norms: Array
    factors: Array
    category_factors: Array


def minimise(problem: Problem, penalty: Penalty, start: Iterate, tolerance: float) -> Iterate:
    """Improve `start` until the duality gap is within `tolerance`."""
    current = start
    for _ in range(_MOST_STEPS):
        current = _proximal_step(problem, penalty, current)
        cost = problem.blocks.cost(current.coefficients, penalty)
        if problem.certify(current.scores, cost, penalty).gap <= tolerance:
            break
    return current


def _proximal_step(problem: Problem, penalty: Penalty, start: Iterate) -> Iterate:
    point = _evaluate(problem, penalty, start, start.scores)
    for count in range(_MOST_NEWTON_STEPS):
        parts = problem.parts(point.coefficients)
        scores = parts.sum(axis=0) + point.intercepts[:, None]
        mismatch = scores - point.guess
        error = np.vdot(point.residuals - problem.response.derivatives(scores)[0], mismatch)
        moved = point.coefficients - start.coefficients
        if error <= _ERROR_SHARE * np.vdot(moved, moved) / start.step + _ROUNDING**2:
            step = min(start.step * (_GROWTH if count < 8 else 2), _LONGEST_STEP)
            return Iterate(point.coefficients, point.intercepts, scores, step)
        direction = _sensitivity(problem, penalty, start.step, point, parts).solve(point.curvatures, mismatch)
        slope = np.vdot(point.curvatures * direction, mismatch)
        length = 1.0
        while True:
            trial = _evaluate(problem, penalty, start, point.guess + length * direction)
            if trial.value <= point.value - 1e-4 * length * slope + _ROUNDING or length < 1e-9:
                break
            length *= 0.3
        point = trial
    return start._replace(step=start.step / _GROWTH**2)


def _evaluate(problem: Problem, penalty: Penalty, start: Iterate, guess: Array) -> _Point:
    step = start.step
    residuals, curvatures, conjugate = problem.response.derivatives(guess)
    coefficients = problem.correlate(step * residuals)
    coefficients += start.coefficients
    norms, *factors = problem.blocks.shrink(coefficients, penalty, step)
    intercepts = start.intercepts + step * _INTERCEPT_STEP * residuals.sum(axis=1)
    squares = (1 + step * penalty.ridge) * (norms @ norms) + intercepts @ intercepts / _INTERCEPT_STEP
    value = conjugate + squares / (2 * step)
    return _Point(guess, value, residuals, curvatures, coefficients, intercepts, norms, *factors)


def _sensitivity(problem: Problem, penalty: Penalty, step: float, point: _Point, parts: Array) -> Sensitivity:
    blocks, scale = problem.blocks, step / (1 + step * penalty.ridge)
    shared = point.category_factors[blocks.categories]
    live = point.norms.nonzero()[0]
    parts = parts[live].reshape(len(live), point.guess.size)
    # Along its own direction a block, or a category, does not shrink.
    rays = parts * (np.sqrt(scale * shared * (1 - point.factors))[live] / point.norms[live])[:, None]
    if penalty.l3:
        names, members = np.unique(blocks.categories[live], return_inverse=True)
        sums = np.zeros((len(names), parts.shape[1]))
        np.add.at(sums, members, parts)
        lengths = (
            np.sqrt(scale * (1 - point.category_factors[names])) / blocks.category_norms(point.norms)[names]
        )
        rays = np.concatenate([rays, sums * lengths[:, None]])
    return Sensitivity(
        problem, point.coefficients, scale * shared * point.factors, rays, step * _INTERCEPT_STEP
    )
