"""Fitting the predictor, with cross-validation by study for its errors and intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.display import Displayable
from evogauge.core.errors import InputError
from evogauge.core.seeds import generator
from evogauge.difficulty.labels import Label
from evogauge.difficulty.model import INPUTS, INTERVAL_LEVEL, Curve, DifficultyModel, error_scale

FOLDS = 10
_FEWEST_LABELS = 20
_FEWEST_STUDIES = 3
_RIDGE = 0.1
_BACKGROUND = 32
# However hard the data, the tests accept some trees. The other terms can reach 1.
_LEVELLING_TERMS = ("implausible", "difficulty")


class Example(NamedTuple):
    label: Label
    features: dict[str, float]
    data_type: str
    taxa_used: int


@dataclass(frozen=True, eq=False)
class TrainingResult(Displayable):
    """`rows` give each label beside the prediction and interval of a model that did not see its study."""

    model: DifficultyModel
    rows: list[dict[str, Any]]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return self.model.training | {"notes": self.notes}


def train(examples: Sequence[Example], seed: int, notes: list[str]) -> TrainingResult:
    examples = sorted(examples, key=lambda example: example.label.id)
    studies = sorted({example.label.study for example in examples})
    if len(examples) < _FEWEST_LABELS or len(studies) < _FEWEST_STUDIES:
        raise InputError(
            f"Training needs {_FEWEST_LABELS} labels from {_FEWEST_STUDIES} studies or more; there are "
            f"{len(examples)} from {len(studies)}. Add labels."
        )
    fold_of = dict(zip(studies, generator(seed, "folds").permutation(len(studies)) % FOLDS, strict=True))
    folds = np.array([fold_of[example.label.study] for example in examples])
    predicted = np.empty(len(examples))
    for fold in np.unique(folds):
        model = _fit([example for example, own in zip(examples, folds, strict=True) if own != fold])
        for index in np.flatnonzero(folds == fold):
            predicted[index] = model.predict(examples[index].features, examples[index].data_type)
    labels = np.array([example.label.difficulty for example in examples])
    scaled_errors = (labels - predicted) / [error_scale(value) for value in predicted]
    model = _fit(examples)
    # An interval is judged only with the errors of the other folds.
    judges = {f: replace(model, error_quantiles=_quantiles(scaled_errors[folds != f])) for f in set(folds)}
    rows = []
    for example, fold, value in zip(examples, folds, predicted.tolist(), strict=True):
        low, high = judges[fold].interval(value)
        rows.append(
            {"id": example.label.id, "study": example.label.study, "data_type": example.data_type}
            | {"taxa_used": example.taxa_used, "label": example.label.difficulty, "predicted": value}
            | {"low": low, "high": high}
        )
    training = {"labels": len(rows), "studies": len(studies), "folds": len(judges), "seed": seed} | _errors(
        rows
    )
    return TrainingResult(
        replace(model, error_quantiles=_quantiles(scaled_errors), training=training), rows, notes
    )


def _errors(rows: list[dict[str, Any]]) -> dict[str, Any]:
    def mae(chosen: list[dict[str, Any]]) -> float:
        return float(np.mean([abs(row["predicted"] - row["label"]) for row in chosen]))

    data_types = sorted({row["data_type"] for row in rows})
    return {
        "mae": mae(rows),
        "bias": float(np.mean([row["predicted"] - row["label"] for row in rows])),
        "coverage": float(np.mean([row["low"] <= row["label"] <= row["high"] for row in rows])),
        "mae_by_type": {kind: mae([row for row in rows if row["data_type"] == kind]) for kind in data_types},
    }


def _quantiles(errors: Array) -> tuple[float, float]:
    """The conformal order statistics: a new error falls outside each with a chance of 5% at most."""
    ordered = np.sort(errors)
    rank = max(1, math.floor((len(errors) + 1) * (1 - INTERVAL_LEVEL) / 2 + 1e-9))
    return float(ordered[rank - 1]), float(ordered[-rank])


def _fit(examples: Sequence[Example]) -> DifficultyModel:
    inputs = np.array([[value(e.features, e.data_type) for value in INPUTS.values()] for e in examples])
    targets = [example.label.terms or {"difficulty": example.label.difficulty} for example in examples]
    by_label = np.argsort([example.label.difficulty for example in examples], kind="stable")
    typical = by_label[((np.arange(_BACKGROUND) + 0.5) * len(examples) / _BACKGROUND).astype(int)]
    return DifficultyModel(
        inputs=tuple(INPUTS),
        # Counts grow with the taxa, far past anything labelled. The other inputs are shares.
        ranges=tuple(
            (0.0, most if name.startswith("log_") else 1.0)
            for name, most in zip(INPUTS, inputs.max(axis=0).tolist(), strict=True)
        ),
        curves={
            term: _fit_curve(inputs, np.array([t[term] for t in targets]), term in _LEVELLING_TERMS)
            for term in targets[0]
        },
        error_quantiles=(0.0, 0.0),
        most_taxa=max(example.taxa_used for example in examples),
        background=tuple(map(tuple, inputs[typical].round(4).tolist())),
        training={},
    )


def _fit_curve(inputs: Array, targets: Array, levels_off: bool) -> Curve:
    """Conflict and doubtful branches may only raise a term; the data type may move it either way."""
    from scipy.optimize import least_squares
    from scipy.special import expit

    centre = inputs.mean(axis=0)
    spread = np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), 1)
    standard = (inputs - centre) / spread

    def residuals(parameters: Array) -> Array:
        ceiling, intercept, weights = parameters[0], parameters[1], parameters[2:]
        return np.concatenate([ceiling * expit(intercept + standard @ weights) - targets, _RIDGE * weights])

    lower = [
        0 if levels_off else 1 - 1e-9,
        -np.inf,
        *(-np.inf if name.startswith("is_") else 0 for name in INPUTS),
    ]
    upper = [1, *[np.inf] * (len(INPUTS) + 1)]
    fitted = least_squares(
        residuals, [0.9 if levels_off else 1, 0, *[0.1] * len(INPUTS)], bounds=(lower, upper)
    ).x
    weights = fitted[2:] / spread
    return Curve(float(fitted[0]), float(fitted[1] - weights @ centre), tuple(weights.tolist()))
