"""What is to be explained: the classes of species, and the weights that balance them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.wording import listed, nearest_hint, quoted
from evogauge.data.names import locate_names
from evogauge.esl.response import Response

NO_CLASS = -1
_POSITIVE = ("1", "yes", "y", "true", "t", "+", "present", "positive", "in", "ingroup", "clade", "case")


class Outcome(NamedTuple):
    """A trait or a clade. Two classes make one task, the first being positive; more make one task each."""

    name: str
    classes: tuple[str, ...]

    @property
    def positives(self) -> tuple[str, ...]:
        return self.classes[:1] if len(self.classes) == 2 else self.classes


def task_names(outcomes: Sequence[Outcome]) -> list[str]:
    if len(outcomes) == 1:
        return list(outcomes[0].positives)
    return [f"{outcome.name}={name}" for outcome in outcomes for name in outcome.positives]


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """`rows` are the species that have a class. `labels`, outcomes x rows, index the classes."""

    outcomes: tuple[Outcome, ...]
    rows: Array
    labels: Array

    @cached_property
    def signs(self) -> Array:
        """Tasks x rows: 1, -1, or 0 for no class."""
        return np.array(
            [
                np.where(labels == index, 1.0, -1.0) * (labels != NO_CLASS)
                for outcome, labels in zip(self.outcomes, self.labels, strict=True)
                for index in range(len(outcome.positives))
            ]
        )

    @cached_property
    def strata(self) -> list[Array]:
        """The places in `rows` of the species that agree in every outcome."""
        _, kinds = np.unique(self.labels, axis=1, return_inverse=True)
        return [np.flatnonzero(kinds.ravel() == kind) for kind in range(kinds.max() + 1)]

    def response(
        self, balance: str = "weights", random: np.random.Generator | None = None, counts: Array | None = None
    ) -> Response:
        """`counts` say how often each species is in the sample. Sampling "up" and "down" need `random`."""
        weights = np.abs(self.signs) * (1 if counts is None else counts)
        for name, signs, row in zip(task_names(self.outcomes), self.signs, weights, strict=True):
            sides = sorted(
                (np.flatnonzero(signs == sign) for sign in (1, -1)), key=lambda side: row[side].sum()
            )
            few, many = (int(row[side].sum()) for side in sides)
            if not few:
                raise InputError(f"Too few species are for or against {quoted(name)} to leave any out.")
            if random and balance == "up":
                row[sides[0]] += random.multinomial(many - few, row[sides[0]] / few)
            elif random and balance == "down":
                row[sides[1]] = random.multivariate_hypergeometric(row[sides[1]].astype(np.int64), few)
            elif balance != "none":
                row[sides[0]] *= many / few
        return Response(np.where(self.signs > 0, 1.0, -1.0), weights / weights.sum(axis=1, keepdims=True))


def two_sides(name: str, inside: Sequence[int], outside: Sequence[int]) -> Hypothesis:
    if not len(outside):
        raise InputError(f"Every species is in {quoted(name)}, so the other class is empty. Choose fewer.")
    rows = np.sort(np.concatenate([inside, outside]))
    return Hypothesis((Outcome(name, ("1", "-1")),), rows, np.isin(rows, outside)[None].astype(np.int64))


def hypothesis_of(
    names: Sequence[str], columns: Mapping[str, Sequence[str]], species: Sequence[str], positive: str | None
) -> Hypothesis:
    """From a table's rows. Without `columns`, the `names` are one class and all other species the other."""
    rows = np.array(locate_names(names, species, "the classes", "the loci"), np.int64)
    if not columns:
        return two_sides("listed", rows.tolist(), np.setdiff1d(np.arange(len(species)), rows).tolist())
    outcomes = tuple(_outcome(name, values, positive) for name, values in columns.items())
    known = [each for outcome in outcomes for each in outcome.classes]
    if positive is not None and not any(
        outcome.classes[0].casefold() == positive.casefold() for outcome in outcomes
    ):
        raise InputError(f"No species has the class {quoted(positive)}.{nearest_hint(positive, known)}")
    labels = np.array(
        [
            [outcome.classes.index(value) if value in outcome.classes else NO_CLASS for value in values]
            for outcome, values in zip(outcomes, columns.values(), strict=True)
        ]
    )
    order = np.argsort(rows)
    order = order[(labels[:, order] != NO_CLASS).any(axis=0)]
    return Hypothesis(outcomes, rows[order], labels[:, order])


def _outcome(name: str, values: Sequence[str], positive: str | None) -> Outcome:
    classes = set(values) - {""}
    if "-1" in classes and classes <= {"1", "-1", "0"}:
        # In MyESL's files, 0 leaves a species out.
        classes.discard("0")
    if len(classes) < 2:
        found = f"only the class {listed(sorted(classes))}" if classes else "no class"
        raise InputError(
            f"The classes ({name}) have {found}; the other is empty. Give species of both classes."
        )
    if len(classes) > 2 and (
        lone := sorted(each for each, count in Counter(values).items() if count == 1 and each)
    ):
        raise InputError(
            f"The classes ({name}) have {len(classes):,} different values, with one species only for "
            f"{listed(lone)}. Correct any slip, cut a measurement into classes, or leave that species out."
        )
    first = _POSITIVE if positive is None else (positive.casefold(),)
    return Outcome(
        name, tuple(sorted(classes, key=lambda each: (each.casefold() not in first, each.casefold())))
    )


def has_plain_positive(outcome: Outcome) -> bool:
    return outcome.classes[0].casefold() in _POSITIVE
