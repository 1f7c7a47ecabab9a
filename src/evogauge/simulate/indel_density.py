"""Indel parameters drawn from a kernel density over many fits."""

from collections.abc import Sequence

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.simulate.indel_model import LONGEST, IndelModel, Lengths

PARAMETERS = ("insertion_rate", "deletion_rate", "insertion_exponent", "deletion_exponent", "root_length")
# SpartaABC's priors, and the root lengths of Trost and others 2024.
PRIOR = ((0.0, 0.05), (0.0, 0.05), (1.001, 2.0), (1.001, 2.0), (50.0, 30_000.0))
_LEAST = 1e-9


def indel_model_of(values: Sequence[float], longest: int) -> IndelModel:
    return IndelModel(
        values[0], values[1], Lengths("zipf", values[2], longest), Lengths("zipf", values[3], longest)
    )


class IndelDensity:
    """Gaussian kernels along the principal components of the logarithms of `fits`, with Scott's bandwidth.

    Without logarithms the kernels would smear the many small rates. A draw is repeated until it lies within
    the priors, or within the fits where those reach further.
    """

    def __init__(self, fits: Array, longest: int = LONGEST) -> None:
        if len(fits) < 2:
            raise InputError("A density needs two fits or more. Give one fit's values with --indels.")
        if fits.min() < 0 or fits[:, 4].min() < 1:
            raise InputError("The fits must have rates and exponents of 0 or more, and roots of 1 or more.")
        indel_model_of(fits[0].tolist(), longest)
        logs, bounds = (
            np.log(np.maximum(each, _LEAST)) for each in (fits, np.vstack([fits, np.transpose(PRIOR)]))
        )
        self._logs, self._low, self._high, self._longest = (
            logs,
            bounds.min(axis=0),
            bounds.max(axis=0),
            longest,
        )
        # The triangle of the centred fits has their covariance, and exists where that is singular too.
        factor = np.linalg.qr((logs - logs.mean(axis=0)) / np.sqrt(len(fits) - 1), mode="r")
        self._kernel = factor * len(fits) ** (-1 / (len(PARAMETERS) + 4))

    def values(self, random: np.random.Generator) -> Array:
        while True:
            centre = self._logs[random.integers(len(self._logs))]
            drawn: Array = centre + random.standard_normal(len(self._kernel)) @ self._kernel
            if ((self._low - 1e-9 <= drawn) & (drawn <= self._high + 1e-9)).all():
                return np.exp(drawn)

    def draw(self, random: np.random.Generator) -> tuple[IndelModel, int]:
        """A model and a root length."""
        values = self.values(random).tolist()
        return indel_model_of(values, self._longest), round(values[4])
