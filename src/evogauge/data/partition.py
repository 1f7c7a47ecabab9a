"""Named sets of sites."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.wording import quoted

# The stop of a range that runs to the last site, wherever that is.
TO_THE_END = 1 << 62


@dataclass(frozen=True)
class Partition:
    """A named set of sites. `ranges` count from 0. `data_type` is None where nothing declares it."""

    name: str
    ranges: tuple[range, ...]
    model: str | None = None
    data_type: str | None = None

    def bounded(self, sites: int) -> tuple[range, ...]:
        """The ranges within an alignment of `sites` sites."""
        for span in self.ranges:
            last = span.start if span.stop == TO_THE_END else span[-1]
            if last >= sites:
                raise InputError(
                    f"Partition {quoted(self.name)} reaches site {last + 1:,}, but the alignment has "
                    f"{sites:,} sites. Correct its range."
                )
        return tuple(range(span.start, min(span.stop, sites), span.step) for span in self.ranges)

    def indices(self, sites: int) -> Array:
        spans = [np.arange(span.start, span.stop, span.step) for span in self.bounded(sites)]
        return np.unique(np.concatenate([np.empty(0, np.int64), *spans]))


def partition_of_sites(partitions: Sequence[Partition], sites: int) -> Array:
    """For each site the index of its partition, or -1. Refuses partitions that overlap."""
    owner = np.full(sites, -1, np.int32)
    for index, partition in enumerate(partitions):
        members = partition.indices(sites)
        taken = members[owner[members] >= 0]
        if len(taken):
            raise InputError(
                f"Site {taken[0] + 1:,} is in both {quoted(partitions[owner[taken[0]]].name)} and "
                f"{quoted(partition.name)}. Put each site in one partition."
            )
        owner[members] = index
    return owner


def runs_of(values: Array) -> list[range]:
    """The stretches over which `values` stays the same."""
    starts = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist()]
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(values)], strict=True)]


def ranges_of(sites: Array) -> list[range]:
    """Ascending sites as few ranges, each with one step."""
    ranges: list[range] = []
    for site in sites.tolist():
        last = ranges[-1] if ranges else range(0)
        if len(last) == 1 or (last and site == last[-1] + last.step):
            ranges[-1] = range(last.start, site + 1, site - last[-1])
        else:
            ranges.append(range(site, site + 1))
    return ranges
