"""How an analysis is to run, as against what it computes."""

from concurrent.futures import Executor
from dataclasses import dataclass

from evogauge.core.checkpoint import NO_CHECKPOINT, Checkpoint
from evogauge.core.errors import require_at_least
from evogauge.core.executors import Progress


@dataclass(frozen=True)
class Running:
    """Only the seed affects the result."""

    seed: int = 0
    threads: int = 1
    executor: Executor | None = None
    progress: Progress | None = None
    checkpoint: Checkpoint = NO_CHECKPOINT

    def __post_init__(self) -> None:
        require_at_least("The seed", self.seed, 0)
