"""Measuring difficulty."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from evogauge.api.batches import AlignmentJob, batch_items, collect
from evogauge.core.batch import Batch
from evogauge.core.executors import Progress, thread_count
from evogauge.core.running import Running
from evogauge.data.alignment import Alignment
from evogauge.difficulty.label import SEARCHES
from evogauge.difficulty.measurement import MeasuredDifficulty, measure
from evogauge.formats.reading import PartitionSource, as_partitions
from evogauge.formats.sources import AlignmentSource, TreeSource, as_trees
from evogauge.phylo.models.model import Model


def _measure(alignment: Alignment, threads: int, keep_trees: bool, **arguments: Any) -> MeasuredDifficulty:
    result = measure(alignment, **arguments)
    return result if keep_trees else MeasuredDifficulty(**result.to_dict())


def measure_difficulty(
    alignment: AlignmentSource,
    searches: int = SEARCHES,
    *,
    trees: TreeSource | None = None,
    model: str | Model | None = None,
    data_type: str | None = None,
    partitions: PartitionSource = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> MeasuredDifficulty | Batch[MeasuredDifficulty]:
    """Run maximum-likelihood searches, or take their `trees` from any program, and measure their
    disagreement.

    A folder or a list of alignments gives a Batch, in which a bad input is a Failure and does not raise.
    """
    running, items = Running(seed, thread_count(threads), executor), batch_items(alignment)
    analyse = partial(
        _measure, searches=searches, trees=None if trees is None else as_trees(trees), model=model
    )
    if items is None:
        analyse = partial(analyse, running=replace(running, progress=progress), keep_trees=True)
        return AlignmentJob(analyse, data_type, as_partitions(partitions), running.threads).run(alignment)
    job = AlignmentJob(
        partial(analyse, running=running, keep_trees=False), data_type, as_partitions(partitions)
    )
    return collect(map(job.attempt, items), len(items), progress)
