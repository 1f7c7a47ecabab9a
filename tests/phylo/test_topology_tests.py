import numpy as np
import pytest
from scipy.stats import norm

import evogauge as eg
from evogauge.phylo.rell import FULL_SIZE, SCALES, rell_scores
from evogauge.phylo.topology_tests import run_tests
from tests.shared_data import table


def verdicts_on(pattern_lnl, weights, even_ties=True):
    return run_tests(pattern_lnl, weights, rell_scores(pattern_lnl, [weights], 10_000, 0, 1), 0, even_ties)


def test_rell_samples_have_the_multinomial_moments():
    random = np.random.default_rng(0)
    values, weights = random.normal(size=40) - 1, random.integers(1, 9, 40)
    arguments = np.stack([0 * values, values]), [weights[:10], weights[10:]], 10_000, 0
    scores = rell_scores(*arguments, 1)
    assert (scores == rell_scores(*arguments, 3)).all()
    variance = sum(
        w.sum() * np.cov(v, fweights=w, ddof=0)
        for v, w in zip(np.split(values, [10]), arguments[1], strict=True)
    )
    np.testing.assert_allclose(scores[:, :, 1].mean(axis=1), SCALES * (values @ weights), rtol=0.02)
    np.testing.assert_allclose(scores[:, :, 1].var(axis=1), SCALES * variance, rtol=0.06)


def test_with_two_trees_every_p_value_is_the_normal_tail():
    differences = np.random.default_rng(1).normal(size=2000)
    differences += -1.3 / np.sqrt(2000) - differences.mean()
    values = verdicts_on(np.stack([0 * differences, differences]), np.ones(2000, int)).values
    for test in ("bp_rell", "kh", "sh", "wkh", "wsh", "elw", "au"):
        assert values[test][1] == pytest.approx(norm.cdf(-1.3 / differences.std()), abs=0.015), test


def test_weighted_sh_equals_its_twin():
    random = np.random.default_rng(2)
    pattern_lnl, weights = random.normal(size=(6, 50)) * random.random((6, 1)), random.integers(1, 5, 50)
    sample = rell_scores(pattern_lnl, [weights], 10_000, 0, 1)[FULL_SIZE]
    centred, lnl = sample - sample.mean(axis=0), pattern_lnl @ weights
    for tree, found in enumerate(verdicts_on(pattern_lnl, weights).values["wsh"]):
        others = [other for other in range(6) if other != tree]
        spread = [
            np.sqrt(weights.sum() * np.cov(pattern_lnl[o] - pattern_lnl[tree], fweights=weights, ddof=0))
            for o in others
        ]
        resampled = ((centred[:, others] - centred[:, [tree]]) / spread).max(axis=1)
        assert found == pytest.approx(np.mean(resampled >= max((lnl[others] - lnl[tree]) / spread)), abs=1e-3)


def test_ties_in_bp_rell():
    pattern_lnl, weights = np.random.default_rng(3).normal(size=(3, 30)) * 1e-4, np.ones(30, int)
    assert verdicts_on(pattern_lnl, weights).values["bp_rell"] == pytest.approx([1 / 3] * 3, abs=0.02)
    # The second leads with chance 1/2; the third then with 1/3, or else with 1/2.
    assert verdicts_on(pattern_lnl, weights, False).values["bp_rell"] == pytest.approx(
        [1 / 4, 1 / 3, 5 / 12], abs=0.02
    )


def iqtree_plausible(path):
    verdicts = {}
    for words in map(str.split, path.read_text().splitlines()):
        if words and words[0].isdigit():
            verdicts[words[0]] = verdicts[words[3]] if words[1] == "=" else "-" not in words
    return list(verdicts.values())


def test_the_plausible_set_and_label_agree_with_iqtree(shared, unpacked):
    agreement, errors = [], []
    for label in table(shared / "difficulty/labels.tsv"):
        folder = unpacked("difficulty/searches") / label["id"]
        result = eg.measure_difficulty(folder / "alignment.fasta", trees=folder / "ml_trees.nwk")
        errors.append(abs(result.difficulty - float(label["difficulty"])))
        if result.unique_all > 1:
            agreement.append(
                np.mean(result.tests.table["plausible"] == iqtree_plausible(folder / "topology_tests.txt"))
            )
    print(f"agreement {np.mean(agreement):.4f} on {len(agreement)}, label error {np.mean(errors):.4f}")
    assert np.mean(agreement) >= 0.9
    assert np.mean(errors) <= 0.025
