"""Reports on the difficulty of regions, and on pruning."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evogauge.core.wording import counted, listed
from evogauge.difficulty.pruning import Pruning
from evogauge.difficulty.regions import DifficultyScan
from evogauge.report.content import Chart, Content, Table
from evogauge.report.difficulty import METHOD, REFERENCES
from evogauge.report.figures import BLUE, GREY, VERMILION, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED = 40


def describe_regions(result: DifficultyScan) -> Content:
    lines = [
        f"{row['region']}\t"
        + (
            "too few distinct sequences"
            if row["difficulty"] is None
            else f"{row['difficulty']:.2f}\t{row['category']}"
        )
        for row in result.regions
    ]
    answer = [f"Difficulty {result.difficulty:.2f} as a whole. By {result.by}:", *lines, *result.notes]
    chart = Chart(
        "Each region's difficulty and 90% interval. The line is the whole alignment's.",
        partial(_draw_regions, result),
    )
    return Content(
        "Difficulty by region",
        answer,
        METHOD,
        REFERENCES,
        {"regions": chart},
        {"regions": Table("Regions", lambda: result.regions)},
    )


def _draw_regions(result: DifficultyScan, axes: "Axes") -> None:
    keys = ("difficulty", "interval_low", "interval_high", "first", "last")
    scores, low, high, first, last = np.array([[row[key] for key in keys] for row in result.regions], float).T
    if result.by == "window":
        axes.fill_between((first + last) / 2, low, high, color=BLUE, alpha=0.2, linewidth=0)
        axes.plot((first + last) / 2, scores, ".-", color=BLUE)
    else:
        places = np.arange(len(scores)) + 1
        axes.vlines(places, low, high, color=BLUE, alpha=0.4)
        axes.plot(places, scores, "o", color=BLUE, markersize=4)
        if len(places) <= _MOST_NAMED:
            axes.set_xticks(places, [shortened(row["region"]) for row in result.regions], rotation=90)
    axes.axhline(result.difficulty, color=GREY, linestyle=":")
    axes.set(xlabel="Site" if result.by == "window" else "Partition", ylabel="Difficulty", ylim=(0, 1))


def describe_pruning(result: Pruning) -> Content:
    answer = [f"No removal lowers the predicted difficulty of {result.difficulty:.2f}."]
    if result.removed:
        answer = [
            f"Without {counted(len(result.removed), 'sequence')}, the predicted difficulty falls from "
            f"{result.difficulty_before:.2f} to {result.difficulty:.2f}.",
            f"Remove: {listed(result.removed, _MOST_NAMED)}.",
        ]
    method = (
        f"{METHOD} Sequences beside doubtful branches were removed one by one, each time the one "
        "that lowered the score most."
    )
    chart = Chart(
        "The predicted difficulty after each removal. The star is the one chosen.",
        partial(_draw_curve, result),
    )
    return Content(
        "Pruning",
        answer + result.notes,
        method,
        REFERENCES,
        {"removals": chart},
        {"removals": Table("Removals", lambda: result.curve)},
    )


def _draw_curve(result: Pruning, axes: "Axes") -> None:
    scores = [row["difficulty"] for row in result.curve]
    axes.plot(scores, "o-", color=BLUE, markersize=4)
    axes.plot(scores.index(result.difficulty), result.difficulty, "*", color=VERMILION, markersize=14)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Removals", ylabel="Predicted difficulty", ylim=(0, 1))
