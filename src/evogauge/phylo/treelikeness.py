"""The delta score of Holland and others (2002): 0 where distances fit a tree, up to 1 where they do not."""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.executors import map_tasks
from evogauge.core.jit import kernel
from evogauge.core.seeds import generator
from evogauge.data.encoding import Encoded

SAMPLED_TAXA = 100


def delta_score(encoded: Encoded, rows: Array, seed: int, threads: int = 1) -> float | None:
    """The mean over all quartets of at most 100 random taxa. None if no quartet has all six distances.

    A distance is the share of differing sites among those where both sequences have a single state.
    """
    if len(rows) > SAMPLED_TAXA:
        rows = np.sort(generator(seed, "treelikeness").choice(rows, SAMPLED_TAXA, replace=False))
    single = np.where(np.bitwise_count(encoded.masks.view(np.uint64)) == 1, np.arange(len(encoded.masks)), 0)
    codes = single.astype(np.uint8)[encoded.codes[rows]]
    distances = np.zeros((len(rows), len(rows)))
    threads = threads if codes.size > 1_000_000 else 1
    for _ in map_tasks(lambda row: _distances_from(codes, row, distances), range(len(rows)), threads):
        pass
    total, quartets = _sum_deltas(distances)
    return total / quartets if quartets else None


@kernel
def _distances_from(codes: Array, row: int, distances: Array) -> None:
    for other in range(row + 1, len(codes)):
        compared = differing = 0
        for site in range(codes.shape[1]):
            both = (codes[row, site] != 0) & (codes[other, site] != 0)
            compared += both
            differing += both & (codes[row, site] != codes[other, site])
        distances[row, other] = differing / compared if compared else np.nan


@kernel
def _sum_deltas(distances: Array) -> tuple[float, int]:
    total, quartets = 0.0, 0
    for a in range(len(distances)):
        for b in range(a + 1, len(distances)):
            for c in range(b + 1, len(distances)):
                for d in range(c + 1, len(distances)):
                    x = distances[a, b] + distances[c, d]
                    y = distances[a, c] + distances[b, d]
                    z = distances[a, d] + distances[b, c]
                    if not np.isnan(x + y + z):
                        largest, smallest = max(x, y, z), min(x, y, z)
                        middle = max(min(x, y), min(max(x, y), z))
                        quartets += 1
                        # Sums that differ only by rounding are a star, which is a tree.
                        if largest - smallest > 1e-12:
                            total += (largest - middle) / (largest - smallest)
    return total, quartets
