"""The difficulty of parts of an alignment: of its regions, and without some sequences."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial

from evogauge.api.batches import AlignmentJob
from evogauge.api.difficulty import as_model
from evogauge.core.executors import Progress, thread_count
from evogauge.core.running import Running
from evogauge.difficulty.model import DifficultyModel
from evogauge.difficulty.pruning import Pruning, prune
from evogauge.difficulty.regions import DifficultyScan, scan
from evogauge.formats.reading import PartitionSource, as_partitions
from evogauge.formats.sources import AlignmentSource
from evogauge.formats.table import read_names
from evogauge.formats.text import FilePath


def scan_difficulty(
    alignment: AlignmentSource,
    *,
    window: int | None = None,
    step: int | None = None,
    data_type: str | None = None,
    partitions: PartitionSource = None,
    model: DifficultyModel | FilePath | None = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> DifficultyScan:
    """Predict the difficulty of each partition, or of each `window` of sites. `step` is by default half of
    one.
    """
    running = Running(seed, thread_count(threads), executor, progress)
    job = partial(scan, window=window, step=step, model=as_model(model), running=running)
    return AlignmentJob(job, data_type, as_partitions(partitions), running.threads).run(alignment)


def prune_alignment(
    alignment: AlignmentSource,
    most: int | None = None,
    *,
    protect: FilePath | Sequence[str] = (),
    data_type: str | None = None,
    partitions: PartitionSource = None,
    model: DifficultyModel | FilePath | None = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Pruning:
    """Find up to `most` sequences, by default a tenth, whose removal lowers the predicted difficulty most.

    `protect` names those that must stay, or a file with one name a line.
    """
    running = Running(seed, thread_count(threads), executor, progress)
    if isinstance(protect, str | os.PathLike):
        protect = read_names(protect)
    job = partial(prune, most=most, protect=protect, model=as_model(model), running=running)
    return AlignmentJob(job, data_type, as_partitions(partitions), running.threads).run(alignment)
