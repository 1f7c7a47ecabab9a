"""Against the stored results of smartpca 8.0 and Pandora 2.0.1."""

import io
import tarfile

import numpy as np
import pandas as pd
import pytest
import yaml

import evogauge as eg
from evogauge.stability.mds import classical_scaling
from evogauge.stability.scores import pair_stabilities, support_values
from tests.naive_stability import assert_same_axes


def read_evec(text):
    rows = [line.split() for line in text.splitlines()[1:]]
    return [row[0] for row in rows], np.array([row[1:-1] for row in rows], float)


def read_fst(text):
    return np.array([line.split()[1:] for line in text.splitlines()[1:]], float)


def assess(folder, name, **settings):
    labels = folder / f"{name}.ind"
    return eg.assess_stability(folder / name, populations=labels, **settings)


@pytest.mark.parametrize(
    ("archive", "name", "run"),
    [
        *((name, name, "smartpca") for name in ("england_ba", "hapmap3", "mallard", "wolves")),
        ("england_ba", "england_ba_masked", "smartpca_lsq"),
        ("hapmap3", "hapmap3", "smartpca_lsq"),
    ],
)
def test_coordinates_and_eigenvalues(unpacked, archive, name, run):
    folder = unpacked(f"genotypes/{archive}")
    result = assess(
        folder, name, replicates=2, reference=folder / "embedding_pops.txt" if "lsq" in run else None
    )
    samples, coordinates = read_evec((folder / f"ref/{run}.evec").read_text())
    assert result.support["sample"].tolist() == samples
    assert_same_axes(result.embedding, coordinates, 1e-3)
    np.testing.assert_allclose(result.spectrum, np.loadtxt(folder / f"ref/{run}.eval"), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "run"), [("england_ba", "smartpca_inbreed"), ("hapmap3", "smartpca"), ("mallard", "smartpca")]
)
def test_fst(unpacked, name, run):
    folder = unpacked(f"genotypes/{name}")
    result = assess(folder, name, method="mds", replicates=2)
    order = np.argsort(result.support["population"].unique().tolist())
    theirs = read_fst((folder / f"ref/{run}.fst").read_text())[np.ix_(order, order)]
    np.testing.assert_allclose(result.distances, np.maximum(theirs, 0), atol=1e-3)


@pytest.mark.parametrize(
    "run",
    [
        *(f"england_ba/pandora_{run}" for run in ("pca", "mds", "windows", "projection_masked")),
        *("hapmap3/pandora_pca", "hapmap3/pandora_mds", "wolves/pandora_pca"),
    ],
)
def test_scores_of_pandoras_own_replicates(unpacked, run):
    name, run = run.split("/")
    folder = unpacked(f"genotypes/{name}")
    with tarfile.open(folder / "ref" / run / "replicates.tgz") as archive:
        texts = [
            io.TextIOWrapper(archive.extractfile(member)).read() for member in archive if member.isfile()
        ]
    people = pd.read_csv(folder / f"{name}.ind", sep=r"\s+", header=None)
    if "mds" in run:
        embeddings = [classical_scaling(read_fst(text), 2)[1][pd.factorize(people[2])[0]] for text in texts]
    else:
        embeddings = [read_evec(text)[1] for text in texts]
    pairs, support = (
        pd.read_csv(folder / "ref" / run / f"pandora.{part}.csv", index_col=0)
        for part in ("replicates", "supportValues")
    )
    assert pair_stabilities(np.array(embeddings)).mean() == pytest.approx(
        pairs["pandora_stability"].mean(), abs=1e-6
    )
    np.testing.assert_allclose(support_values(np.array(embeddings))[0], support["PSV"][people[0]], atol=1e-6)


@pytest.mark.parametrize(
    "run",
    [
        *(f"england_ba/pandora_{run}" for run in ("pca", "windows", "projection_masked")),
        *("hapmap3/pandora_pca", "hapmap3/pandora_projection", "wolves/pandora_pca"),
    ],
)
def test_own_replicates_from_pandoras_configuration(unpacked, cli, monkeypatch, tmp_path, run):
    name, run = run.split("/")
    folder = unpacked(f"genotypes/{name}")
    monkeypatch.chdir(folder)
    config = folder / "ref" / run / "pandora.yaml"
    (record,) = cli(
        "stability", "--config", config, "--populations", f"{name}.ind", "--out", tmp_path, "--json"
    ).records
    pairs, support = (
        pd.read_csv(config.with_name(f"pandora.{part}.csv")) for part in ("replicates", "supportValues")
    )
    print(
        name,
        run,
        record["ps"] - pairs["pandora_stability"].mean(),
        record["mean_psv"] - support["PSV"].mean(),
    )
    assert (record["replicates"], record["clusters"]) == (20, yaml.safe_load(config.read_text())["kmeans_k"])
    assert record["ps"] == pytest.approx(pairs["pandora_stability"].mean(), abs=0.02)
    assert record["mean_psv"] == pytest.approx(support["PSV"].mean(), abs=0.02)


def test_support_falls_as_calls_go_missing(unpacked):
    folder = unpacked("genotypes/england_ba")
    result = assess(
        folder, "england_ba_masked", components=2, replicates=100, reference=folder / "embedding_pops.txt"
    )
    rates = pd.read_csv(folder / "masked_rates.tsv", sep="\t", names=["sample", "rate"])
    assert result.support.merge(rates).groupby("rate")["psv"].mean().is_monotonic_decreasing


def test_the_wolves_keep_all_chromosomes(unpacked):
    wolves = eg.read_genotypes(unpacked("genotypes/wolves") / "wolves.bim")
    assert len(set(wolves.snps.chromosomes.tolist())) == 38
    assert "not on an autosome" not in eg.assess_stability(wolves, replicates=2).snps_left_out
