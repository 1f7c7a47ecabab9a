from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

import evogauge as eg
from evogauge.phylo.models.process import gamma_rates


@pytest.mark.parametrize(
    ("raxml", "iqtree"),
    [
        (
            "GTR{1/3/0.8/1.2/3.5/1}+FU{0.3/0.2/0.2/0.3}+IU{0.2}+G4m{0.8}",
            "GTR{1,3,0.8,1.2,3.5}+F{0.3,0.2,0.2,0.3}+I{0.2}+G4{0.8}",
        ),
        ("HKY{1/4}+FE", "k2p{4}"),
        ("TN93{1/2/3}+FE", "TNe{2,3}"),
        ("TIM2{2/3/1/4}", "TIM2e{2,3,4}"),
        ("JC+R2{0.5/2}{0.6/0.4}", "JC69 + R2{0.6, 0.5, 0.4, 2}"),
        ("MULTI2_MK", "JC2"),
        ("JTT-DCMut+G4{1e+0}", "jttdcmut+G{1}"),
    ],
)
def test_both_spellings_give_one_process(raxml, iqtree):
    first, second = (vars(eg.parse_model(text).process()) for text in (raxml, iqtree))
    for name in first:
        np.testing.assert_allclose(first[name], second[name])


@pytest.mark.parametrize(
    "text",
    [
        "GTR+I+G",
        "LG+F+R3",
        "HKY{2}+FQ+IC+G8a{0.5}+BU{2}",
        "MULTI3_GTR{1/2/1}+FU{0.5/0.25/0.25}",
        "ORDERED",
        "GTR20",
        "Poisson",
    ],
)
def test_a_model_reads_back_from_its_text(text):
    model = eg.parse_model(text)
    assert eg.parse_model(str(model)) == model


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("GRT+G", "unknown"),
        ("WAGG", "nearest match is 'WAG'"),
        ("GTR{1/2}", "5 or 6 rates"),
        ("GTR+FU{0.5/0.5/0.5/0.5}", "sum to 2"),
        ("GTR+FU{0.5/0.5}", "4 frequencies"),
        ("GTR+G{-1}", "0 or more"),
        ("GTR+I{1}", "invariant"),
        ("GTR+G{1", "braces"),
        ("GTR+G+R3", "same thing"),
        ("GTR+Z", r"\+Z is unknown"),
        ("MK+ASC", "ascertainment"),
        ("TIM2+G", "equal frequencies in RAxML-NG and unequal ones in IQ-TREE"),
        ("", "empty"),
    ],
)
def test_bad_models(text, message):
    with pytest.raises(eg.InputError, match=message):
        eg.parse_model(text)


@pytest.mark.parametrize("alpha", [0.3, 1, 7])
def test_gamma_rates_are_the_means_of_their_quantiles(alpha):
    gamma = stats.gamma(alpha, scale=1 / alpha)
    means = [
        4 * integrate.quad(lambda x: x * gamma.pdf(x), *gamma.ppf([i / 4, (i + 1) / 4]))[0] for i in range(4)
    ]
    np.testing.assert_allclose(gamma_rates(alpha, 4), means, rtol=1e-6)


@pytest.mark.parametrize(
    "name",
    [
        "LG",
        "WAG",
        "JTT",
        "JTTDCMut",
        "Dayhoff",
        "DCMut",
        "mtREV",
        "mtMAM",
        "mtART",
        "mtZOA",
        "cpREV",
        "rtREV",
        "VT",
        "Blosum62",
        "PMB",
        "HIVb",
        "HIVw",
        "FLU",
        "FLAVI",
        "mtMet",
        "mtVer",
        "mtInv",
        "Q.pfam",
        "Q.bird",
        "Q.insect",
        "Q.mammal",
        "Q.plant",
        "Q.yeast",
    ],
)
def test_matrices_equal_the_reference_files(shared, name):
    ours, theirs = (eg.parse_model(text) for text in (name, str(shared / f"models/matrices/{name}.dat")))
    rates = [np.divide(model.rates, max(model.rates)) for model in (ours, theirs)]
    np.testing.assert_allclose(*rates, atol=1e-3)
    np.testing.assert_allclose(ours.frequencies, theirs.frequencies, atol=1e-3)
    assert replace(theirs, name=ours.name, rates=ours.rates, frequencies=ours.frequencies) == ours
