"""The published solver: a fixed number of FISTA steps from zero, with the step rule of SLEP."""

import math

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.esl.penalty import Penalty
from evogauge.esl.problem import Problem, Solution

_NO_MOVE = 1e-20


def take_steps(problem: Problem, penalty: Penalty, steps: int) -> Solution:
    blocks, response, intercepts = problem.blocks, problem.response, problem.response.null_intercepts()
    coefficients = before = np.zeros((len(intercepts), blocks.bounds[-1]))
    scores = problem.scores(coefficients, intercepts)
    last_intercepts, last_scores = intercepts, scores
    curvature = 1 / np.count_nonzero(response.weights.any(axis=0))
    momentum, last_momentum = 1.0, 0.0
    for _ in range(steps):
        push = (last_momentum - 1) / momentum
        ahead_intercepts = intercepts + push * (intercepts - last_intercepts)
        ahead_scores = scores + push * (scores - last_scores)
        last_intercepts, last_scores, ahead_loss = intercepts, scores, response.loss(ahead_scores)
        residuals = response.derivatives(ahead_scores)[0]
        while True:
            # A failed step is rare, so the gradient is not kept for it: its array becomes the next model.
            trial = problem.correlate(residuals / curvature)
            _add_lookahead(trial.ravel(), coefficients.ravel(), before.ravel(), push)
            blocks.shrink(trial, penalty, 1 / curvature)
            shift = residuals.sum(axis=1) / curvature
            intercepts = ahead_intercepts + shift
            scores = problem.scores(trial, intercepts)
            moved = _squared_move(trial.ravel(), coefficients.ravel(), before.ravel(), push)
            distance = (moved + shift @ shift) / 2
            bend = response.loss(scores) - ahead_loss + np.vdot(residuals, scores - ahead_scores)
            if distance <= _NO_MOVE or bend <= distance * curvature:
                break
            curvature = max(2 * curvature, bend / distance)
        before, coefficients = coefficients, trial
        if distance <= _NO_MOVE:
            break
        last_momentum, momentum = momentum, (1 + math.sqrt(4 * momentum**2 + 1)) / 2
    del before
    certificate = problem.certify(scores, blocks.cost(coefficients, penalty), penalty)
    features = np.flatnonzero(coefficients.any(axis=0))
    return Solution(features, coefficients.take(features, axis=1), intercepts, *certificate[:2])


@kernel
def _add_lookahead(trial: Array, now: Array, before: Array, push: float) -> None:
    for index in range(len(trial)):
        trial[index] += now[index] + push * (now[index] - before[index])


@kernel
def _squared_move(trial: Array, now: Array, before: Array, push: float) -> float:
    total = 0.0
    for index in range(len(trial)):
        total += (trial[index] - now[index] - push * (now[index] - before[index])) ** 2
    return total
