"""Each site's class of rate and profile, given a real alignment. The learned model learns from these.

The prior is fitted to that alignment: a hidden Markov model of the rates, with regimes from conserved to
fast and for DNA a codon period, and for each rate a weight for each profile. Without it, sites with few
changes would forget their neighbours.
"""

from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.limits import require_memory
from evogauge.data.alphabet import DNA
from evogauge.phylo.likelihood.evaluation import lnl_by_rate
from evogauge.phylo.likelihood.patterns import Patterns
from evogauge.phylo.likelihood.topology import Topology
from evogauge.phylo.models.model import Model
from evogauge.simulate.hmm import choose_each, draw_path, expect, normalised, starting_transitions
from evogauge.simulate.site_classes import RATES, class_profiles, process_of

REGIME_RATES = (0.1, 0.6, 2.0, 8.0)
_ROUNDS, _STAY = 25, 0.9
# Imagined sites that hold the prior's parts near their starting values.
_PROFILE_PRIOR, _RATE_PRIOR, _TRANSITION_PRIOR = 5.0, 1.0, 3.0
# Where the data cannot tell, a slow site keeps to one residue.
_SHARPNESS = 6.0


def phases_of(data_type: str) -> int:
    return 3 if data_type == DNA else 1


def rates_around(centres: Array) -> Array:
    """For each centre, weights of the rates that fall off on a log scale."""
    distances = np.log((RATES + 0.03) / centres[..., None])
    return normalised(np.exp(-(distances**2) / 3))


@dataclass(frozen=True, eq=False)
class SitePosterior:
    """`joint` is patterns x rates x profiles: the likelihood times the profile's weight at that rate."""

    joint: Array
    pattern_of: Array
    transitions: Array
    rate_weights: Array

    def draw(self, random: np.random.Generator) -> tuple[Array, Array]:
        """Each site's profile and rate, as indices."""
        by_rate, chances = self.joint.sum(axis=2)[self.pattern_of], random.random((3, len(self.pattern_of)))
        path = draw_path(
            np.ones(len(self.transitions)), self.transitions, by_rate @ self.rate_weights.T, chances[0]
        )
        rates = choose_each(by_rate * self.rate_weights[path], chances[1])
        return choose_each(self.joint[self.pattern_of, rates], chances[2]), rates


def class_likelihoods(part: Patterns, model: Model, topology: Topology) -> Array:
    """Patterns x rates x profiles, with each pattern's highest as 1."""
    exchangeabilities, profiles = model.process().exchangeabilities, class_profiles(model.data_type)
    require_memory(32 * len(part.weights) * len(RATES) * len(profiles), "The sites' posterior")
    processes = [process_of(exchangeabilities, profile[None]) for profile in profiles]
    logs = lnl_by_rate(part, processes, RATES * model.speed, topology).T
    return np.ascontiguousarray(np.exp(logs - logs.max(axis=(1, 2), keepdims=True)) + 1e-200)


def fit_posterior(likelihoods: Array, pattern_of: Array, data_type: str) -> SitePosterior:
    phases, profiles = phases_of(data_type), class_profiles(data_type)
    first_weights = normalised(profiles.max(axis=1) ** (_SHARPNESS / (1 + RATES[:, None])))
    first_transitions = starting_transitions(len(REGIME_RATES), phases, _STAY)
    first_rates = rates_around(np.outer(REGIME_RATES, (0.8, 0.5, 2.0) if phases > 1 else 1).ravel())
    weights, transitions, rate_weights = first_weights, first_transitions, first_rates
    for _ in range(_ROUNDS):
        by_pattern = np.einsum("prk,rk->pr", likelihoods, weights)
        by_rate = by_pattern[pattern_of]
        emissions = by_rate @ rate_weights.T
        _, states, moves = expect(np.ones(len(transitions)), transitions, emissions)
        pull = np.zeros_like(by_pattern)
        np.add.at(pull, pattern_of, states / emissions @ rate_weights)
        weights = normalised(
            weights * np.einsum("pr,prk->rk", pull, likelihoods) + _PROFILE_PRIOR * first_weights
        )
        rate_weights = normalised(
            rate_weights * ((states / emissions).T @ by_rate) + _RATE_PRIOR * first_rates
        )
        transitions = normalised(moves + _TRANSITION_PRIOR * first_transitions)
    return SitePosterior(likelihoods * weights, pattern_of, transitions, rate_weights)
