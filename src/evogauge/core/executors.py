"""The one way that independent tasks run side by side."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeAlias, TypeVar

from evogauge.core.errors import require_at_least

Task = TypeVar("Task")
Result = TypeVar("Result")

# Called with the number of tasks done and the number of all tasks.
Progress: TypeAlias = Callable[[int, int], None]

# Enough queued tasks that one slow task at the head does not idle the other workers.
_QUEUE_LENGTH = 1024
# Below this, starting threads costs more than they save.
_CELLS_PER_THREAD = 400_000


def thread_count(threads: int | None) -> int:
    """`threads`, or by default the cores that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require_at_least("The number of threads", threads, 1)
    return threads


def even_ranges(length: int, parts: int) -> list[range]:
    parts = max(1, min(parts, length))
    return [range(start, stop) for start, stop in pairwise(length * i // parts for i in range(parts + 1))]


def map_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    threads: int,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """The results of `function` on `tasks`, in their order."""
    if executor is not None:
        yield from _in_order(executor, function, tasks)
    elif threads == 1 or len(tasks) < 2:
        yield from map(function, tasks)
    else:
        pool = ThreadPoolExecutor(threads)
        try:
            yield from _in_order(pool, function, tasks)
        finally:
            pool.shutdown(wait=False)


def over_ranges(function: Callable[[range], Result], length: int, cells: int, threads: int) -> list[Result]:
    """Split one pass over `cells` cells of memory into ranges along an axis of `length`, one per thread."""
    parts = min(threads, cells // _CELLS_PER_THREAD)
    if parts < 2:
        return [function(range(length))]
    return list(map_tasks(function, even_ranges(length, parts), parts))


def _in_order(
    executor: Executor, function: Callable[[Task], Result], tasks: Sequence[Task]
) -> Iterator[Result]:
    queue: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            queue.append(executor.submit(function, task))
            if len(queue) == _QUEUE_LENGTH:
                yield queue.popleft().result()
        while queue:
            yield queue.popleft().result()
    finally:
        for future in queue:
            future.cancel()
