"""The ridge refit of the chosen columns, with the standard errors of le Cessie and van Houwelingen 1992."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.limits import require_memory
from evogauge.esl.columns import BitColumns
from evogauge.esl.penalty import Penalty, make_blocks
from evogauge.esl.problem import Problem
from evogauge.esl.response import Response, sigmoid
from evogauge.esl.solver import solve
from evogauge.esl.study import Study
from evogauge.esl.terms import Terms


class Errors(NamedTuple):
    """Standard errors of each term's values, and of each gene's GSS."""

    terms: Array
    genes: Array


def refit(study: Study, response: Response, terms: Terms, ridge: float) -> tuple[Terms, Errors]:
    species = len(study.hypothesis.rows)
    require_memory(32 * species * (species + len(terms.genes)), "The refit's standard errors")
    values = np.ascontiguousarray(study.encoded.onehot.values(terms.sources)[:, study.hypothesis.rows])
    blocks, _ = make_blocks(np.array([0, len(values)]), np.ones(1))
    problem = Problem(BitColumns.of(values), blocks, response)
    solution = solve(problem, Penalty(0.0, 0.0, 0.0, ridge), None, study.settings.tolerance)
    coefficients = np.zeros_like(terms.values)
    coefficients[:, solution.features] = solution.coefficients
    probabilities = sigmoid(problem.scores(coefficients, solution.intercepts))
    term_errors, gene_variances = np.zeros_like(coefficients), np.zeros(study.genes)
    for task, (weights, p) in enumerate(zip(response.weights, probabilities, strict=True)):
        curvatures = weights * p * (1 - p)
        centred = values - (values @ curvatures / curvatures.sum())[:, None]
        # The coefficients' change for one standard deviation in each species' class, through a system of
        # the species' size: (X'DX + rI)^-1 X' = X' (DXX' + rI)^-1.
        system = curvatures[:, None] * (centred.T @ centred) + ridge * np.eye(len(weights))
        influence = centred @ np.linalg.solve(system, np.diag(np.sqrt(weights * curvatures)))
        term_errors[task] = np.linalg.norm(influence, axis=1)
        by_gene = np.zeros((study.genes, len(weights)))
        np.add.at(by_gene, terms.genes, np.sign(coefficients[task])[:, None] * influence)
        gene_variances += (by_gene**2).sum(axis=1)
    refitted = replace(terms, values=coefficients, intercepts=solution.intercepts)
    return refitted, Errors(term_errors, np.sqrt(gene_variances))
