"""A model's free values as one unconstrained vector with bounds, for an optimiser."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.phylo.models.model import Model

# Each field with the bounds of its values, or of their ratios to a reference value.
_BOUNDS = {
    "rates": (1e-3, 1e3),
    "frequencies": (1e-4, 1e4),
    "invariant": (1e-6, 99.0),  # as odds
    "alpha": (0.02, 100.0),
    "category_rates": (1e-4, 1e4),
    "category_weights": (1e-4, 1e4),
    "speed": (1e-3, 1e3),
}
_SCALARS = ("invariant", "alpha", "speed")
_SHARES = ("frequencies", "category_weights")


class Parameters:
    """The logarithms of the free values. Of a field that has no scale, one value stays as the reference."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._fields: list[tuple[str, int, int, int]] = []
        values: list[float] = []
        bounds = []
        for field in (field for field in _BOUNDS if field in model.free):
            value = getattr(model, field)
            reference = 0
            if field in _SCALARS:
                ratios = [value / (1 - value) if field == "invariant" else value]
            else:
                reference = model.classes[-1] if field == "rates" else int(np.argmax(value))
                ratios = [other / value[reference] for i, other in enumerate(value) if i != reference]
            self._fields.append((field, len(values), len(values) + len(ratios), reference))
            values += ratios
            bounds += [_BOUNDS[field]] * len(ratios)
        self.lower, self.upper = np.log(np.reshape(bounds, (-1, 2))).T
        self.start = np.clip(np.log(np.maximum(values, 1e-300)), self.lower, self.upper)

    def model_at(self, vector: Array) -> Model:
        ratios = [math.exp(value) for value in vector.tolist()]
        changes: dict[str, Any] = {}
        for field, start, stop, reference in self._fields:
            own = ratios[start:stop]
            if field in _SCALARS:
                changes[field] = own[0] / (1 + own[0]) if field == "invariant" else own[0]
            else:
                own.insert(reference, 1.0)
                unit = sum(own) if field in _SHARES else 1.0
                changes[field] = tuple(value / unit for value in own)
        if "category_rates" in changes:
            mean = float(np.dot(changes["category_rates"], changes["category_weights"]))
            changes["category_rates"] = tuple(rate / mean for rate in changes["category_rates"])
        return replace(self._model, **changes)
