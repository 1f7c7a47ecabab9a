"""Predicting difficulty."""

from concurrent.futures import Executor
from functools import partial
from typing import Any

from evogauge.api.batches import AlignmentJob, batch_items, collect, run_batch
from evogauge.core.batch import Batch
from evogauge.core.errors import require_at_least
from evogauge.core.executors import Progress, thread_count
from evogauge.data.alignment import Alignment
from evogauge.difficulty.model import DifficultyModel
from evogauge.difficulty.model_file import read_model, shipped_model
from evogauge.difficulty.prediction import DifficultyPrediction, Settings, predict, without_alignment
from evogauge.formats.reading import PartitionSource, as_partitions
from evogauge.formats.sources import AlignmentSource
from evogauge.formats.text import FilePath


def as_model(model: DifficultyModel | FilePath | None) -> DifficultyModel:
    return (
        shipped_model()
        if model is None
        else model
        if isinstance(model, DifficultyModel)
        else read_model(model)
    )


def predict_and_release(alignment: Alignment, **arguments: Any) -> DifficultyPrediction:
    """A prediction that does not keep its alignment in memory."""
    return without_alignment(predict(alignment, **arguments))


def predict_difficulty(
    alignment: AlignmentSource,
    *,
    data_type: str | None = None,
    partitions: PartitionSource = None,
    model: DifficultyModel | FilePath | None = None,
    keep_duplicates: bool = False,
    treelikeness: bool = False,
    explain: bool = False,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> DifficultyPrediction | Batch[DifficultyPrediction]:
    """Predict how hard an alignment is for maximum-likelihood tree inference, from 0 (easy) to 1.

    `alignment` is an Alignment, a path, a mapping of names to sequences or a Biopython alignment. A folder
    or a list of those gives a Batch, in which a bad input is a Failure and does not raise.
    """
    require_at_least("The seed", seed, 0)
    settings = Settings(as_model(model), keep_duplicates, treelikeness, seed, explain)
    threads, given = thread_count(threads), as_partitions(partitions)
    items = batch_items(alignment)
    if items is None:
        job = AlignmentJob(partial(predict, settings=settings), data_type, given, threads)
        return job.run(alignment, executor=executor, progress=progress)
    spare_threads = max(1, threads // max(len(items), 1))
    job = AlignmentJob(partial(predict_and_release, settings=settings), data_type, given, spare_threads)
    return collect(run_batch(job, items, threads, executor), len(items), progress)
