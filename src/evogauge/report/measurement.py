"""Reports on measured difficulty."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.batch import Batch
from evogauge.core.output import tsv_bytes
from evogauge.difficulty.label import SEARCHES
from evogauge.difficulty.measurement import MeasuredDifficulty
from evogauge.formats.newick import write_newick
from evogauge.report.content import Chart, Content, Rows, Table
from evogauge.report.difficulty import describe_alignment, describe_batch
from evogauge.report.figures import BLUE, ORANGE, VERMILION
from evogauge.report.likelihood import TESTS_METHOD, tested_tree_files

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_METHOD = (
    "Difficulty is the mean of five shares among the trees of 100 maximum-likelihood searches, half from "
    "random and half from parsimony trees: the relative Robinson-Foulds distance and the share of distinct "
    "topologies, among all trees and among the plausible ones, and the share of implausible trees. "
    f"{TESTS_METHOD}"
)
# The collapsed label must fall by this much before the report speaks of it.
_TELLING_DROP = 0.1


def describe_measurements(batch: Batch[MeasuredDifficulty]) -> Content:
    return replace(describe_batch(batch), title="Measured difficulty", method=_METHOD)


def describe_measurement(result: MeasuredDifficulty) -> Content:
    content = describe_measurements(Batch([result]))
    answer = [f"Difficulty {result.difficulty:.3f}: {result.category}"]
    charts, tables = {}, content.tables
    if result.tests and result.rf_matrix is not None:
        rows = result.tests.rows
        answer += [
            f"Of {SEARCHES} trees, {result.unique_all:.3g} differ (relative RF {result.rf_all:.3f}); "
            f"{result.n_plausible:.3g} are plausible, and {result.unique_plausible:.3g} of those differ "
            f"(relative RF {result.rf_plausible:.3f}).",
            f"With zero-length branches collapsed: {result.difficulty_collapsed:.3f}{_reading(result)}",
            f"Best log-likelihood {result.best_lnl:.3f}.",
        ]
        caption = "Tree space, by classical scaling of the RF distances. A marker's area counts the searches."
        charts["tree_space"] = Chart(caption, partial(_draw_tree_space, result.rf_matrix, rows), (5.5, 4.5))
        tables = tables | {"tests": Table("The trees and their tests", lambda: rows)}
    return replace(content, answer=answer + describe_alignment(result), charts=charts, tables=tables)


def _reading(result: MeasuredDifficulty) -> str:
    if result.difficulty - result.difficulty_collapsed > _TELLING_DROP:
        return ", so that much of the difficulty is a lack of signal."
    return ", so the difficulty is conflict between trees." if result.category != "easy" else "."


def measured_files(result: MeasuredDifficulty) -> dict[str, bytes | Iterable[bytes]]:
    if not (result.tests and result.best):
        return {}
    return {
        **tested_tree_files(result.tests),
        "best_tree.nwk": write_newick([result.best.tree]),
        "model.txt": f"{result.best.partition_file}\n".encode(),
        "tests.tsv": tsv_bytes(result.tests.rows),
    }


def _draw_tree_space(distances: Array, rows: Rows, axes: "Axes") -> None:
    _, firsts, counts = np.unique([row["topology"] for row in rows], return_index=True, return_counts=True)
    squares = distances[np.ix_(firsts, firsts)].astype(float) ** 2
    squares -= squares.mean(axis=0)
    values, vectors = np.linalg.eigh(np.pad((squares.mean(axis=1, keepdims=True) - squares) / 2, (0, 1)))
    y, x = (vectors[:-1, -2:] * np.sqrt(np.maximum(values[-2:], 0))).T
    plausible = np.array([rows[first]["plausible"] for first in firsts])
    for chosen, label, colour, marker in (
        (~plausible, "rejected", ORANGE, "s"),
        (plausible, "plausible", BLUE, "o"),
    ):
        axes.scatter(
            x[chosen], y[chosen], 25 * counts[chosen], colour, marker=marker, alpha=0.6, linewidths=0
        )
        axes.plot([], [], marker, color=colour, label=label)
    best = int(np.argmax([rows[first]["lnl"] for first in firsts]))
    axes.plot(x[best], y[best], "*", color=VERMILION, markersize=11, label="best")
    axes.set(xlabel="First axis, in splits", ylabel="Second axis, in splits")
    axes.set_aspect("equal", "datalim")
    axes.margins(0.12)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
