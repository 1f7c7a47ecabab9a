import numpy as np
import pytest

import evogauge as eg
from evogauge.realism.features import feature_names
from evogauge.realism.randomness import ent_measures, order_measures

ENT = ("change_entropy", "compression", "chi_square", "mean_changes", "monte_carlo_pi", "serial_correlation")


@pytest.mark.parametrize(
    ("counts", "printed"),
    [
        (list(b"abcdeffhhhz\0\0\1\2\3\377\377"), [3.572431, 55, 408.666667, 91.611111, 4.0, 0.460814]),
        (
            [index * index % 251 for index in range(1000)],
            [6.975178, 12, 1036.736, 118.442, 3.180723, 0.013178],
        ),
        (
            [index % 3 // 2 * (index % 7) for index in range(500)],
            [1.594892, 80, 66841.312, 0.99, 4.0, -0.297189],
        ),
    ],
)
def test_measures_equal_those_that_ent_prints(counts, printed):
    assert [ent_measures(np.array(counts))[name] for name in ENT] == pytest.approx(printed, abs=1e-6)


def test_counts_are_not_capped():
    found = ent_measures(np.array([0, 300, 1000, 255]))
    assert (found["mean_changes"], found["change_entropy"]) == (388.75, 2)
    assert ent_measures(np.zeros(5, int))["serial_correlation"] == 0


def test_order_measures_see_what_a_shuffle_hides():
    random, gaps = np.random.default_rng(0), np.zeros(3000)
    rates = np.tile([1, 0.5, 4], 1000) * np.repeat([3, 1, 0, 1, 3], [300, 1100, 100, 1200, 300])
    counts = random.poisson(rates)
    found, shuffled = order_measures(counts, gaps), order_measures(random.permutation(counts), gaps)
    centred = counts - counts.mean()
    assert found["lag_3"] == pytest.approx(
        sum(centred[i] * centred[i - 3] for i in range(3000)) / (centred**2).sum()
    )
    assert found["codon_period"] == pytest.approx(
        np.var([counts[i::3].mean() for i in range(3)]) / counts.var()
    )
    for name in ("lag_3", "lags_10_to_30", "codon_period", "ends_against_middle"):
        assert found[name] > 0.15 > 2 * abs(shuffled[name])
    assert found["longest_constant_run"] > 10 > 2 > shuffled["longest_constant_run"]


def test_features_of_a_small_alignment():
    rows = {"a": "AAGTCA-A", "b": "AAGTCC-A", "c": "CAGACAGA", "d": "CATATCGA", "e": "CATTTCGR"}
    found = eg.realism_features(rows)
    assert list(found.features) == feature_names(True)
    assert found.changes.sum() == eg.parsimony_tree(rows, searches=10).score
    assert found.changes[[0, 1, 6, 7]].tolist() == [1, 0, 0, 0]
    assert found.counts[6:].tolist() == [[0, 0, 3, 0, 2], [4, 0, 0, 0, 1]]
    assert found.features["branch_sum"] == pytest.approx(7 * found.features["branch_mean"])
    other = eg.realism_features(
        {name: row.replace("T", "u").replace("-", "N") for name, row in rows.items()}, branch_lengths=False
    )
    assert other.features == {name: found.features[name] for name in feature_names(False)}


@pytest.mark.parametrize("rows", [["A", "A"], ["AC", "AG", "AT"], ["ACGT"] * 5, ["M-", "K-", "L-", "ME"]])
def test_degenerate_alignments_have_finite_features(rows):
    found = eg.realism_features(dict(enumerate(rows)), branch_lengths=len(rows) > 2)
    assert np.isfinite(list(found.features.values())).all()
