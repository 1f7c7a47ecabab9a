"""The alphabets: which states each symbol allows."""

import string
from dataclasses import dataclass
from functools import lru_cache

from evogauge.core.errors import InputError, LimitError

DNA, PROTEIN, MORPHOLOGICAL, MIXED = "dna", "protein", "morphological", "mixed"
DATA_TYPES = (DNA, PROTEIN, MORPHOLOGICAL)

GAP_SYMBOLS = "-?.*X~"
MORPHOLOGICAL_SYMBOLS = string.digits + string.ascii_uppercase
MAX_STATES = 64

_TYPE_NAMES = {
    DNA: ("dna", "rna", "nucleotide", "nt"),
    PROTEIN: ("protein", "aa"),
    MORPHOLOGICAL: ("morphological", "morphology", "morph", "standard", "restriction", "binary", "bin"),
}
_IUPAC = {
    "U": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC",
    "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG",
}  # fmt: skip
# Selenocysteine and pyrrolysine count as the residues that they derive from.
_AMINO_ACID_CODES = {"B": "DN", "Z": "EQ", "J": "IL", "U": "C", "O": "K"}


@dataclass(frozen=True, eq=False)
class Alphabet:
    """`masks` gives each symbol's states as bits, in the order of `states`. A gap has the mask 0."""

    data_type: str
    states: str
    masks: dict[str, int]

    def mask_of(self, symbols: str) -> int:
        """The states that any of `symbols` allows; with a gap among them, that is a gap."""
        mask = 0
        for symbol in symbols:
            if not self.masks[symbol]:
                return 0
            mask |= self.masks[symbol]
        return mask


def _alphabet(data_type: str, states: str, codes: dict[str, str], gaps: str) -> Alphabet:
    masks = dict.fromkeys(gaps, 0) | {state: 1 << i for i, state in enumerate(states)}
    masks |= {code: sum(masks[state] for state in meaning) for code, meaning in codes.items()}
    return Alphabet(data_type, states, masks)


DNA_ALPHABET = _alphabet(DNA, "ACGT", _IUPAC, GAP_SYMBOLS + "N")
PROTEIN_ALPHABET = _alphabet(PROTEIN, "ARNDCQEGHILKMFPSTWYV", _AMINO_ACID_CODES, GAP_SYMBOLS)


@lru_cache(maxsize=256)
def morphological_alphabet(states: str) -> Alphabet:
    if len(states) > MAX_STATES:
        raise LimitError(f"{len(states)} states are past the limit of {MAX_STATES}. Merge some states.")
    return _alphabet(MORPHOLOGICAL, states, {}, GAP_SYMBOLS)


def data_type_named(name: str) -> str:
    """The data type for any of its usual names, such as `AA` or `standard`."""
    for data_type, names in _TYPE_NAMES.items():
        if name.lower() in names:
            return data_type
    raise InputError(f"The data type {name!r} is not supported. Use dna, protein or morphological.")
