"""From an alignment to its predicted difficulty."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from evogauge.core.display import Displayable
from evogauge.core.executors import Progress
from evogauge.core.wording import counted
from evogauge.data.alignment import Alignment
from evogauge.data.alphabet import MIXED
from evogauge.difficulty.explanation import explain
from evogauge.difficulty.features import FEWEST_TAXA, compute_features
from evogauge.difficulty.model import DifficultyModel
from evogauge.difficulty.reduction import left_out

EASY_BELOW, DIFFICULT_ABOVE = 0.3, 0.7

_MEANINGS = {
    "easy": "Tree searches should mostly agree. Run {} and report the best tree.",
    "intermediate": "Tree searches will end in different trees of similar likelihood. Run {} and report the "
    "consensus of the plausible trees.",
    "difficult": "The data cannot single out one tree. Run {} and report the consensus of the plausible "
    "trees, or first add sites or try 'difficulty prune'.",
}
_FEWEST_SEARCHES = 4


@dataclass(frozen=True)
class Settings:
    model: DifficultyModel
    keep_duplicates: bool = False
    treelikeness: bool = False
    seed: int = 0
    explain: bool = False


@dataclass(frozen=True)
class DifficultyPrediction(Displayable):
    """`duplicates` maps a sequence that was used to the equal ones that it stands for.

    `all_gaps` names the sequences left out for holding no data. `interval` covers 90%. `searches` and
    `report` are the advice. `explanation`, on request, has the `base` value and the Shapley values that add
    up from it.
    """

    file: str | None
    difficulty: float
    category: str
    interval: tuple[float, float]
    meaning: str
    searches: int
    report: str
    data_type: str
    taxa: int
    sites: int
    taxa_used: int
    features: dict[str, float]
    duplicates: dict[str, list[str]]
    all_gaps: list[str]
    notes: list[str]
    explanation: dict[str, float] | None = None
    alignment: Alignment | None = field(default=None, repr=False, compare=False)

    def reduced_alignment(self) -> Alignment | None:
        """The sequences that were used, in their order. None in a batch, which keeps no alignments."""
        if self.alignment is None or self.taxa_used == self.taxa:
            return self.alignment
        dropped = {*self.all_gaps, *(name for names in self.duplicates.values() for name in names)}
        return self.alignment.take_taxa(
            [i for i, name in enumerate(self.alignment.names) if name not in dropped]
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in vars(self).items()
            if key != "alignment" and (key != "explanation" or value)
        }

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "DifficultyPrediction":
        fields: dict[str, Any] = record | {"interval": tuple(record["interval"])}
        return cls(**fields)


def without_alignment(prediction: DifficultyPrediction) -> DifficultyPrediction:
    return DifficultyPrediction(**prediction.to_dict())


def category_of(difficulty: float) -> str:
    return (
        "easy"
        if difficulty < EASY_BELOW
        else "intermediate"
        if difficulty <= DIFFICULT_ABOVE
        else "difficult"
    )


def searches_for(difficulty: float) -> int:
    """The share of 100 searches that the difficulty is (Haag 2025), and enough to see a disagreement."""
    return max(_FEWEST_SEARCHES, math.ceil(100 * difficulty))


def predict(
    alignment: Alignment,
    settings: Settings,
    file: str | None = None,
    threads: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> DifficultyPrediction:
    features = compute_features(
        alignment, settings.keep_duplicates, settings.treelikeness, settings.seed, threads, executor, progress
    )
    used, model, notes = len(features.rows), settings.model, list(alignment.notes)
    if used < FEWEST_TAXA:
        difficulty, interval, searches = 0.0, (0.0, 0.0), 1
        meaning = (
            f"With {counted(used, 'distinct sequence')} there is only one topology, so no search can fail."
        )
    else:
        difficulty = model.predict(features.values, alignment.data_type)
        interval, searches = model.interval(difficulty), searches_for(difficulty)
        meaning = _MEANINGS[category_of(difficulty)].format(counted(searches, "search", "searches"))
        if used > model.most_taxa:
            notes.append(
                f"The model saw at most {model.most_taxa:,} taxa, so the interval may be too narrow."
            )
        if alignment.data_type == MIXED:
            notes.append("Mixed data is scored as if it were DNA, so the interval may be too narrow.")
        if used > features.distinct_sequences:
            notes.append("Duplicates were kept. Their arbitrary order in a tree raises the score.")
    if settings.treelikeness and "treelikeness" not in features.values:
        notes.append("There is no treelikeness score: no four sequences all overlap.")
    duplicates, all_gaps = (
        left_out(alignment.names, features.representatives) if used < alignment.taxa else ({}, [])
    )
    return DifficultyPrediction(
        file=file,
        difficulty=difficulty,
        category=category_of(difficulty),
        interval=interval,
        meaning=meaning,
        searches=searches,
        report="best tree" if difficulty < EASY_BELOW else "consensus",
        data_type=alignment.data_type,
        taxa=alignment.taxa,
        sites=alignment.sites,
        taxa_used=used,
        features=features.values,
        duplicates={} if settings.keep_duplicates else duplicates,
        all_gaps=all_gaps,
        notes=notes,
        explanation=explain(model, features.values, alignment.data_type)
        if settings.explain and used >= FEWEST_TAXA
        else None,
        alignment=alignment,
    )
