"""Running one analysis over many alignments, where a bad one becomes a row and stops nothing."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from evogauge.core.batch import Batch, Failure, Result, Skipped
from evogauge.core.errors import InputError, UnknownFormatError, WrongKindError
from evogauge.core.executors import Progress, map_tasks
from evogauge.data.alignment import Alignment
from evogauge.data.alphabet import data_type_named
from evogauge.data.partition import Partition
from evogauge.formats.sources import AlignmentSource, BatchInput, as_alignment, is_path, list_inputs
from evogauge.formats.text import reading

# Small inputs go several to a task: handing each over alone would take a tenth of its time.
_TASKS_PER_THREAD = 200


@dataclass(frozen=True)
class AlignmentJob(Generic[Result]):
    """Reads one alignment and calls `analyse(alignment, file=, threads=)`. It pickles, for any executor."""

    analyse: Callable[..., Result]
    data_type: str | None
    partitions: Sequence[Partition]
    threads: int = 1

    def __post_init__(self) -> None:
        if self.data_type:
            data_type_named(self.data_type)

    def run(self, source: AlignmentSource, **options: Any) -> Result:
        file = os.fspath(source) if is_path(source) else None  # type: ignore[arg-type]
        with reading(file):
            alignment = as_alignment(source, self.data_type, self.partitions, self.threads)
            return self.analyse(alignment, file=file, threads=self.threads, **options)

    def attempt(self, item: BatchInput | AlignmentSource) -> Result | Failure | Skipped:
        file, optional = item if isinstance(item, BatchInput) else (None, False)
        if file and optional and not os.path.isfile(file):  # noqa: PTH113
            return Skipped(file)
        try:
            return self.run(file or item)
        except InputError as error:
            if file and optional and isinstance(error, WrongKindError | UnknownFormatError):
                return Skipped(file)
            return Failure(file, str(error))
        except MemoryError:
            return Failure(file, f"{file or 'The alignment'} does not fit in the memory that is free.")

    def attempt_each(self, items: Sequence[Any]) -> list[Result | Failure | Skipped]:
        return [self.attempt(item) for item in items]


def batch_items(source: Any) -> list[Any] | None:
    """The inputs of a folder or a collection of alignments; None if `source` is a single alignment."""
    if is_path(source):
        return list_inputs([source]) if Path(source).is_dir() else None
    if isinstance(source, Alignment | Mapping | bytes) or not isinstance(source, Iterable):
        return None
    if hasattr(source, "column_annotations") or hasattr(source, "coordinates"):  # Biopython's alignments
        return None
    if iter(source) is not source and source and all(hasattr(item, "seq") for item in source):
        return None
    return [entry for item in source for entry in (list_inputs([item]) if is_path(item) else [item])]


def run_batch(
    job: AlignmentJob[Result], items: Sequence[Any], threads: int, executor: Executor | None = None
) -> Iterator[Result | Failure | Skipped]:
    size = min(8, 1 + len(items) // (threads * _TASKS_PER_THREAD))
    tasks = [items[start : start + size] for start in range(0, len(items), size)]
    for outcomes in map_tasks(job.attempt_each, tasks, threads, executor):
        yield from outcomes


def collect(
    outcomes: Iterable[Result | Failure | Skipped], total: int, progress: Progress | None = None
) -> Batch[Result]:
    results: list[Result | Failure] = []
    skipped = []
    for done, outcome in enumerate(outcomes, 1):
        if isinstance(outcome, Skipped):
            skipped.append(outcome.file)
        else:
            results.append(outcome)
        if progress:
            progress(done, total)
    if not results:
        raise InputError("There is no alignment among the inputs. Give alignment files or their folder.")
    return Batch(results, skipped)
