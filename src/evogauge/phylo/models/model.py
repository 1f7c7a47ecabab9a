"""The substitution model: its form, its values, and which of them are still to be found."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.phylo.models.process import Process, gamma_rates

# An absent state would make the rate matrix singular.
LEAST_FREQUENCY = 1e-8

Values = tuple[float, ...]


CODON = "codon"
CONTINUOUS_GAMMA = "continuous gamma"


class Mixture(NamedTuple):
    """Profiles of amino-acid frequencies. Each site follows one of them."""

    name: str
    weights: Values
    profiles: tuple[Values, ...]


@dataclass(frozen=True)
class Model:
    """Make one with `parse_model`; `str` gives it back in RAxML-NG's spelling.

    `classes[p]` says which of `rates` holds for pair p of states, counted along the rows of the upper
    triangle. A `fixed_matrix` has its rates in its name. `free` names the fields that are to be estimated,
    and `counted` those to be counted from an alignment; until then they hold starting values.
    `heterogeneity` is "", "gamma", "gamma medians", "continuous gamma" or "free". `speed` multiplies a
    partition's branches. A `mixture` takes the place of `frequencies`.
    `states` is 0 for a morphological model that takes its states from the data.
    """

    name: str
    data_type: str
    states: int
    classes: tuple[int, ...]
    rates: Values
    frequencies: Values
    fixed_matrix: bool = False
    own_frequencies: bool = True
    invariant: float | None = None
    heterogeneity: str = ""
    categories: int = 1
    alpha: float = 1.0
    category_rates: Values = ()
    category_weights: Values = ()
    speed: float = 1.0
    mixture: Mixture | None = None
    free: frozenset[str] = frozenset()
    counted: frozenset[str] = frozenset()

    def require_values(self) -> None:
        missing = sorted((self.free | self.counted) - {"speed", "category_weights"})
        if missing:
            raise InputError(
                f"The model {self} has no values for: {', '.join(missing).replace('_', ' ')}. Give them in "
                "braces, as in GTR{1/3/1/1/3/1}+FU{0.3/0.2/0.2/0.3}+I{0.2}+G4{0.8}."
            )

    def process(self) -> Process:
        """Under a continuous gamma it has one rate, the mean."""
        exchangeabilities = np.array([*self.rates, 0.0])[_class_matrix(self.classes, self.states)]
        shares, profiles = map(np.array, self.mixture[1:] if self.mixture else ((1.0,), (self.frequencies,)))
        profiles = np.maximum(profiles, LEAST_FREQUENCY)
        weights = np.full(self.categories, 1 / self.categories)
        if self.heterogeneity == "free":
            weights = np.divide(self.category_weights, sum(self.category_weights))
            rates = np.divide(self.category_rates, weights @ self.category_rates)
        elif self.categories > 1:
            rates = gamma_rates(self.alpha, self.categories, self.heterogeneity == "gamma medians")
        else:
            rates = weights
        invariant = self.invariant or 0.0
        return Process(
            exchangeabilities,
            profiles / profiles.sum(axis=1, keepdims=True),
            shares / shares.sum(),
            rates * (self.speed / (1 - invariant)),
            weights,
            invariant,
        )

    def __str__(self) -> str:
        def braces(field: str, *values: float) -> str:
            return "" if field in self.free else "{" + "/".join(f"{value:.8g}" for value in values) + "}"

        text = self.name
        if len(self.rates) > 1 and not self.fixed_matrix:
            text += braces("rates", *self.rates)
        if self.mixture:
            text += f"+{self.mixture.name}"
        elif "frequencies" in self.counted | self.free:
            text += "+FC" if "frequencies" in self.counted else "+FO"
        elif not self.own_frequencies:
            text += "+FU" + braces("frequencies", *self.frequencies)
        if self.invariant is not None:
            text += (
                "+IC"
                if "invariant" in self.counted
                else "+I"
                if "invariant" in self.free
                else "+IU" + braces("", self.invariant)
            )
        if self.heterogeneity == "free":
            text += f"+R{self.categories}"
            text += braces("category_rates", *self.category_rates) + braces(
                "category_weights", *self.category_weights
            )
        elif self.heterogeneity == CONTINUOUS_GAMMA:
            text += "+GC" + braces("alpha", self.alpha)
        elif self.heterogeneity:
            text += f"+G{self.categories}{'m' if self.heterogeneity == 'gamma' else 'a'}" + braces(
                "alpha", self.alpha
            )
        return text + ("+BU" + braces("", self.speed) if self.speed != 1 else "")


@cache
def _class_matrix(classes: tuple[int, ...], states: int) -> Array:
    """The class of each pair of states, and -1 on the diagonal."""
    matrix = np.full((states, states), -1)
    upper = np.triu_indices(states, 1)
    matrix[upper] = matrix.T[upper] = classes
    return matrix
