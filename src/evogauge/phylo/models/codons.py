"""The codon model of Goldman and Yang 1994, under the standard genetic code."""

from itertools import combinations, product

import numpy as np

from evogauge.core.errors import InputError
from evogauge.phylo.models.model import CODON, Model, Values

CODON_NAMES = ("GY", "GY94")
_BASES = "ACGT"
_CODE = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
AMINO_ACID_OF = {
    "".join(codon): residue
    for codon, residue in zip(product(_BASES, repeat=3), _CODE, strict=True)
    if residue != "*"
}
CODONS = tuple(AMINO_ACID_OF)


def _kind(first: str, second: str) -> int:
    """0 to 3 for one change, with 1 for a transition and 2 for a new amino acid; 4 for more changes."""
    changes = [{a, b} for a, b in zip(first, second, strict=True) if a != b]
    if len(changes) > 1:
        return 4
    return (changes[0] in ({"A", "G"}, {"C", "T"})) + 2 * (AMINO_ACID_OF[first] != AMINO_ACID_OF[second])


def codon_model(values: Values) -> Model:
    if len(values) != 2 or not all(values):
        raise InputError("The codon model needs omega and kappa, both above 0, as in GY{0.2/2}.")
    omega, kappa = values
    classes = tuple(_kind(*pair) for pair in combinations(CODONS, 2))
    rates, equal = (1.0, kappa, omega, omega * kappa, 0.0), (1 / len(CODONS),) * len(CODONS)
    return Model(
        f"GY{{{omega:.8g}/{kappa:.8g}}}", CODON, len(CODONS), classes, rates, equal, fixed_matrix=True
    )


def codon_frequencies(values: Values, sets: int) -> Values:
    """From the frequencies of the bases: one set, or one for each position."""
    if len(values) != 4 * sets or not np.allclose(np.reshape(values, (sets, 4)).sum(axis=1), 1, atol=0.01):
        raise InputError(f"+F{sets}X4 needs {4 * sets} frequencies, and each four must sum to 1.")
    bases = np.resize(values, (3, 4))
    weights = np.array([bases[range(3), list(map(_BASES.index, codon))].prod() for codon in CODONS])
    if not weights.any():
        raise InputError("These frequencies allow only stop codons.")
    return tuple((weights / weights.sum()).tolist())
