"""One-hot encoding: a column of bits, one per species, for each state that occurs at a site."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD, unpacked
from evogauge.core.executors import over_ranges
from evogauge.core.jit import kernel
from evogauge.data.alignment import spelled
from evogauge.data.alphabet import Alphabet
from evogauge.data.loci import Loci
from evogauge.esl.columns import BitColumns, bounds_of, spans

_GAP = "-"
_GAPS = "-.~"
_SITES_AT_ONCE = 32


class Coding(NamedTuple):
    """By default gaps, unknown residues and ambiguity codes set no bit."""

    gap_as_state: bool = False
    ambiguity_as_bases: bool = False
    unknown_as_state: bool = False


@dataclass(frozen=True, eq=False)
class OneHot:
    """The sites of all loci are numbered through. `bits` is columns x words, and `states` names each column.

    `site_bounds` cut the columns into sites, and `locus_bounds` the sites into loci.
    """

    loci: Loci
    coding: Coding
    bits: Array
    states: Array
    site_bounds: Array
    locus_bounds: Array

    def sites_of(self, columns: Array) -> Array:
        return np.searchsorted(self.site_bounds, columns, "right") - 1

    def places_of(self, sites: Array) -> tuple[Array, Array]:
        """The locus of each site, and its index there."""
        loci = np.searchsorted(self.locus_bounds, sites, "right") - 1
        return loci, sites - self.locus_bounds[loci]

    def site_cells(self, site: int) -> dict[str, Any]:
        """How a table names the site."""
        owner = int(self.locus_bounds.searchsorted(site, "right")) - 1
        locus, place = self.loci.loci[owner], site - int(self.locus_bounds[owner])
        cells: dict[str, Any] = {"locus": locus.name, "site": locus.site_label(place)}
        return cells if locus.origin is None else cells | {"alignment_site": int(locus.origin[place]) + 1}

    def values(self, columns: Array) -> Array:
        """Columns x species."""
        return unpacked(self.bits.take(columns, axis=0), len(self.loci.species))

    def coverage(self, sites: Array, weights: Array) -> Array:
        """For each species, the sum of the `weights` of those `sites` at which it has a state."""
        starts, stops = self.site_bounds[sites], self.site_bounds[sites + 1]
        filled = stops > starts
        bits = self.bits.take(spans(starts, stops), axis=0)
        present = BitColumns(
            np.bitwise_or.reduceat(bits, bounds_of(stops - starts)[:-1][filled]), len(self.loci.species)
        )
        return np.asarray(present.times(weights[filled][None])[0])


def encode(loci: Loci, coding: Coding, threads: int = 1) -> OneHot:
    pieces = over_ranges(
        partial(_encode_loci, loci, coding), len(loci.rows), loci.sites * len(loci.species), threads
    )
    bits, states, counts = (
        np.concatenate(each) if len(each) > 1 else each[0] for each in zip(*pieces, strict=True)
    )
    sites = np.array([locus.alignment.sites for locus in loci.loci])
    return OneHot(loci, coding, bits, states, bounds_of(counts), bounds_of(sites))


def _encode_loci(loci: Loci, coding: Coding, span: range) -> tuple[Array, Array, Array]:
    """The columns' bits and states, and each site's number of columns."""
    alignments = [loci.loci[index].alignment for index in span]
    rules = [_rules(each.alphabets, each.symbols, each.polymorphisms, coding) for each in alignments]
    sites = bounds_of(np.array([each.sites for each in alignments]))
    # Only the part that gets filled takes memory.
    most = 1 + sum(each.sites * len(own) for each, own in zip(alignments, rules, strict=True))
    scratch = np.zeros((-(-len(loci.species) // WORD), 256, _SITES_AT_ONCE), np.int64)
    bits, states, counts = (
        np.empty((most, len(scratch)), np.int64),
        np.empty(most, np.uint8),
        np.empty(sites[-1], np.uint8),
    )
    used = 0
    for place, alignment in enumerate(alignments):
        rows = loci.rows[span[place]]
        if coding.gap_as_state:
            # A supermatrix fills a missing sequence with gaps, and that is no character.
            rows = np.where(np.isin(alignment.residues, list(_GAPS.encode())).all(axis=1), -1, rows)
        out = bits[used:], states[used:], counts[sites[place] : sites[place + 1]]
        used += _encode(alignment.residues, alignment.site_alphabet, rows, rules[place], scratch, *out)
    return bits[:used], states[:used], counts


@lru_cache(maxsize=256)
def _rules(
    alphabets: Sequence[Alphabet], symbols: Sequence[bytes], polymorphisms: Sequence[str], coding: Coding
) -> Array:
    """Sorted rows of an alphabet, a state, and a residue that sets the state's bit."""
    rules = [
        (index, ord(state), residue)
        for index, alphabet in enumerate(alphabets)
        for residue in symbols[index]
        for state in _states_of(residue, alphabet, polymorphisms, coding)
    ]
    return np.array(sorted(rules), np.int64).reshape(-1, 3)


def _states_of(residue: int, alphabet: Alphabet, polymorphisms: Sequence[str], coding: Coding) -> list[str]:
    if chr(residue) in _GAPS:
        return [_GAP] * coding.gap_as_state
    mask = alphabet.mask_of(spelled(residue, polymorphisms))
    states = [state for bit, state in enumerate(alphabet.states) if mask >> bit & 1]
    if len(states) == 1 or (states and coding.ambiguity_as_bases):
        return states
    return [chr(residue)] * coding.unknown_as_state


@kernel
def _encode(
    residues: Array,
    site_alphabet: Array,
    rows: Array,
    rules: Array,
    scratch: Array,
    bits: Array,
    states: Array,
    counts: Array,
) -> int:
    used = 0
    for first in range(0, len(counts), _SITES_AT_ONCE):
        last = min(first + _SITES_AT_ONCE, len(counts))
        for word in range(len(scratch)):
            for rule in range(len(rules)):
                for site in range(_SITES_AT_ONCE):
                    scratch[word, rules[rule, 2], site] = 0
        for row in range(len(rows)):
            if rows[row] >= 0:
                plane, bit, cells = (
                    scratch[rows[row] // WORD],
                    1 << rows[row] % WORD,
                    residues[row, first:last],
                )
                for site in range(len(cells)):
                    plane[cells[site], site] |= bit
        for site in range(last - first):
            before, joined, alphabet = used, False, site_alphabet[first + site]
            for rule in range(len(rules)):
                state, residue, seen = rules[rule, 1], np.uint64(rules[rule, 2]), 0
                for word in range(len(scratch)):
                    ones = scratch[word, residue, site] | (bits[used, word] if joined else 0)
                    bits[used, word] = ones
                    seen |= ones
                states[used] = state
                joined = rule + 1 < len(rules) and rules[rule + 1, 1] == state
                joined = joined and rules[rule + 1, 0] == rules[rule, 0]
                used += (seen != 0) & (not joined) & (rules[rule, 0] == alphabet)
            counts[first + site] = used - before
    return used
