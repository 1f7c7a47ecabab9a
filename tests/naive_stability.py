"""Slow, obvious twins for the stability analysis, and genotypes to try them on."""

import itertools

import numpy as np
from scipy.spatial import procrustes

import evogauge as eg
from evogauge.data.genotypes import pack
from evogauge.formats.genotypes.lists import snps_of


def random_calls(populations=3, each=12, snps=600, drift=0.1, missing=0.05, seed=0):
    """Samples x SNPs under the Balding-Nichols model, with NaN for a missing call."""
    random = np.random.default_rng(seed)
    ancestral, shape = random.uniform(0.1, 0.9, snps), (1 - drift) / drift
    frequencies = random.beta(ancestral * shape, (1 - ancestral) * shape, (populations, snps))
    calls = random.binomial(2, np.repeat(frequencies, each, axis=0)).astype(float)
    calls[random.random(calls.shape) < missing] = np.nan
    return calls


def as_genotypes(calls, each=12, chromosomes=None):
    samples, count = calls.shape
    snps = snps_of(
        [f"rs{j}" for j in range(count)],
        chromosomes or ["1"] * count,
        np.zeros(count),
        np.arange(count) + 1,
        ["A"] * count,
        ["G"] * count,
    )
    populations = tuple(f"P{i // each}" for i in range(samples))
    return eg.Genotypes(
        tuple(f"s{i}" for i in range(samples)),
        populations,
        ("U",) * samples,
        snps,
        pack(np.nan_to_num(calls, nan=3).T),
    )


def smartpca(calls, reference, components):
    means = np.nanmean(calls[reference], axis=0)
    x = np.nan_to_num((calls - means) / np.sqrt(means / 2 * (1 - means / 2)))
    vectors = np.linalg.eigh(x[reference] @ x[reference].T)[1][:, ::-1][:, :components]
    loadings = x[reference].T @ vectors
    placed = np.array(
        [np.linalg.lstsq(loadings[has], row[has])[0] for row, has in zip(x, ~np.isnan(calls), strict=True)]
    )
    return placed * (placed[reference] * vectors).sum(axis=0) / (placed[reference] ** 2).sum(axis=0)


def hudson(first, second):
    numerator = denominator = 0
    for columns in zip(first.T, second.T, strict=True):
        n = [2 * np.isfinite(column).sum() for column in columns]
        a = [np.nansum(column) for column in columns]
        if min(n) > 1:
            h = [a[i] * (n[i] - a[i]) / (n[i] * (n[i] - 1)) for i in range(2)]
            own = (a[0] / n[0] - a[1] / n[1]) ** 2 - h[0] / n[0] - h[1] / n[1]
            numerator, denominator = numerator + own, denominator + own + sum(h)
    return numerator / denominator


def scores(embeddings):
    """PS, PSV and the PSV of positions."""
    similarities, directions, positions, sizes = [], 0, 0, 0
    for first, second in itertools.permutations(embeddings, 2):
        a, b, disparity = procrustes(first, second)
        similarities.append(np.sqrt(1 - disparity))
        unit_a, unit_b = (m / np.linalg.norm(m, axis=1, keepdims=True) for m in (a, b))
        directions += np.linalg.norm(unit_a - unit_b, axis=1)
        positions += np.linalg.norm(a - b / np.linalg.norm(b), axis=1)
        sizes += np.linalg.norm(a, axis=1) / (len(embeddings) - 1)
    count = len(embeddings)
    return np.mean(similarities), 1 - directions / (2 * count**2), 1 - positions / (2 * count * sizes)


def assert_same_axes(ours, theirs, tolerance):
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=tolerance)
