"""Seeded tests of what the simulator draws, against the likelihood engine and against theory."""

import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import evogauge as eg
from evogauge.phylo.likelihood.engine import Engine
from evogauge.phylo.likelihood.patterns import Patterns
from evogauge.phylo.likelihood.topology import topology_of
from evogauge.phylo.models.codons import AMINO_ACID_OF, CODONS
from evogauge.simulate import substitution

LEAST_P = 1e-4
GTR = "GTR{1/3/0.8/1.2/3.5/1}+FU{0.4/0.1/0.2/0.3}"
FAMILIES = [
    "JC",
    "HKY{4}+FU{0.1/0.4/0.3/0.2}+I{0.3}",
    f"{GTR}+I{{0.2}}+G4{{0.6}}",
    f"{GTR}+R3{{0.1/1/5}}{{0.5/0.3/0.2}}",
    f"{GTR}+I{{0.1}}+GC{{1.5}}",
    "WAG+G4{0.5}",
    "LG+C10+I{0.1}+G2{1}",
    "C20",
    "MULTI5_MK+G4{2}",
    "MULTI4_ORDERED",
    "GTR2+FU{0.8/0.2}",
    "GY{0.3/2.5}+F3X4{.1/.2/.3/.4/.25/.25/.25/.25/.4/.1/.1/.4}+G2{1}",
]


def columns_of(alignment, model):
    if not model.startswith("GY"):
        return alignment.states().T
    number = {codon: index for index, codon in enumerate(CODONS)}
    return np.array(
        [[number[codon] for codon in re.findall("...", row)] for row in alignment.to_dict().values()]
    ).T


def engine_chances(patterns, tree, model):
    model = eg.parse_model(model.replace("+GC", "+G64"))
    count, taxon_of = len(patterns), np.full(len(tree.parents), -1)
    taxon_of[tree.tips] = range(tree.taxa)
    allowed = np.vstack([np.ones(model.states), np.eye(model.states)]).astype(bool)
    part = Patterns(
        "all", (patterns.T + 1).astype(np.uint8), allowed, np.ones(count), np.arange(count), np.arange(count)
    )
    topology = topology_of(tree.taxa, tree.parents, taxon_of, tree.lengths)
    return np.exp(Engine([part], [model.process()], topology).pattern_lnl()[0])


def chance_of_fit(counts, chances, total):
    """The cells that are rare, or not listed, are pooled."""
    counts, expected = np.array(counts), np.array(chances) * total
    common = expected >= 10
    counts, expected = (
        np.append(counts[common], total - counts[common].sum()),
        np.append(expected[common], total - expected[common].sum()),
    )
    return stats.chi2.sf(((counts - expected) ** 2 / np.maximum(expected, 1e-6)).sum(), len(counts) - 1)


def pattern_fit(tree, model, judged_by=None, sites=240_000):
    tree = eg.as_trees(tree)[0]
    pilot, sample = (
        columns_of(eg.simulate_alignment(tree, model, sites, seed=seed), model) for seed in (1, 2)
    )
    patterns, counts = np.unique(pilot, axis=0), Counter(map(tuple, sample.tolist()))
    observed = [counts[tuple(pattern)] for pattern in patterns.tolist()]
    return chance_of_fit(observed, engine_chances(patterns, tree, judged_by or model), len(sample))


@pytest.mark.parametrize("model", FAMILIES)
@pytest.mark.parametrize("way", ["jumps", "tables", "rows"])
def test_site_patterns_have_the_engines_probabilities(model, way, monkeypatch):
    monkeypatch.setattr(substitution, "_JUMP_COST", 1e-9 if way == "jumps" else 1e9)
    monkeypatch.setattr(substitution, "_DRAW_COST", 1e9 if way == "rows" else 0)
    assert pattern_fit("((a:0.1,b:0.5):0.07,c:0.02,d:0.3);", model) > LEAST_P


def test_the_pattern_test_sees_a_small_error():
    assert pattern_fit("((a:0.1,b:0.5):0.07,c:0.02,d:0.3);", f"{GTR}+G4{{0.6}}", f"{GTR}+G4{{0.7}}") < LEAST_P


