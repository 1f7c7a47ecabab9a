"""A sparse logistic regression, its solutions, and the duality gap that certifies them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.esl.columns import Columns
from evogauge.esl.penalty import Blocks, Penalty
from evogauge.esl.response import Response


class Solution(NamedTuple):
    """`coefficients` are tasks x `features`; all others are 0. No solution is better by more than `gap`."""

    features: Array
    coefficients: Array
    intercepts: Array
    objective: float = np.inf
    gap: float = np.inf


class Certificate(NamedTuple):
    """`violations` are above 1 for the categories that would grow from 0; `excess` says so for blocks."""

    objective: float
    gap: float
    correlations: Array
    excess: Array
    violations: Array


@dataclass(frozen=True)
class Problem:
    columns: Columns
    blocks: Blocks
    response: Response

    def narrowed(self, features: Array) -> "Problem":
        columns = self.columns.take(self.blocks.columns_of(features))
        return Problem(columns, self.blocks.narrowed(features), self.response)

    def correlate(self, residuals: Array) -> Array:
        return self.columns.correlate(residuals, self.blocks.starts, self.blocks.stops)

    def parts(self, coefficients: Array) -> Array:
        return self.columns.parts(coefficients, self.blocks.starts, self.blocks.stops)

    def scores(self, coefficients: Array, intercepts: Array) -> Array:
        return np.asarray(self.parts(coefficients).sum(axis=0) + intercepts[:, None])

    def null_solution(self) -> Solution:
        intercepts = self.response.null_intercepts()
        return Solution(np.empty(0, np.int64), np.empty((len(intercepts), 0)), intercepts)

    @cached_property
    def _null_correlations(self) -> Array:
        scores = self.response.null_intercepts()[:, None] + np.zeros_like(self.response.weights)
        return self.correlate(self.response.derivatives(scores)[0])

    def entry_penalties(self, l1: float) -> Array:
        """For each block, the l2 below which it would enter the empty model."""
        return np.asarray(self.blocks.norms(self._null_correlations, l1) / self.blocks.weights)

    def penalty_at(self, r1: float, r2: float, r3: float = 0.0, ridge: float = 0.0) -> Penalty:
        """Each ratio is a share of the least penalty that, with those before it, leaves no coefficient."""
        blocks, correlations = self.blocks, self._null_correlations
        l1 = r1 * float(max(correlations.max(initial=0), -correlations.min(initial=0)))
        entries = self.entry_penalties(l1)
        l2 = r2 * float(entries.max(initial=0))
        rest = blocks.category_norms(np.maximum(entries - l2, 0) * blocks.weights)
        return Penalty(l1, l2, r3 * float((rest / blocks.category_weights).max(initial=0)), float(ridge))

    def certify(self, scores: Array, cost: float, penalty: Penalty) -> Certificate:
        """For the coefficients that give `scores` at the penalty's `cost`."""
        blocks, response = self.blocks, self.response
        residuals = response.dual_point(scores)
        correlations = self.correlate(residuals)
        excess = np.maximum(blocks.norms(correlations, penalty.l1) - penalty.l2 * blocks.weights, 0)
        pull, allowed = blocks.category_norms(excess), penalty.l3 * blocks.category_weights
        # Scaling the residuals by a lowers `pull` to a * pull - (1 - a) * floor or less.
        floor = np.full(len(pull), np.inf)
        np.minimum.at(floor, blocks.categories, penalty.l1 + penalty.l2 * blocks.weights + 1e-100)
        violations = 1 + (pull - allowed) / (allowed + floor)
        dual = response.dual_value(residuals / violations.max(initial=1))
        if penalty.ridge:
            beyond = np.maximum(pull - allowed, 0)
            dual = max(dual, response.dual_value(residuals) - beyond @ beyond / (2 * penalty.ridge))
        objective = response.loss(scores) + cost
        return Certificate(objective, max(float(objective - dual), 0.0), correlations, excess, violations)
