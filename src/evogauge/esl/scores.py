"""Scores of species: predicted classes, ROC curves, and the certainty of membership."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.esl.hypothesis import NO_CLASS, Hypothesis, Outcome, task_names
from evogauge.esl.response import sigmoid


class Roc(NamedTuple):
    false_positives: Array
    true_positives: Array

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.true_positives, self.false_positives))


def roc_curve(scores: Array, signs: Array) -> Roc:
    """Equal scores make one step. A sign of 0 leaves a species out."""
    _, steps = np.unique(-scores.round(9), return_inverse=True)
    rates = [np.cumsum(np.bincount(steps + 1, signs == sign)) / (signs == sign).sum() for sign in (-1, 1)]
    return Roc(*rates)


def predicted_labels(outcomes: Sequence[Outcome], scores: Array) -> Array:
    """Outcomes x species, from scores of tasks x species. A score that favours no class gives none."""
    tasks = np.split(scores, np.cumsum([len(outcome.positives) for outcome in outcomes])[:-1])
    sides = [own if len(own) > 1 else np.concatenate([own, -own]) for own in tasks]
    return np.array([np.where(np.ptp(own, axis=0) > 1e-9, own.argmax(axis=0), NO_CLASS) for own in sides])


def accuracy(hypothesis: Hypothesis, scores: Array) -> float:
    known = hypothesis.labels != NO_CLASS
    return float((predicted_labels(hypothesis.outcomes, scores) == hypothesis.labels)[known].mean())


def class_certainty(scores: Array, signs: Array) -> Array:
    """SCP: how far SPP is from a half, as a share of the farthest in the species' own class."""
    leads = signs * (sigmoid(scores) - 0.5)
    best = np.where(signs > 0, leads[signs > 0].max(), leads[signs < 0].max())
    return np.asarray(np.divide(leads, best, out=np.zeros_like(leads), where=best > 1e-9))


def class_columns(prefix: str, outcomes: Sequence[Outcome], labels: Array) -> dict[str, list[Any]]:
    return {
        prefix if len(outcomes) == 1 else f"{prefix} {outcome.name}": [
            None if label == NO_CLASS else outcome.classes[label] for label in row.tolist()
        ]
        for outcome, row in zip(outcomes, labels, strict=True)
    }


def task_columns(prefix: str, outcomes: Sequence[Outcome], values: Array) -> dict[str, list[Any]]:
    """NaN, which marks no value, becomes None."""
    tasks = task_names(outcomes)
    return {
        prefix if len(tasks) == 1 else f"{prefix} {task}": [
            None if math.isnan(each) else each for each in row
        ]
        for task, row in zip(tasks, values.tolist(), strict=True)
    }


def prediction_columns(outcomes: Sequence[Outcome], scores: Array) -> dict[str, list[Any]]:
    return (
        class_columns("predicted", outcomes, predicted_labels(outcomes, scores))
        | task_columns("sps", outcomes, scores)
        | task_columns("spp", outcomes, sigmoid(scores))
    )


def rows_of(columns: dict[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
