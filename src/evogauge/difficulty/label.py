"""The label: five shares that say how much the trees of 100 searches disagree, and their mean."""

import math
from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.phylo.splits import Splits

SEARCHES = 100
# The more topologies compete, the smaller the share that the tests accept: it falls as this power of their
# number. The value comes from runs of 20 and of 100 searches on 113 alignments.
_CROWDING = 0.4


@dataclass(frozen=True)
class Terms:
    """Counts are out of 100 searches. From any other number they are estimates, and need not be whole."""

    rf_all: float
    unique_all: float
    rf_plausible: float
    unique_plausible: float
    n_plausible: float

    def shares(self) -> dict[str, float]:
        return {
            "rf_all": self.rf_all,
            "rf_plausible": self.rf_plausible,
            "unique_all": self.unique_all / SEARCHES,
            "unique_plausible": self.unique_plausible / self.n_plausible,
            "implausible": 1 - self.n_plausible / SEARCHES,
        }

    @property
    def difficulty(self) -> float:
        return math.fsum(self.shares().values()) / 5


def terms_of(splits: Splits, plausible: Array) -> Terms:
    trees, kept = len(plausible), int(plausible.sum())
    unique_all = expected_distinct(splits.topologies, SEARCHES)
    share = kept / trees * (splits.distinct_topologies / unique_all) ** _CROWDING
    n_plausible = kept if trees == SEARCHES else min(max(1.0, SEARCHES * share), SEARCHES)
    return Terms(
        rf_all=splits.mean_relative_rf(),
        unique_all=unique_all,
        rf_plausible=splits.among(plausible).mean_relative_rf(),
        unique_plausible=expected_distinct(splits.topologies[plausible], n_plausible),
        n_plausible=n_plausible,
    )


def expected_distinct(sample: Array, size: float) -> float:
    """The distinct values expected in a sample of another size: by rarefaction, or as in Chao and others
    (2014).
    """
    counts, drawn = np.unique(sample, return_counts=True)[1], len(sample)
    if size == drawn:
        return len(counts)
    if size < drawn:
        missed = np.prod(
            np.maximum(1 - size / (drawn - np.arange(counts.max())), 0)
            ** (np.arange(counts.max()) < counts[:, None]),
            axis=1,
        )
        return float((1 - missed).sum())
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    if once == drawn > 1 and not twice:
        return size
    unseen = (drawn - 1) / drawn * (once**2 / (2 * twice) if twice else once * (once - 1) / 2)
    if not unseen:
        return len(counts)
    return float(len(counts) + unseen * (1 - (1 - once / (drawn * unseen + once)) ** (size - drawn)))
