"""Can these simulated alignments be told from those real ones?"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.running import Running
from evogauge.core.tables import Rows, Tabular
from evogauge.core.wording import quoted
from evogauge.data.alphabet import DNA, DNA_ALPHABET, PROTEIN_ALPHABET
from evogauge.realism.classifiers import COMPOSITION, GBT, Inputs, fit_classifier
from evogauge.realism.features import RealismFeatures
from evogauge.realism.giveaways import MEANINGS, by_separation, giveaways
from evogauge.realism.saved import RealismClassifier
from evogauge.realism.validation import Procedure, Validation, interval_of, one_thread_each, validate

CLASSES = ("empirical", "simulated")
_DIFFICULTY_BANDS = (0.0, 0.1, 0.3, 0.5, 0.7, 1.0)


@dataclass(frozen=True, eq=False)
class Realism(Tabular):
    """A balanced accuracy of 0.5 is a guess, and 1 tells every alignment. `interval` covers 95%.

    `importances` are the features' shares of the boosted trees' gain.
    """

    balanced_accuracy: dict[str, float]
    interval: dict[str, list[float]]
    data_type: str
    empirical: int
    simulated: int
    groups: int
    importances: dict[str, float]
    giveaways: list[str]
    failures: dict[str, str]
    notes: list[str]
    inputs: Inputs = field(repr=False)
    validations: dict[str, Validation] = field(repr=False)
    procedure: Procedure = field(repr=False)
    seed: int = field(repr=False)

    @property
    def labels(self) -> Array:
        return np.repeat([0, 1], [self.empirical, self.simulated])

    def classifier(self) -> RealismClassifier:
        """The classifiers fitted once more, to all alignments, for scoring new ones."""
        fitted, rows = {}, np.arange(len(self.labels))
        for kind, own in self.validations.items():
            with one_thread_each(kind):
                fitted[kind] = fit_classifier(
                    kind, self.inputs, rows, own.labels, own.groups, self.procedure.trials, self.seed
                )
        return RealismClassifier(self.data_type, tuple(self.inputs.names), fitted)

    def tables(self) -> dict[str, Callable[[], Rows]]:
        return {
            "accuracy": self.accuracy_rows,
            "features": self._feature_rows,
            "difficulty": self._band_rows,
            "alignments": self._alignment_rows,
        }

    def accuracy_rows(self) -> list[dict[str, Any]]:
        return [
            {"classifier": kind, "balanced_accuracy": self.balanced_accuracy[kind]}
            | dict(zip(("low", "high"), self.interval[kind], strict=True))
            | {
                f"{name}_right": float(own.right[own.labels == label].mean())
                for label, name in enumerate(CLASSES)
            }
            | {"folds": int(own.folds.max()) + 1}
            for kind, own in self.validations.items()
        ]

    def _feature_rows(self) -> Rows:
        values = dict(zip(self.inputs.names, self.inputs.features.T, strict=True))
        return [
            {"feature": name, "importance": self.importances.get(name)}
            | {
                f"{side}_median": float(np.median(values[name][self.labels == label]))
                for label, side in enumerate(CLASSES)
            }
            | {"meaning": MEANINGS[name]}
            for name in self.importances or values
        ]

    def _band_rows(self) -> Rows:
        bands = np.digitize(
            [sample.features["difficulty"] for sample in self.inputs.samples], _DIFFICULTY_BANDS[1:-1]
        )
        rows = []
        for band in np.unique(bands):
            counts = np.bincount(self.labels[bands == band], minlength=2).tolist()
            row = {
                "difficulty": "{} to {}".format(*_DIFFICULTY_BANDS[band:]),
                **dict(zip(CLASSES, counts, strict=True)),
            }
            rows.append(
                row
                | {
                    kind: own.accuracy(bands == band) if all(counts) else None
                    for kind, own in self.validations.items()
                }
            )
        return rows

    def _alignment_rows(self) -> Rows:
        chances = {
            kind: ((1 + np.tanh(own.logits / 2)) / 2).tolist() for kind, own in self.validations.items()
        }
        return [
            {
                "file": sample.file,
                "class": CLASSES[label],
                **{f"p_{kind}": own[row] for kind, own in chances.items()},
                **sample.features,
            }
            for row, (sample, label) in enumerate(zip(self.inputs.samples, self.labels, strict=True))
        ]


def require_one_type(types: Sequence[str], files: Sequence[str | None]) -> None:
    if len(counts := Counter(types)) > 1:
        rare = counts.most_common()[-1][0]
        example = quoted(files[types.index(rare)] or f"number {types.index(rare) + 1}")
        raise InputError(
            "The alignments mix data types "
            f"({', '.join(f'{count:,} {kind}' for kind, count in counts.items())}); "
            f"{example} is {rare}. Test each type by itself."
        )


def assess(
    empirical: Sequence[RealismFeatures],
    simulated: Sequence[RealismFeatures],
    groups: Sequence[str],
    procedure: Procedure,
    running: Running,
    notes: Sequence[str] = (),
    failures: Mapping[str, str] | None = None,
) -> Realism:
    """`groups` has one entry for each of `empirical`, and then for each of `simulated`."""
    samples, labels = [*empirical, *simulated], np.repeat([0, 1], [len(empirical), len(simulated)])
    require_one_type([sample.data_type for sample in samples], [sample.file for sample in samples])
    inputs = Inputs(samples, list(samples[0].features))
    validations = {
        kind: validate(kind, inputs, labels, groups, procedure, running) for kind in procedure.classifiers
    }
    intervals = {kind: interval_of(own.resampled(running.seed)) for kind, own in validations.items()}
    values, importances = by_separation(dict(zip(inputs.names, inputs.features.T, strict=True)), labels), {}
    if GBT in validations:
        gains = validations[GBT].gains
        importances = {
            inputs.names[index]: float(gains[index] / (gains.sum() or 1))
            for index in np.argsort(-gains, kind="stable")
        }
        values = {name: values[name] for name in importances}
    caught = {kind for kind, (low, _) in intervals.items() if low > 0.5}
    found = giveaways(values, labels, MEANINGS) if caught else []
    if COMPOSITION in caught:
        states = (DNA_ALPHABET if samples[0].data_type == DNA else PROTEIN_ALPHABET).states
        shares = by_separation(dict(zip(states, inputs.compositions.T, strict=False)), labels)
        found += giveaways(shares, labels, {state: f"The share of {state}" for state in states}, 2)
    vars(inputs).pop("windows", None)  # large, and quickly made again
    return Realism(
        {kind: own.accuracy() for kind, own in validations.items()},
        intervals,
        samples[0].data_type,
        len(empirical),
        len(simulated),
        len(set(groups)),
        importances,
        found,
        dict(failures or {}),
        [*notes, *(f"Left out: {error}" for error in (failures or {}).values())],
        inputs,
        validations,
        procedure,
        running.seed,
    )
