import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

import evogauge as eg
from evogauge.esl import sensitivity
from evogauge.esl.columns import BitColumns, DenseColumns
from evogauge.esl.early_stop import take_steps
from evogauge.esl.penalty import Penalty, make_blocks
from evogauge.esl.problem import Problem
from evogauge.esl.response import Response
from evogauge.esl.solver import solve
from tests import naive_esl

pytestmark = pytest.mark.usefixtures("one_blas_thread")


def random_data(seed, species=40, genes=6, width=8, tasks=1):
    random = np.random.default_rng(seed)
    x = (random.random((species, genes * width)) < random.uniform(0.1, 0.7, genes * width)).astype(float)
    scores = (random.normal(size=(tasks, x.shape[1])) * (random.random(x.shape[1]) < 0.3)) @ x.T
    signs = np.where(
        scores + random.normal(size=scores.shape) > np.median(scores, axis=1)[:, None], 1.0, -1.0
    )
    weights = random.uniform(0.5, 1, signs.shape) * (random.random(signs.shape) > 0.1)
    return x, signs, weights / weights.sum(axis=1, keepdims=True), np.repeat(np.arange(genes), width)


def problem_of(x, signs, weights, genes, categories=()):
    sizes = np.bincount(genes)
    blocks, _ = make_blocks(np.append(0, sizes.cumsum()), np.sqrt(sizes), categories)
    return Problem(BitColumns.of(x.T), blocks, Response(signs, weights))


def full(solution, problem):
    coefficients = np.zeros((len(solution.intercepts), problem.blocks.bounds[-1]))
    coefficients[:, solution.features] = solution.coefficients
    return coefficients


@pytest.mark.parametrize("species", [3, 63, 64, 65, 200])
def test_bit_products_equal_dense_ones(species):
    random = np.random.default_rng(species)
    values = random.integers(2, size=(300, species))
    bits, dense = BitColumns.of(values), DenseColumns(values.astype(float))
    starts, stops, residuals = (
        np.array([150, 0, 7]),
        np.array([300, 140, 7]),
        random.normal(size=(2, species)),
    )
    np.testing.assert_allclose(
        bits.correlate(residuals, starts, stops),
        residuals @ values[[*range(150, 300), *range(140)]].T,
        atol=1e-12,
    )
    sparse = random.normal(size=(2, 290)) * (random.random((2, 290)) < 0.7)
    np.testing.assert_allclose(
        bits.parts(sparse, starts, stops), dense.parts(sparse, starts, stops), atol=1e-12
    )
    bounds, scales = np.array([0, 200, 201, 290]), np.array([0.5, 0.0, 3.0])
    np.testing.assert_allclose(
        bits.gram(sparse, bounds, scales), dense.take(np.arange(290)).gram(sparse, bounds, scales)
    )


@pytest.mark.parametrize("tasks", [1, 3])
@pytest.mark.parametrize(
    "ratios",
    [
        (0.2, 0, 0, 0),
        (0, 0.3, 0, 0),
        (0.1, 0.2, 0, 0),
        (0.2, 0.1, 0, 0.5),
        (0.1, 0.1, 0.3, 0),
        (0, 0, 0, 0.1),
    ],
)
def test_optimum_equals_that_of_plain_descent(ratios, tasks):
    x, signs, weights, genes = random_data(tasks, tasks=tasks)
    # Gene 2 is in two categories, and the second category lies within the third.
    categories = [[0, 1, 2], [2, 3], [2, 3, 4]] if ratios[2] else []
    problem = problem_of(x, signs, weights, genes, categories)
    penalty, blocks = problem.penalty_at(*ratios), problem.blocks
    solution = solve(problem, penalty)
    features = np.arange(blocks.bounds[-1])
    copies, owners = x[:, blocks.columns_of(features)], blocks.owners(features)
    labels = owners, blocks.categories[owners]
    slow = naive_esl.descend(copies, signs, weights, *labels, penalty, 2000)
    value = naive_esl.objective(
        copies, signs, weights, full(solution, problem), solution.intercepts, *labels, penalty
    )
    assert solution.gap <= 1e-7
    assert value == pytest.approx(solution.objective, abs=1e-12)
    assert value == pytest.approx(
        naive_esl.objective(copies, signs, weights, *slow, *labels, penalty), abs=1e-6
    )


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("most_for_a_matrix", [0, 300])
def test_converges_anywhere_and_the_gap_bounds_the_error(seed, most_for_a_matrix, monkeypatch):
    monkeypatch.setattr(sensitivity, "_MOST_FOR_A_MATRIX", most_for_a_matrix)
    random = np.random.default_rng(seed)
    data = random_data(
        seed,
        int(random.integers(14, 130)),
        int(random.integers(2, 40)),
        int(random.integers(1, 20)),
        1 + seed % 3 // 2,
    )
    problem = problem_of(*data, [[0, 1]])
    ratios = 10 ** random.uniform(-3, 0, 4) * (np.arange(4) != seed % 5)
    penalty = problem.penalty_at(*ratios[:3], ratios[3] * (seed % 2))
    best, early = solve(problem, penalty), take_steps(problem, penalty, 5)
    assert best.gap <= 1e-7
    assert -1e-7 <= early.objective - best.objective <= early.gap + 1e-12


