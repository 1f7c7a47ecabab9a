"""Fitting the learned model to the classes that were drawn from the posteriors of real alignments."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.executors import Progress
from evogauge.core.seeds import generator
from evogauge.data.alignment import Alignment
from evogauge.data.alphabet import DNA
from evogauge.phylo.likelihood.evaluation import TreeLikelihood
from evogauge.simulate.hmm import expect, normalised, starting_transitions
from evogauge.simulate.learned import (
    PLACES,
    SPEEDS,
    TREE_SIZES,
    LearnedModel,
    contexts_of,
    gap_shares,
    places_of,
    size_of,
)
from evogauge.simulate.posterior import (
    REGIME_RATES,
    class_likelihoods,
    fit_posterior,
    phases_of,
    rates_around,
)
from evogauge.simulate.site_classes import RATES, class_profiles, leads_of

FEWEST_ALIGNMENTS = 10
_MOST_KINDS, _ALIGNMENTS_PER_KIND, _ROUNDS, _SETTLING_ROUNDS = 32, 6, 14, 2
# Every alignment weighs as much as so many sites.
_SITES = 500


class Example(NamedTuple):
    """For each site its profile, rate and place, as indices."""

    profiles: Array
    rates: Array
    places: Array
    tree_length: float
    exchanges: Sequence[float]


def example_of(alignment: Alignment, fit: TreeLikelihood, random: np.random.Generator) -> Example:
    """From a plain alignment."""
    (part,), (model,) = fit.problem.parts, fit.models.values()
    posterior = fit_posterior(class_likelihoods(part, model, fit.topology), part.pattern_of, model.data_type)
    exchanges = model.rates if model.data_type == DNA else (1.0,)
    return Example(
        *posterior.draw(random),
        places_of(gap_shares(alignment)),
        float(fit.tree.lengths[1:].sum()),
        exchanges,
    )


class _Observed(NamedTuple):
    example: Example
    leads: Array
    contexts: Array


def _observed(example: Example, data_type: str) -> _Observed:
    leads = leads_of(data_type)[example.profiles]
    return _Observed(example, leads, (4 * np.roll(leads, 2) + np.roll(leads, 1)) % contexts_of(data_type))


def _starting_kinds(examples: Sequence[_Observed], kinds: int, seed: int) -> Array:
    """Clusters by composition, spread of the rates, and their correlation at lags 1, 3 and 12."""
    from sklearn.cluster import KMeans

    rows = []
    for (_, rates, _, length, _), leads, _ in examples:
        centred = (rates - rates.mean()) / (rates.std() + 1e-9)
        lags = [centred @ np.roll(centred, lag) / len(rates) for lag in (1, 3, 12)]
        rows.append(
            [
                *np.bincount(leads % 4, minlength=4) / len(leads),
                rates.mean(),
                rates.std(),
                *lags,
                np.log(length + 0.01),
            ]
        )
    standard = (rows - np.mean(rows, axis=0)) / (np.std(rows, axis=0) + 1e-9)
    return np.asarray(
        KMeans(kinds, n_init=3, random_state=int(generator(seed, "kinds").integers(2**31))).fit_predict(
            standard
        )
    )


def fit_learned(
    examples: Sequence[Example], data_type: str, seed: int, progress: Progress | None = None
) -> LearnedModel:
    """By expectation and maximisation, with each alignment given to its likeliest kind."""
    if len(examples) < FEWEST_ALIGNMENTS:
        raise InputError(
            f"The model needs {FEWEST_ALIGNMENTS} alignments or more; there are {len(examples)}."
        )
    observed, phases = [_observed(example, data_type) for example in examples], phases_of(data_type)
    count, leads = min(_MOST_KINDS, len(examples) // _ALIGNMENTS_PER_KIND), leads_of(data_type)
    residues = class_profiles(data_type).shape[1]
    profiles = np.tile(0.1 * (leads == np.arange(residues)[:, None]), (len(RATES), 1, 1))
    for example, own, _ in observed:
        np.add.at(profiles, (example.rates, own, example.profiles), _SITES / len(own))
    logs = np.log(np.clip(normalised(np.array([example.exchanges for example in examples])), 0.003, 1))
    first = LearnedModel(
        data_type,
        np.ones((TREE_SIZES, count)),
        np.tile(starting_transitions(len(REGIME_RATES), phases, 0.9), (count, 1, 1)),
        np.tile(
            rates_around(np.outer(REGIME_RATES, (0.8, 0.5, 2.0) if phases > 1 else 1).ravel()), (count, 1, 1)
        ),
        np.ones((PLACES, len(RATES))),
        np.full((count, phases, SPEEDS.max() + 1, contexts_of(data_type), residues), 1 / residues),
        normalised(profiles),
        np.vstack(
            [logs.mean(axis=0), np.linalg.qr((logs - logs.mean(axis=0)) / np.sqrt(len(logs)), mode="r")]
        ),
        {"alignments": len(examples), "seed": seed},
    )
    model, kinds = first, _starting_kinds(observed, count, seed)
    for done in range(_ROUNDS):
        if done >= _SETTLING_ROUNDS and done % 3 == 0:
            chances = model.rate_chances()
            kinds = np.array(
                [
                    np.argmax([_expect(model, chances, kind, each)[0] for kind in range(count)])
                    for each in observed
                ]
            )
        model = _improved(model, first, observed, kinds)
        if progress:
            progress(done + 1, _ROUNDS)
    return model


def _expect(
    model: LearnedModel, rate_chances: Array, kind: int, observed: _Observed
) -> tuple[float, Array, Array]:
    example, leads, contexts = observed
    by_phase = model.leads[kind, :, SPEEDS[example.rates], contexts, leads]
    emissions = rate_chances[kind, example.places, :, example.rates] * np.tile(by_phase, len(REGIME_RATES))
    return expect(np.ones(emissions.shape[1]), model.transitions[kind], emissions)


def _improved(
    model: LearnedModel, first: LearnedModel, examples: Sequence[_Observed], kinds: Array
) -> LearnedModel:
    chances = model.rate_chances()
    shares, moves = np.full_like(model.kinds, 1e-3), first.transitions.copy()
    rate_counts, lead_counts = np.zeros_like(chances), np.zeros_like(model.leads)
    for kind, observed in zip(kinds.tolist(), examples, strict=True):
        (example, leads, contexts), (_, states, own_moves) = observed, _expect(model, chances, kind, observed)
        weight = _SITES / len(states)
        shares[size_of(example.tree_length), kind] += 1
        moves[kind] += weight * own_moves
        np.add.at(rate_counts[kind].transpose(0, 2, 1), (example.places, example.rates), weight * states)
        by_phase = weight * states.reshape(len(states), len(REGIME_RATES), -1).sum(axis=1)
        np.add.at(lead_counts[kind].transpose(1, 2, 3, 0), (SPEEDS[example.rates], contexts, leads), by_phase)
    # Iterative proportional fitting, for rates and tilts in turn.
    totals = rate_counts.sum(axis=3, keepdims=True)
    for _ in range(3):
        ratio = (rate_counts.sum(axis=1) + first.rates) / (
            (totals * model.rate_chances()).sum(axis=1) + model.rates
        )
        model = replace(model, rates=normalised(model.rates * ratio))
        ratio = (rate_counts.sum(axis=(0, 2)) + 1) / (
            (totals * model.rate_chances()).sum(axis=(0, 2)) + model.tilts
        )
        model = replace(model, tilts=model.tilts * ratio)
    pooled = normalised(lead_counts.sum(axis=(0, 1)) + 1)
    return replace(
        model, kinds=shares, transitions=normalised(moves), leads=normalised(lead_counts + 4 * pooled)
    )
