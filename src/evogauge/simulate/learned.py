"""The learned model: classes of sites drawn along the sequence, with no template.

An alignment is of one of several kinds, such as coding or rich in AT. Each kind has a hidden Markov model
whose states are a regime and a codon position. A state gives the site's rate, tilted near the ends and
among gaps. The root's residue depends on the rate and, for DNA, on the two before it. Residue and rate give
the profile.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.data.alignment import Alignment
from evogauge.data.alphabet import DNA
from evogauge.phylo.models.parsing import parse_model
from evogauge.simulate.chain import make_chain
from evogauge.simulate.hmm import choose, choose_each, draw_path, normalised
from evogauge.simulate.site_classes import RATES, class_profiles, process_of
from evogauge.simulate.sites import Sites

# Slow, middling and fast rates.
SPEEDS = np.digitize(RATES, (0.2, 2.0))
_END_SHARES, _GAP_SHARES = (0.015, 0.05, 0.15), (0.001, 0.15, 0.5)
_PLACE_SHAPE = (len(_END_SHARES) + 1, len(_GAP_SHARES) + 1, 4)
PLACES = int(np.prod(_PLACE_SHAPE))
REGIME_RATES = (0.03, 0.2, 0.6, 1.5, 4.0, 15.0)
_TREE_LENGTHS, _GAPPY_SITES = (0.1, 0.25, 0.6, 1.5, 5.0), (0.05, 0.3)
SITUATIONS = (len(_TREE_LENGTHS) + 1, len(_GAPPY_SITES) + 1)


def phases_of(data_type: str) -> int:
    return 3 if data_type == DNA else 1


def contexts_of(data_type: str) -> int:
    return 16 if data_type == DNA else 1


def gap_shares(alignment: Alignment) -> Array:
    return np.asarray((alignment.states() < 0).mean(axis=0))


def places_of(gap_shares: Array) -> Array:
    """Each site's class by its distance from the nearer end, its share of gaps, and the gaps that end near
    it.
    """
    middles = (np.arange(len(gap_shares)) + 0.5) / len(gap_shares)
    ends = np.digitize(np.minimum(middles, 1 - middles), _END_SHARES)
    edges = np.pad(np.diff(gap_shares) != 0, 4).astype(int)
    near = sum(edges[offset : offset + len(gap_shares)] for offset in range(8))
    beside = edges[3 : 3 + len(gap_shares)] + edges[4 : 4 + len(gap_shares)]
    return np.asarray(
        np.ravel_multi_index((ends, np.digitize(gap_shares, _GAP_SHARES), beside + (near > 0)), _PLACE_SHAPE)
    )


def situation_of(tree_length: float, gap_shares: Array) -> tuple[int, int]:
    """Which kinds are likely depends on the tree's length and on the share of sites with gaps."""
    return int(np.digitize(tree_length, _TREE_LENGTHS)), int(
        np.digitize((gap_shares > 0).mean(), _GAPPY_SITES)
    )


@dataclass(frozen=True, eq=False, repr=False)
class LearnedModel:
    """The axes of the arrays:

    kinds: the two of the situation, kind. transitions: kind, state, state. rates: kind, state, rate. tilts:
    place, rate. leads: kind, codon position, speed, context, residue. profiles: rate, residue, profile.
    exchanges: the mean of the logarithms of DNA's exchangeabilities, and then a factor of their covariance.
    """

    data_type: str
    kinds: Array
    transitions: Array
    rates: Array
    tilts: Array
    leads: Array
    profiles: Array
    exchanges: Array
    training: dict[str, Any] = field(default_factory=dict)

    def rate_chances(self) -> Array:
        """Kind, place, state, rate."""
        return normalised(self.rates[:, None] * self.tilts[:, None])

    def draw(self, gap_shares: Array, tree_length: float | None, random: np.random.Generator) -> Sites:
        """The rates are relative to a tree that was fitted under a gamma model."""
        count, shares = (
            len(gap_shares),
            self.kinds.sum(axis=(0, 1))
            if tree_length is None
            else self.kinds[situation_of(tree_length, gap_shares)],
        )
        kind, chances = random.choice(len(shares), p=normalised(shares)), random.random((4, count))
        transitions = self.transitions[kind]
        settled = np.linalg.matrix_power(normalised(transitions), 256).mean(axis=0)
        path = draw_path(settled, transitions, chances[0])
        rates = choose_each(self.rate_chances()[kind, places_of(gap_shares), path], chances[1])
        leads = _draw_leads(self.leads[kind], path % phases_of(self.data_type), SPEEDS[rates], chances[2])
        profiles = choose_each(self.profiles[rates, leads], chances[3])
        process = process_of(self._exchangeabilities(random), class_profiles(self.data_type))
        chain = make_chain(process, self.data_type)
        return Sites(chain, profiles, rates, RATES.copy(), chain.tables.letters[leads])

    def _exchangeabilities(self, random: np.random.Generator) -> Array:
        if self.data_type != DNA:
            return parse_model("LG").process().exchangeabilities
        matrix = np.zeros((4, 4))
        matrix[np.triu_indices(4, 1)] = np.exp(
            self.exchanges[0] + random.standard_normal(len(self.exchanges) - 1) @ self.exchanges[1:]
        )
        return matrix + matrix.T

    def __repr__(self) -> str:
        return f"LearnedModel({self.data_type}, {len(self.rates)} kinds)"


@kernel
def _draw_leads(table: Array, phases: Array, speeds: Array, chances: Array) -> Array:
    leads, context = np.empty(len(chances), np.int64), 0
    for site in range(len(leads)):
        leads[site] = choose(table[phases[site], speeds[site], context], chances[site])
        context = (context * table.shape[3] + leads[site]) % table.shape[2]
    return leads


@dataclass(frozen=True, eq=False)
class LearnedSites:
    """The model for a tree that is given: the rates get the mean 1."""

    model: LearnedModel
    name: str
    width: int = 1
    speed: float = 1.0

    def __str__(self) -> str:
        return self.name

    def draw(self, count: int, random: np.random.Generator) -> Sites:
        sites = self.model.draw(np.zeros(max(count, 1)), None, random)
        return sites.take(np.arange(count))._replace(rates=sites.rates / sites.rates[sites.categories].mean())
