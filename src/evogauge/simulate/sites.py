"""Each site's rate and profile, and drawing them under a substitution model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.phylo.models.model import CONTINUOUS_GAMMA, Model
from evogauge.phylo.models.process import Process
from evogauge.simulate.chain import Chain, make_chain

_TYPICAL_TRANSITION_BIAS = 4.0
_TRANSITIONS = (1, 4)


class Sites(NamedTuple):
    """Site i has the profile `profiles[i]` of `chain`, and the rate `rates[categories[i]]`.

    Without the letters of a `root`, it is drawn from the profiles.
    """

    chain: Chain
    profiles: Array
    categories: Array
    rates: Array
    root: Array | None = None

    def take(self, sites: Array) -> "Sites":
        root = None if self.root is None else self.root[sites]
        return Sites(self.chain, self.profiles[sites], self.categories[sites], self.rates, root)


class SiteSource(Protocol):
    """`width` is the sites in one unit, which is 3 for a codon. `speed` also scales the indels."""

    @property
    def width(self) -> int: ...

    @property
    def speed(self) -> float: ...

    def draw(self, count: int, random: np.random.Generator) -> Sites: ...


@dataclass(frozen=True, eq=False)
class SettledSites:
    """Sites that are drawn already. An alignment of another length, as indels make, stretches them evenly."""

    sites: Sites
    name: str = ""
    width: int = 1
    speed: float = 1.0

    def __str__(self) -> str:
        return self.name

    def draw(self, count: int, random: np.random.Generator) -> Sites:
        return self.sites.take(np.arange(count) * len(self.sites.profiles) // max(count, 1))


@dataclass(frozen=True, eq=False)
class ModelSites:
    """`correlation` is that of neighbours in a normal AR(1) series, whose quantiles give the rates."""

    model: Model
    correlation: float = 0.0

    @cached_property
    def _process(self) -> Process:
        return self.model.process()

    @cached_property
    def _chain(self) -> Chain:
        return make_chain(self._process, self.model.data_type)

    @cached_property
    def _categories(self) -> tuple[Array, Array]:
        """The rates in ascending order from 0, and the quantile at which each but the last ends."""
        process, order = self._process, np.argsort(self._process.rates)
        shares = np.append(process.invariant, (1 - process.invariant) * process.rate_weights[order])
        return np.append(0.0, process.rates[order]), shares.cumsum()[:-1]

    @property
    def width(self) -> int:
        return self._chain.width

    @property
    def speed(self) -> float:
        return self.model.speed

    def __str__(self) -> str:
        return str(self.model)

    def draw(self, count: int, random: np.random.Generator) -> Sites:
        process, (rates, ends) = self._process, self._categories
        profiles = np.zeros(count, np.int64)
        if len(process.profiles) > 1:
            profiles = process.profile_weights.cumsum()[:-1].searchsorted(random.random(count))
        quantiles = self._quantiles(count, random)
        if self.model.heterogeneity != CONTINUOUS_GAMMA:
            return Sites(self._chain, profiles, _count_below(ends, quantiles), rates)
        from scipy.special import gammaincinv

        alpha, above = (
            self.model.alpha,
            np.maximum(quantiles - process.invariant, 0) / (1 - process.invariant),
        )
        gammas = (
            gammaincinv(alpha, np.minimum(above, 1 - 1e-16))
            if self.correlation
            else random.standard_gamma(alpha, count)
        )
        return Sites(self._chain, profiles, np.arange(count), gammas * (above > 0) * (rates[1] / alpha))

    def _quantiles(self, count: int, random: np.random.Generator) -> Array:
        if not self.correlation:
            return random.random(count)
        from scipy.special import ndtr

        return np.asarray(ndtr(_autoregress(random.standard_normal(count), self.correlation)))


@kernel
def _count_below(ends: Array, quantiles: Array) -> Array:
    counts = np.zeros(len(quantiles), np.int64)
    for end in ends:
        for site in range(len(counts)):
            counts[site] += end <= quantiles[site]
    return counts


@kernel
def _autoregress(noise: Array, correlation: float) -> Array:
    for site in range(1, len(noise)):
        noise[site] = correlation * noise[site - 1] + (1 - correlation**2) ** 0.5 * noise[site]
    return noise


def with_all_values(model: Model, notes: list[str]) -> Model:
    """Values that a model leaves open become typical ones, and `notes` says so."""
    missing = (model.free | model.counted) - {"speed"}
    if not missing:
        return replace(model, free=frozenset())
    rates: Sequence[float] = model.rates
    if "rates" in missing and model.states == 4 and model.data_type == "dna":
        transitions = {model.classes[pair] for pair in _TRANSITIONS}
        rates = [_TYPICAL_TRANSITION_BIAS if kind in transitions else 1.0 for kind in range(len(rates))]
    complete = replace(model, rates=tuple(rates), free=frozenset(), counted=frozenset())
    notes.append(f"{model} leaves values open, so these were used: {complete}. Give your own in braces.")
    return complete
