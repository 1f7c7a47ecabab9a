"""What the learned model learns from one real alignment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.limits import require_memory
from evogauge.data.alignment import Alignment
from evogauge.data.alphabet import DNA
from evogauge.phylo.likelihood.evaluation import TreeLikelihood, lnl_by_rate
from evogauge.phylo.likelihood.problem import make_problem
from evogauge.phylo.likelihood.searches import quick_search
from evogauge.simulate.hmm import normalised
from evogauge.simulate.learned import gap_shares, places_of, situation_of
from evogauge.simulate.site_classes import RATES, class_profiles, process_of

_ROUNDS = 20
# Imagined sites that hold the weights of the profiles near their starting values.
_PRIOR = 5.0


class Example(NamedTuple):
    """For each site with a residue: its commonest one, its place, and its likelihood at each rate.

    `profiles` counts the sites by rate, commonest residue and profile.
    """

    leads: Array
    places: Array
    likelihoods: Array
    profiles: Array
    situation: tuple[int, int]
    exchanges: Sequence[float]


def _class_likelihoods(fit: TreeLikelihood) -> Array:
    """Patterns x rates x profiles, with each pattern's highest as 1."""
    (part,), (model,) = fit.problem.parts, fit.models.values()
    exchangeabilities, profiles = model.process().exchangeabilities, class_profiles(model.data_type)
    require_memory(32 * len(part.weights) * len(RATES) * len(profiles), "Learning from the alignment")
    processes = [process_of(exchangeabilities, profile[None]) for profile in profiles]
    logs = lnl_by_rate(part, processes, RATES, fit.topology).T
    return np.ascontiguousarray(np.exp(logs - logs.max(axis=(1, 2), keepdims=True)) + 1e-30)


def example_of(seed: int, alignment: Alignment) -> Example:
    """The weights of the classes are fitted to it, by expectation and maximisation."""
    alignment = alignment.plain()
    fit = quick_search(make_problem(alignment, None), seed)
    (part,), (model,), likelihoods = fit.problem.parts, fit.models.values(), _class_likelihoods(fit)
    profiles, counts = class_profiles(model.data_type), alignment.state_counts()[:-1]
    first = normalised(np.ones((len(RATES), len(profiles)))) / len(RATES)
    weights, flat = first, likelihoods.reshape(len(likelihoods), -1)
    for _ in range(_ROUNDS):
        weights = (
            weights * (part.weights / (flat @ weights.ravel()) @ flat).reshape(first.shape)
            + _PRIOR * len(RATES) * first
        )
    filled = counts.any(axis=0)
    leads, patterns = counts.argmax(axis=0)[filled], part.pattern_of[filled]
    times = np.zeros((len(counts), len(flat)))
    np.add.at(times, (leads, patterns), 1)
    by_lead = (
        (times @ normalised(flat * weights.ravel())).reshape(len(counts), *first.shape).transpose(1, 0, 2)
    )
    by_rate = np.einsum("prk,rk->pr", likelihoods, normalised(weights))[patterns]
    exchanges = model.rates if model.data_type == DNA else (1.0,)
    gaps = gap_shares(alignment)
    places, situation = places_of(gaps)[filled], situation_of(fit.tree.lengths[1:].sum(), gaps)
    return Example(leads, places, by_rate, by_lead, situation, exchanges)
