"""Fixed trees and models against the log-likelihoods that IQ-TREE 2.0.7 prints for

iqtree2 -s ALIGNMENT -te TREE -blfix -keep-ident -blmin 1e-6 (-m MODEL | -q PARTITIONS)
"""

import pytest

import evogauge as eg

PARTITIONS = r"""#nexus
begin sets;
charset a = 1-600\3 2-600\3;
charset b = 3-600\3;
charset c = 601-1166;
charpartition p = K2P{3}+G4{0.4}:a, JC+I{0.2}:b,
GTR{1.1,3,0.8,1.2,3.5}+F{0.3,0.2,0.15,0.35}:c;
end;
"""


def files(unpacked, name):
    return [unpacked("difficulty/searches") / name / file for file in ("alignment.fasta", "best_tree.nwk")]


@pytest.mark.parametrize(
    ("name", "model", "lnl"),
    [
        ("10335_2", "JC", -4563.2912),
        ("10335_2", "HKY{3}+F", -4527.7302),
        ("10335_2", "TIM3{2,3,4}+F{0.3,0.2,0.15,0.35}+I{0.3}", -4676.7256),
        ("10335_2", "TVMe{2,3,4,5}+R2{0.7,0.4,0.3,2.4}", -4499.3247),
        ("10400_9", "GTR{1.1,3,0.8,1.2,3.5}+F{0.3,0.2,0.15,0.35}+I{0.2}+G4{0.6}", -5109.5549),
        ("14688_11", "LG+G4{0.5}", -2612.096),
        ("14688_11", "WAG+I{0.2}+G4{2}", -2621.4417),
        ("14688_11", "JTT", -2722.5575),
        ("14688_11", "Poisson+FQ", -3040.707),
        ("m_SanderEA11_Ichthyosaurs", "MK", -1378.862),
        ("m_SanderEA11_Ichthyosaurs", "ORDERED+G4{1.5}", -1256.6688),
    ],
)
def test_one_model(unpacked, name, model, lnl):
    assert eg.evaluate_tree(*files(unpacked, name), model, fixed=True).lnl == pytest.approx(lnl, rel=1e-6)


def test_partitions(unpacked, write):
    result = eg.evaluate_tree(*files(unpacked, "10400_9"), fixed=True, partitions=write(PARTITIONS))
    assert result.lnl == pytest.approx(-5201.7732, rel=1e-6)


def test_2356_taxa(unpacked):
    large = [unpacked("alignments/large") / f"17331_0.{ending}" for ending in ("fasta", "nwk")]
    model = "GTR{1.1,3,0.8,1.2,3.5}+F{0.3,0.2,0.15,0.35}+I{0.2}+G4{0.4}"
    assert eg.evaluate_tree(*large, model, fixed=True).lnl == pytest.approx(-15936.1873, rel=1e-6)
