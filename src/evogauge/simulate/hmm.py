"""Hidden Markov models along the sites: expected counts for fitting, and drawing paths."""

import math

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel, subkernel

_SLIP = 0.004


def starting_transitions(regimes: int, phases: int, stay: float) -> Array:
    """A state is a regime and a codon position. Positions follow each other, but for a rare slip."""
    between = stay * np.eye(regimes) + (1 - stay) / regimes
    return np.kron(between, (1 - _SLIP) * np.roll(np.eye(phases), 1, axis=1) + _SLIP / phases)


def normalised(weights: Array) -> Array:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


@subkernel
def _forward(starts: Array, transitions: Array, emissions: Array) -> tuple[Array, Array]:
    sites, states = emissions.shape
    forward, scales = np.zeros((sites, states)), np.empty(sites)
    for site in range(sites):
        for state in range(states if site else 0):
            before = forward[site - 1, state]
            for following in range(states):
                forward[site, following] += before * transitions[state, following]
        total = 0.0
        for state in range(states):
            forward[site, state] = (forward[site, state] if site else starts[state]) * emissions[site, state]
            total += forward[site, state]
        scales[site] = total
        for state in range(states):
            forward[site, state] /= total
    return forward, scales


@kernel
def expect(starts: Array, transitions: Array, emissions: Array) -> tuple[float, Array, Array]:
    """The log-likelihood, each site's posterior over the states, and the expected transitions."""
    posterior, scales = _forward(starts, transitions, emissions)
    sites, states = emissions.shape
    counts, backward, ahead = np.zeros((states, states)), np.ones(states), np.empty(states)
    into, lnl = transitions.T.copy(), math.log(scales[0])
    for site in range(sites - 1, 0, -1):
        lnl += math.log(scales[site])
        for state in range(states):
            ahead[state] = backward[state] * emissions[site, state] / scales[site]
            posterior[site, state] *= backward[state]
            backward[state] = 0.0
        for following in range(states):
            for state in range(states):
                flow = into[following, state] * ahead[following]
                backward[state] += flow
                counts[following, state] += posterior[site - 1, state] * flow
    for state in range(states):
        posterior[0, state] *= backward[state]
    return lnl, posterior, counts.T.copy()


@kernel
def draw_path(starts: Array, transitions: Array, chances: Array) -> Array:
    """`chances` are uniform draws, one a site."""
    path = np.empty(len(chances), np.int64)
    for site in range(len(path)):
        path[site] = choose(transitions[path[site - 1]] if site else starts, chances[site])
    return path


@subkernel
def choose(weights: Array, chance: float) -> int:
    rest, index = chance * weights.sum(), 0
    while index < len(weights) - 1 and rest >= weights[index]:
        rest -= weights[index]
        index += 1
    return index


@kernel
def choose_each(weights: Array, chances: Array) -> Array:
    """One index from each row."""
    chosen = np.empty(len(chances), np.int64)
    for row in range(len(chosen)):
        chosen[row] = choose(weights[row], chances[row])
    return chosen
