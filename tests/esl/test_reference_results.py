"""The published results, and converged optima from an independent solver."""

import re

import pandas as pd
import pytest

import evogauge as eg

MYESL = {"lambda1": 0.1, "lambda2": 0.2, "unknown_as_state": True}


@pytest.fixture(scope="module")
def data(unpacked):
    plants, fungi = unpacked("esl/plants"), unpacked("esl/fungi")
    return {
        "plants": (eg.read_loci(plants / "aln.txt"), plants / "responses/response_label_node_1.txt"),
        "fungi": (eg.read_loci(fungi / "aln.txt"), fungi / "A_B_Hyp.txt"),
    }


def reference(shared, name):
    header, *rows = (shared / "esl/reference" / name).read_text().splitlines()
    return dict(re.findall(r"(\w+)=([-\d.e]+)", header)), {
        row.split()[0]: float(row.split()[1]) for row in rows
    }


@pytest.mark.parametrize("name", ["plants", "fungi"])
def test_optimum(shared, data, name):
    figures, genes = reference(shared, f"{name}_optimum.tsv")
    fit = eg.fit_esl(*data[name], **MYESL)
    assert (fit.objective, fit.l1, fit.l2) == pytest.approx(
        [float(figures[key]) for key in ("obj", "l1", "l2")], abs=1e-8
    )
    assert fit.genes == pytest.approx(genes, abs=1e-5)
    assert len(fit.model.terms) == int(figures["bits"])


def test_the_papers_example(shared, data):
    fit = eg.fit_esl(*data["plants"], **MYESL, steps=100, all_columns=True)
    assert (round(fit.l1, 4), round(fit.l2, 4), len(fit.genes), fit.bits, fit.accuracy) == (
        0.0226,
        0.0129,
        80,
        821_014,
        1,
    )
    assert fit.genes == pytest.approx(reference(shared, "plants_paper_100_steps.tsv")[1], abs=1e-6)


def test_ascoidea_is_the_least_certain(data, unpacked):
    on_tree = {"tree": unpacked("esl/fungi") / "Fungi_T1_with_ID.nwk"}
    for result in (
        eg.assess_fragility(*data["fungi"]),
        eg.assess_fragility(data["fungi"][0], clade="Clade_X1", **on_tree),
    ):
        assert next(iter(result.species)) == "Ascoidea_rubescens"
        assert result.drivers[0].startswith("BUSCOfEOG7W9S51")
    assert (
        eg.assess_fragility(data["fungi"][0], clade="Control", **on_tree).clade_probability
        > result.clade_probability + 0.5
    )


def test_c4(shared, unpacked):
    folder = unpacked("esl/c4")
    loci, pairs = eg.read_loci(folder / "alignments"), folder / "photo_single_LC_matrix_species_groups.txt"
    assert next(iter(eg.find_convergence(loci, pairs).genes)) == "rbcL"
    assert next(iter(eg.fit_esl(loci, folder / "photo_species_phenotypes.txt").genes)) == "rbcL"
    theirs = pd.read_csv(shared / "esl/reference/c4_eslpsc_gene_ranks.csv").head(9)
    ours = eg.find_convergence(loci, pairs, steps=100, cancel="pair").table().head(9)
    assert ours.gene.tolist() == theirs.gene_name.tolist()
    assert ours.highest_gss.tolist() == pytest.approx(theirs.highest_ever_gss.tolist(), abs=1e-4)
