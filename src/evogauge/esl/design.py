"""The design matrix: the columns that vary among some species, in their groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD
from evogauge.core.errors import InputError
from evogauge.core.jit import kernel
from evogauge.core.simd import count_word_bits, scramble
from evogauge.core.wording import quoted
from evogauge.data.alphabet import DNA
from evogauge.esl.columns import BitColumns, bounds_of, spans
from evogauge.esl.encoding import OneHot

_FIRST_OF_PAIRS = 0x5555555555555555
FEWEST_ONES = 2


class Groups(NamedTuple):
    """`bounds` cut `sites` into the groups, which results call genes. A site may be in several."""

    names: list[str]
    sites: Array
    bounds: Array

    def sites_of(self, group: int) -> Array:
        return self.sites[self.bounds[group] : self.bounds[group + 1]]


def group_sites(onehot: OneHot, by: str, window: int) -> Groups:
    """By "genes" as the loci were given, or with each locus cut into "codons" positions or "windows"."""
    loci, ends = onehot.loci, onehot.locus_bounds
    if by == "genes":
        members = np.array([locus for group in loci.groups.values() for locus in group])
        firsts = bounds_of(np.array([len(group) for group in loci.groups.values()]))
        bounds = bounds_of(np.diff(ends)[members])[firsts]
        return Groups(list(loci.groups), spans(ends[members], ends[members + 1]), bounds)
    parts: dict[str, Array] = {}
    for index, locus in enumerate(loci.loci):
        sites = np.arange(ends[index], ends[index + 1])
        if by == "windows" and not locus.traits:
            for first in range(0, len(sites), window):
                parts[f"{locus.name}:{first + 1}-{min(first + window, len(sites))}"] = sites[
                    first : first + window
                ]
        elif by == "codons" and locus.alignment.data_type == DNA:
            if len(sites) % 3:
                raise InputError(
                    f"{quoted(locus.name)} has {len(sites):,} sites, which are not whole codons. Trim it to "
                    "its reading frame, or give the positions as partitions."
                )
            parts |= {f"{locus.name}:codon{position + 1}": sites[position::3] for position in range(3)}
        else:
            parts[locus.name] = sites
    bounds = bounds_of(np.array([len(part) for part in parts.values()]))
    return Groups(list(parts), np.concatenate(list(parts.values())), bounds)


@dataclass(frozen=True, eq=False)
class Design:
    """`bounds` cut the columns into the groups, some of which may be empty.

    `sources` has each column's index in the encoding, and `variable_sites` each group's count of kept sites.
    """

    columns: BitColumns
    sources: Array
    bounds: Array
    variable_sites: Array

    @cached_property
    def fingerprints(self) -> Array:
        """For each group a hash of its columns, whatever their order."""
        return _fingerprints(self.columns.bits, self.bounds)


@kernel
def _fingerprints(bits: Array, bounds: Array) -> Array:
    sums = np.zeros(len(bounds) - 1, np.int64)
    for group in range(len(sums)):
        total = 0
        for column in range(bounds[group], bounds[group + 1]):
            mixed = 0
            for word in range(bits.shape[1]):
                mixed = scramble(mixed ^ bits[column, word])
            total += mixed >> 32 & 0xFFFFFFFF
        sums[group] = total
    return sums


def make_design(
    onehot: OneHot, groups: Groups, species: Sequence[int] | Array, all_columns: bool = False, pairs: int = 0
) -> Design:
    """Keep a site with two residues outside its commonest, and of it each column with two ones.

    `all_columns` keeps every state that occurs. With `pairs`, neighbours in `species` are pairs: a pair
    counts at a site only if both have a residue there, and the site only if that many pairs count.
    """
    rows = np.asarray(species, np.int64)
    most = int(np.diff(onehot.site_bounds)[groups.sites].sum())
    bits = np.empty((most, -(-len(rows) // WORD)), np.int64)
    sources = np.empty(most, np.int32 if len(onehot.bits) < 2**31 else np.int64)
    bounds, variable = np.zeros(len(groups.bounds), np.int64), np.zeros(len(groups.names), np.int64)
    _select(
        onehot.bits,
        onehot.site_bounds,
        groups.sites,
        groups.bounds,
        _gathering_tables(rows, onehot.bits.shape[1]),
        1 if all_columns else FEWEST_ONES,
        pairs,
        (bits, sources, bounds, variable),
    )
    return Design(BitColumns(bits[: bounds[-1]], len(rows)), sources[: bounds[-1]], bounds, variable)


def _gathering_tables(rows: Array, words: int) -> Array:
    """Entry [new word, old word, 256 x byte + value] has the bits that this byte gives to the new word."""
    tables = np.zeros((-(-len(rows) // WORD), words, 8, 256), np.int64)
    places, values = np.arange(len(rows)), np.arange(256)
    ones = (values >> rows[:, None] % 8 & 1) << places[:, None] % WORD
    np.bitwise_or.at(tables, (places // WORD, rows // WORD, rows % WORD // 8), ones)
    return tables.reshape(len(tables), words, -1)


@kernel
def _select(
    source: Array,
    site_bounds: Array,
    sites: Array,
    group_bounds: Array,
    tables: Array,
    fewest: int,
    pairs: int,
    out: tuple[Array, Array, Array, Array],
) -> None:
    bits, sources, bounds, variable = out
    words = bits.shape[1]
    counts = np.empty(256, np.int64)
    # In ascending rows a new word draws on few old ones, which keeps this linear in the species.
    reach = np.zeros((words, 2), np.int64)
    for word in range(words):
        for old in range(source.shape[1]):
            for byte in range(8):
                if tables[word, old, 256 * byte + 255]:
                    reach[word, 0] = reach[word, 0] if reach[word, 1] else old
                    reach[word, 1] = old + 1
    used = 0
    for group in range(len(variable)):
        for site in sites[group_bounds[group] : group_bounds[group + 1]]:
            first, states = site_bounds[site], site_bounds[site + 1] - site_bounds[site]
            if states < fewest:
                continue
            whole_pairs = 0
            for word in range(words):
                present = 0
                for state in range(states):
                    ones = 0
                    for old in range(reach[word, 0], reach[word, 1]):
                        value = source[np.uint64(first + state), np.uint64(old)]
                        for byte in range(8):
                            ones |= tables[word, np.uint64(old), 256 * byte + (value >> 8 * byte & 255)]
                    bits[np.uint64(used + state), word] = ones
                    present |= ones
                both = present & present >> 1 & _FIRST_OF_PAIRS
                whole_pairs += count_word_bits(both)
                for state in range(states):
                    ones = bits[np.uint64(used + state), word] & (both | both << 1 if pairs else -1)
                    bits[np.uint64(used + state), word] = ones
                    counts[state] = count_word_bits(ones) + (counts[state] if word else 0)
            total = commonest = 0
            for state in range(states):
                total += counts[state]
                commonest = max(commonest, counts[state])
            if whole_pairs < pairs or (fewest > 1 and total - commonest < fewest):
                continue
            before = used
            for state in range(states):
                for word in range(words):
                    bits[np.uint64(used), word] = bits[np.uint64(before + state), word]
                sources[np.uint64(used)] = first + state
                used += counts[state] >= fewest
            variable[group] += used > before and total > commonest
        bounds[group + 1] = used
