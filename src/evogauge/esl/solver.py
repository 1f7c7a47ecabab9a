"""Solving to a duality gap, on working sets that grow from the strongest genes."""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.esl.columns import spans
from evogauge.esl.newton import FIRST_STEP, Iterate, minimise
from evogauge.esl.penalty import Penalty
from evogauge.esl.problem import Certificate, Problem, Solution

TOLERANCE = 1e-7
_MOST_ROUNDS = 100
_FEWEST_NEW = 6
# A column joins its gene in the working set from this share of the threshold on.
_NEAR = 0.8
# A round need not be exact while the working set is still wrong.
_GAP_SHARE = 0.01


def solve(
    problem: Problem, penalty: Penalty, start: Solution | None = None, tolerance: float = TOLERANCE
) -> Solution:
    features, coefficients, intercepts, *_ = start or problem.null_solution()
    working = problem.narrowed(features)
    current = Iterate(coefficients, intercepts, working.scores(coefficients, intercepts), FIRST_STEP)
    for round_ in range(_MOST_ROUNDS + 1):
        certificate = problem.certify(
            current.scores, working.blocks.cost(current.coefficients, penalty), penalty
        )
        used = current.coefficients.any(axis=0)
        active, coefficients = features[used], current.coefficients.compress(used, axis=1)
        if certificate.gap <= tolerance or round_ == _MOST_ROUNDS:
            break
        features = _working_set(problem, penalty, certificate, active)
        working = problem.narrowed(features)
        placed = np.zeros((len(coefficients), len(features)))
        placed[:, np.searchsorted(features, active)] = coefficients
        current = current._replace(coefficients=placed, step=max(FIRST_STEP, current.step / 64))
        current = minimise(working, penalty, current, max(_GAP_SHARE * certificate.gap, tolerance / 2))
    return Solution(active, coefficients, current.intercepts, certificate.objective, certificate.gap)


def _working_set(problem: Problem, penalty: Penalty, certificate: Certificate, active: Array) -> Array:
    """The active features, and those near to becoming so in the active and the most violated categories."""
    blocks = problem.blocks
    owners = blocks.owners(active)
    chosen = np.zeros(len(blocks.category_weights), bool)
    chosen[blocks.categories[owners]] = True
    waiting = np.where(chosen, 0, certificate.violations)
    places = min(max(_FEWEST_NEW, int(chosen.sum())), len(waiting))
    # By a threshold, not by rank, so that equal genes enter together.
    chosen |= (waiting >= np.partition(waiting, -places)[-places] * (1 - 1e-9)) & (waiting > 1)
    wanted = certificate.excess > 0
    wanted[owners] = True
    wanted &= chosen[blocks.categories]
    candidates = spans(blocks.bounds[:-1][wanted], blocks.bounds[1:][wanted])
    near = np.abs(certificate.correlations.take(candidates, axis=1)).max(axis=0) > _NEAR * penalty.l1
    near[np.searchsorted(candidates, active)] = True
    return np.asarray(candidates[near])