def test_a_ratio_of_one_is_where_the_model_empties():
    problem = problem_of(*random_data(0), [[0, 1, 2], [2, 3]])
    for ratios in np.eye(3):
        before = np.cumsum(ratios[::-1])[::-1] * 0.1 * (1 - ratios)
        assert not len(solve(problem, problem.penalty_at(*(before + 1.001 * ratios))).features)
        assert len(solve(problem, problem.penalty_at(*(before + 0.99 * ratios))).features)


def test_equal_columns_and_genes_share_their_weight():
    x, signs, weights, genes = random_data(1)
    problem = problem_of(np.tile(x, 2), signs, weights, np.append(genes, genes + 6))
    for penalty in (problem.penalty_at(0.2, 0), problem.penalty_at(0.1, 0.3)):
        first, second = np.split(full(solve(problem, penalty), problem)[0], 2)
        assert first.any()
        np.testing.assert_array_equal(first, second)


def test_many_steps_reach_the_optimum():
    problem = problem_of(*random_data(2))
    penalty = Penalty(0.01, 0.005)
    assert take_steps(problem, penalty, 3000).objective == pytest.approx(
        solve(problem, penalty).objective, abs=1e-6
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("binary", [True, False])
def test_agrees_with_skglm(seed, binary):
    from skglm.datafits import Logistic, LogisticGroup
    from skglm.penalties import L1_plus_L2, WeightedL1GroupL2
    from skglm.solvers import GroupBCD, ProxNewton
    from skglm.utils.data import grp_converter

    x, signs, _, genes = random_data(seed)
    x = np.asfortranarray(x if binary else x + np.random.default_rng(seed).normal(0, 1, x.shape))
    centred, y = np.asfortranarray(x - x.mean(axis=0)), signs[0]
    # This penalty of skglm's takes no intercept. With every row's mirror image, the best one is 0.
    mirrored, both = np.vstack([x, 1 - x]), np.append(y, -y)
    ours = eg.EslClassifier(0.1, 0.2, groups=genes, tolerance=1e-12).fit(mirrored, both)
    (l1, l2), (indices, pointers) = ours.penalties_, grp_converter(8, 48)
    penalty = WeightedL1GroupL2(1.0, np.full(6, l2 * 8**0.5), np.full(48, l1), pointers, indices)
    solver = GroupBCD(tol=1e-9, ws_strategy="fixpoint")
    theirs = solver.solve(np.asfortranarray(mirrored - 0.5), both, LogisticGroup(pointers, indices), penalty)[
        0
    ]
    np.testing.assert_allclose(ours.coef_[0], theirs, atol=1e-5)
    ours = eg.EslClassifier(0.2, 0, ridge=0.05, balanced=False, tolerance=1e-12).fit(x, y)
    l1 = ours.penalties_[0]
    theirs = ProxNewton(tol=1e-9).solve(centred, y, Logistic(), L1_plus_L2(l1 + 0.05, l1 / (l1 + 0.05)))[0]
    np.testing.assert_allclose(ours.coef_[0], theirs[:-1], atol=1e-5)


def test_ridge_alone_equals_scikit_learn():
    x, signs, _, _ = random_data(4)
    ours = eg.EslClassifier(0, 0, ridge=0.1, tolerance=1e-11).fit(x, signs[0])
    theirs = LogisticRegression(C=1 / (0.1 * len(x)), class_weight="balanced", tol=1e-10).fit(x, signs[0])
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-5)


def test_scikit_learn_conventions():
    outcomes = {check["status"] for check in check_estimator(eg.EslClassifier(), on_skip=None, on_fail=None)}
    assert outcomes - {"skipped"} == {"passed"}
