"""A substitution process as the tables that the simulator draws from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array, aligned_empty
from evogauge.core.float_simd import LANES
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
    P = identity + right expm1(values t) left, where `identity` and `left` are summed up along their rows, so
    that P is too. Rows are padded to whole vectors, and from the last state on they are above any chance.
    """

    letters: Array
    codes: Array
    starts: Array
    jumps: Array
    speeds: Array
    values: Array
    right: Array
    left: Array
    identity: Array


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
    values, right, left = process.eigensystems()

    def padded(rows: Array, filling: float) -> Array:
        wide = aligned_empty((*rows.shape[:-1], -(-states // LANES) * LANES), float)
        wide[..., : states - 1], wide[..., states - 1 :] = rows[..., :-1], filling
        return wide

    systems = (
        padded(values, 0),
        padded(right, 0),
        padded(left.cumsum(axis=2), 0),
        padded(np.eye(states).cumsum(axis=1), 2),
    )
    return Chain(alphabet, Tables(letters, codes, starts, jumps, speeds, *systems), spellings)
