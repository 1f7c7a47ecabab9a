"""The predictor: a logistic curve for each term of the label, averaged."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from evogauge.data.alphabet import MORPHOLOGICAL, PROTEIN

INTERVAL_LEVEL = 0.9

# Each input as a function of the features and the data type.
INPUTS: dict[str, Callable[[Mapping[str, float], str], float]] = {
    "sqrt_parsimony_rf": lambda features, data_type: math.sqrt(features["parsimony_rf"]),
    "log_tied_branches": lambda features, data_type: math.log1p(features["tied_branches"]),
    "log_weak_branches": lambda features, data_type: math.log1p(features["weak_branches"]),
    "is_protein": lambda features, data_type: float(data_type == PROTEIN),
    "is_morphological": lambda features, data_type: float(data_type == MORPHOLOGICAL),
}
# What each input tells of, for explanations.
SOURCES = dict(
    zip(INPUTS, ("parsimony_rf", "tied_branches", "weak_branches", "data_type", "data_type"), strict=True)
)


@dataclass(frozen=True)
class Curve:
    """`ceiling / (1 + exp(-intercept - weights . inputs))`."""

    ceiling: float
    intercept: float
    weights: tuple[float, ...]

    def at(self, inputs: list[float]) -> float:
        score = self.intercept + math.fsum(
            weight * value for weight, value in zip(self.weights, inputs, strict=True)
        )
        return self.ceiling * (1 + math.tanh(score / 2)) / 2


@dataclass(frozen=True)
class DifficultyModel:
    """`ranges` bound the inputs; beyond them the curves stay level.

    `error_quantiles` bound 90% of the cross-validated errors, in units of `error_scale`.
    `background` has the inputs of typical alignments, which explanations start from.
    `training` describes the labels and the errors on them.
    """

    inputs: tuple[str, ...]
    ranges: tuple[tuple[float, float], ...]
    curves: dict[str, Curve]
    error_quantiles: tuple[float, float]
    most_taxa: int
    background: tuple[tuple[float, ...], ...]
    training: dict[str, Any]

    def inputs_of(self, features: Mapping[str, float], data_type: str) -> list[float]:
        return [
            min(max(INPUTS[name](features, data_type), low), high)
            for name, (low, high) in zip(self.inputs, self.ranges, strict=True)
        ]

    def at(self, inputs: list[float]) -> float:
        return math.fsum(curve.at(inputs) for curve in self.curves.values()) / len(self.curves)

    def predict(self, features: Mapping[str, float], data_type: str) -> float:
        return self.at(self.inputs_of(features, data_type))

    def interval(self, difficulty: float) -> tuple[float, float]:
        low, high = (difficulty + quantile * error_scale(difficulty) for quantile in self.error_quantiles)
        return max(0.0, min(low, difficulty)), min(1.0, max(high, difficulty))


def error_scale(difficulty: float) -> float:
    """Errors shrink towards both ends of the scale, as those of a proportion do."""
    return math.sqrt(difficulty * (1 - difficulty)) + 0.01
