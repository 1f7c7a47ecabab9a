"""A substitution process as plain numbers: what likelihood and simulation compute with."""

from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Process:
    """A site is invariant with the chance `invariant`. Otherwise it draws a rate and a profile of
    frequencies.

    Each profile's matrix makes one substitution per unit of time. `rates` already allow for the invariant
    sites, so a branch length is the expected substitutions per site over all sites.
    """

    exchangeabilities: Array
    profiles: Array
    profile_weights: Array
    rates: Array
    rate_weights: Array
    invariant: float

    @property
    def states(self) -> int:
        return len(self.exchangeabilities)

    @property
    def frequencies(self) -> Array:
        return self.profile_weights @ self.profiles

    def eigensystems(self) -> tuple[Array, Array, Array]:
        """Per profile `values`, `right` and `left` with Q = right diag(values) left. The last value is 0."""
        roots = np.sqrt(self.profiles)
        leaving = self.profiles @ self.exchangeabilities
        symmetric = self.exchangeabilities * roots[:, :, None] * roots[:, None, :]
        symmetric.reshape(len(roots), -1)[:, :: self.states + 1] = -leaving
        values, vectors = np.linalg.eigh(symmetric)
        values = np.minimum(values, 0) / (leaving * self.profiles).sum(axis=1, keepdims=True)
        values[:, -1] = 0
        return values, vectors / roots[:, :, None], (vectors * roots[:, :, None]).transpose(0, 2, 1)


def gamma_rates(alpha: float, categories: int, medians: bool = False) -> Array:
    """Equally likely categories of a gamma distribution, with the mean 1 (Yang 1994)."""
    from scipy.special import gammainc, gammaincinv

    if medians:
        rates = gammaincinv(alpha, (np.arange(categories) + 0.5) / categories)
    else:
        below = gammainc(alpha + 1, gammaincinv(alpha, np.arange(categories + 1) / categories))
        rates = below[1:] - below[:-1]
    return np.asarray(rates * (categories / rates.sum()))