def test_saturated_and_empty_branches():
    assert pattern_fit("(a:0,b:1e-9,(c:40,d:2):1);", f"{GTR}+G4{{2}}") > LEAST_P
    far = eg.simulate_alignment("(a:1e300,b:1e12);", "JC", 10_000).states()
    assert (far[0] == far[1]).mean() == pytest.approx(0.25, abs=0.02)


def c10_differences(length):
    """Each profile is an F81 model with one substitution per unit of time."""
    mixture = eg.parse_model("C10").mixture
    diversity = 1 - (np.array(mixture.profiles) ** 2).sum(axis=1)
    return mixture.weights @ (diversity * -np.expm1(-length / diversity))


@pytest.mark.parametrize(
    ("model", "differences"),
    [
        ("JC+I{0.4}", lambda t: 0.6 * 0.75 * -np.expm1(-4 / 3 * t / 0.6)),
        ("JC+GC{0.5}", lambda t: 0.75 * (1 - (1 + 4 / 3 * t / 0.5) ** -0.5)),
        ("Poisson+I{0.2}+GC{2}", lambda t: 0.8 * 0.95 * (1 - (1 + t / 0.8 / 0.95 / 2) ** -2)),
        ("C10", c10_differences),
    ],
)
@pytest.mark.parametrize("length", [0.05, 0.8, 4.0])
def test_distances_match_theory(model, differences, length):
    first, second = eg.simulate_alignment(f"(a:{length / 4},b:{3 * length / 4});", model, 200_000).residues
    assert stats.binomtest(int((first != second).sum()), 200_000, differences(length)).pvalue > LEAST_P


@pytest.mark.parametrize("model", ["JC+I{0.2}+G4{0.7}", "JC+I{0.2}+GC{0.7}"])
def test_correlated_rates_keep_their_distribution_and_drive_the_changes(model):
    loose, tied = (
        eg.simulate_alignment("(a:0.01,b:0.01);", model, 300_000, rate_correlation=r) for r in (0, 0.9)
    )
    assert stats.ks_2samp(loose.site_rates, tied.site_rates[::60]).pvalue > LEAST_P
    assert tied.site_rates.mean() == pytest.approx(1, abs=0.04)
    lag = [stats.spearmanr(each.site_rates[1:], each.site_rates[:-1]).statistic for each in (loose, tied)]
    assert abs(lag[0]) < 0.01
    assert 0.8 < lag[1] < 0.9
    changed = tied.residues[0] != tied.residues[1]
    assert tied.site_rates[changed].min() > 0
    assert changed.sum() == pytest.approx((0.75 * -np.expm1(-4 / 3 * 0.02 * tied.site_rates)).sum(), rel=0.05)


def test_omega_is_the_ratio_of_rates():
    def ratio(omega):
        rows = eg.simulate_alignment("(a:0,b:0.02);", f"GY{{{omega}/2}}", 3_000_000).to_dict().values()
        pairs = [(a, b) for a, b in zip(*(re.findall("...", row) for row in rows), strict=True) if a != b]
        silent = sum(AMINO_ACID_OF[a] == AMINO_ACID_OF[b] for a, b in pairs)
        assert len(pairs) == pytest.approx(20_000, rel=0.04)
        return (len(pairs) - silent) / silent

    assert ratio(0.2) / ratio(1) == pytest.approx(0.2, rel=0.08)


@pytest.mark.parametrize("lengths", ["zipf{1.7/50}", "geometric{3}"])
@pytest.mark.parametrize("inserting", [True, False])
def test_indel_counts_and_lengths_match_their_rates(lengths, inserting):
    indels = f"0.02,0,{lengths}" if inserting else f"0,0.02,{lengths}"
    alignment = eg.simulate_alignment("(a:0,b:0.01);", "JC", 20_000_000, indels=indels)
    runs = Counter(map(len, re.findall("-+", alignment.sequence("a" if inserting else "b"))))
    assert (
        stats.poisson(4000).interval(1 - LEAST_P)[0]
        < runs.total()
        < stats.poisson(4000).interval(1 - LEAST_P)[1]
    )
    sizes = np.arange(1, 51)
    chances = sizes**-1.7 / (sizes**-1.7).sum() if "zipf" in lengths else stats.geom(1 / 3).pmf(sizes)
    assert chance_of_fit([runs[size] for size in sizes], chances, runs.total()) > LEAST_P


