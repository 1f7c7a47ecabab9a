"""Random generators that depend on the run's seed and the task's identity, and on nothing else."""

import zlib

import numpy as np

from evogauge.core.errors import require_at_least


def generator(seed: int, purpose: str, task: int = 0) -> np.random.Generator:
    require_at_least("The seed", seed, 0)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()), task)))
