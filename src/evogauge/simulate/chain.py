"""A substitution process as the tables that the simulator draws from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.data.alphabet import (
    DNA,
    DNA_ALPHABET,
    MORPHOLOGICAL_SYMBOLS,
    PROTEIN,
    PROTEIN_ALPHABET,
    Alphabet,
    morphological_alphabet,
)
from evogauge.phylo.models.codons import CODONS
from evogauge.phylo.models.model import CODON
from evogauge.phylo.models.process import Process
from evogauge.simulate.draws import alias_tables

GAP = ord("-")
# Stand-ins for codons, and morphological states past the usual ones.
_SYMBOLS = MORPHOLOGICAL_SYMBOLS + MORPHOLOGICAL_SYMBOLS[10:].lower() + "@$"


class Tables(NamedTuple):
    """By profile. A sequence holds `letters`, and `codes` turns them back into states.

    `jumps` are the rows of I + Q / speed: at the rate `speeds`, a site jumps, perhaps to the same state.
    """

    letters: Array
    codes: Array
    starts: Array
    jumps: Array
    speeds: Array
    values: Array
    right: Array
    left: Array


@dataclass(frozen=True, eq=False)
class Chain:
    """`spellings` has the text of each letter: itself, or a codon."""

    alphabet: Alphabet
    tables: Tables
    spellings: Array

    @property
    def width(self) -> int:
        return int(self.spellings.shape[1])


def make_chain(process: Process, data_type: str) -> Chain:
    states = process.states
    known = {DNA: DNA_ALPHABET, CODON: DNA_ALPHABET, PROTEIN: PROTEIN_ALPHABET}
    alphabet = known.get(data_type) or morphological_alphabet(_SYMBOLS[:states])
    texts: Sequence[str] = CODONS if data_type == CODON else alphabet.states
    letters = np.frombuffer(
        bytearray(_SYMBOLS[:states] if data_type == CODON else alphabet.states, "ascii"), np.uint8
    )
    codes, spellings = np.full(256, -1), np.full((256, len(texts[0])), GAP, np.uint8)
    codes[letters], spellings[letters] = range(states), [list(text.encode()) for text in texts]
    flows = process.exchangeabilities * process.profiles[:, None, :]
    leaving = flows.sum(axis=2)
    fastest = leaving.max(axis=1, keepdims=True)
    flows[:, range(states), range(states)] = fastest - leaving
    speeds = fastest[:, 0] / (leaving * process.profiles).sum(axis=1)
    starts, jumps = alias_tables(process.profiles.copy()), alias_tables(flows.reshape(-1, states))
    systems = (np.ascontiguousarray(array) for array in process.eigensystems())
    return Chain(alphabet, Tables(letters, codes, starts, jumps, speeds, *systems), spellings)