def test_ends_are_deleted_and_extended_like_the_middle():
    mean = eg.Lengths().chances() @ np.arange(1, 51)
    lost = np.mean(
        [
            each.residues[1] == ord("-")
            for each in eg.simulate_alignments("(a:0,b:1);", "JC", 6, indels="0,0.05", replicates=20_000)
        ],
        axis=0,
    )
    np.testing.assert_allclose(lost, -np.expm1(-0.05 * mean), rtol=0.06)
    grown = [
        each.sites
        for each in eg.simulate_alignments("(a:0,b:1);", "JC", 2, indels="0.5,0,zipf{0/1}", replicates=10_000)
    ]
    assert np.mean(grown) + 1 == pytest.approx(3 * np.exp(0.5), rel=0.015)


def test_the_first_replicate_is_like_the_rest():
    def summaries(number, seed):
        alignment = eg.simulate_alignment(
            "(a:0.2,b:0.2);", "JC+G4{0.5}", 100, indels="0.1", replicate=number, seed=seed
        )
        return (
            alignment.sites,
            (alignment.residues[0] == alignment.residues[1]).mean(),
            alignment.site_rates.mean(),
        )

    firsts, others = (
        np.array([summaries(1, seed) for seed in range(600)]),
        np.array([summaries(n, 0) for n in range(2, 602)]),
    )
    assert stats.ks_2samp(firsts, others).pvalue.min() > LEAST_P


def test_random_trees_match_theory():
    trees = [eg.simulate_tree(8, birth=2, replicate=number) for number in range(1, 3001)]
    # With k lineages a Yule tree waits 1 / (k x birth), and it has n / 3 cherries.
    assert np.mean([np.nansum(tree.lengths) for tree in trees]) == pytest.approx(7 / 2, rel=0.03)
    assert np.mean([(np.bincount(tree.parents[tree.tips]) == 2).sum() for tree in trees]) == pytest.approx(
        8 / 3, rel=0.02
    )
    # Given two tips, the split's age is the least of two points with the density (b - d)^2 e / (b - d e)^2
    # x b.
    ages = [eg.simulate_tree(2, 2, 1.5, replicate=number).lengths[1] for number in range(1, 3001)]
    assert (
        stats.kstest(
            ages, lambda t: 1 - (1 - 2 * -np.expm1(-0.5 * t) / (2 - 1.5 * np.exp(-0.5 * t))) ** 2
        ).pvalue
        > LEAST_P
    )
    tall = eg.simulate_tree(30, 2, 1, height=5)
    depths = np.zeros(59)
    for node in range(1, 59):
        depths[node] = depths[tall.parents[node]] + tall.lengths[node]
    np.testing.assert_allclose(depths[tall.tips], 5)


def test_fit_indels_recovers_planted_parameters():
    tree, errors, covered = eg.simulate_tree(24, birth=8), [], []
    for seed, (inserted, deleted, exponent) in enumerate(
        [(0.01, 0.04, 1.3), (0.035, 0.01, 1.8), (0.02, 0.02, 1.5)]
    ):
        alignment = eg.simulate_alignment(
            tree, "JC", 1500, indels=f"{inserted},{deleted},zipf{{{exponent}}}", seed=seed
        )
        fit = eg.fit_indels(alignment, tree, draws=30_000, keep=50)
        truth = dict(zip(fit.intervals, (inserted, deleted, exponent, exponent, 1500), strict=True))
        errors.append([abs(getattr(fit, name) - value) for name, value in truth.items()])
        covered += [low <= truth[name] <= high for name, (low, high) in fit.intervals.items()]
    assert (np.mean(errors, axis=0) < [0.004, 0.004, 0.15, 0.15, 60]).all()
    assert np.mean(covered) >= 0.8


def test_the_density_follows_its_fits(shared):
    path = shared / "models/indel/hogenom_sparta_rim.csv"
    fits, random = np.loadtxt(path, delimiter=",", skiprows=1)[:, [5, 4, 2, 1, 3]], np.random.default_rng(0)
    density = eg.indel_density(path)
    drawn = np.array([density.values(random) for _ in range(4000)])
    assert stats.ks_2samp(fits, drawn).statistic.max() < 0.15
    np.testing.assert_allclose(stats.spearmanr(drawn).statistic, stats.spearmanr(fits).statistic, atol=0.12)
    assert drawn[:, :2].max() <= 0.05
    assert not np.isin(drawn[:, 0], fits[:, 0]).any()
