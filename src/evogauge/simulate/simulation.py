"""What to simulate, checked once, and any of its replicates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError, require_at_least
from evogauge.core.limits import check_shape
from evogauge.core.seeds import generator
from evogauge.core.wording import quoted
from evogauge.data.names import check_names
from evogauge.data.partition import TO_THE_END, Partition, partition_of_sites
from evogauge.data.tree import Tree, require_lengths
from evogauge.simulate.indel_density import IndelDensity
from evogauge.simulate.indel_model import IndelModel
from evogauge.simulate.replicate import Part, Replicate, SimulatedAlignment
from evogauge.simulate.route import Route
from evogauge.simulate.sites import SiteSource
from evogauge.simulate.trees import BirthDeath


@dataclass(frozen=True, eq=False)
class Simulation:
    """Replicate n, from 1, takes the n-th of `trees`, in turn, or a new random one.

    Without `sized`, the one part's length is the root length that comes with the indels' draw.
    """

    trees: Sequence[Tree] | BirthDeath
    parts: Sequence[Part]
    partitions: Sequence[Partition]
    order: Array | None
    indels: IndelModel | IndelDensity | None
    sized: bool
    seed: int
    model: str
    notes: tuple[str, ...]

    @cached_property
    def _only_route(self) -> Route | None:
        return (
            None if isinstance(self.trees, BirthDeath) or len(self.trees) > 1 else Route(self.trees[0], True)
        )

    def replicate(self, number: int) -> Replicate:
        random, parts, indels = generator(self.seed, "alignment", number), self.parts, self.indels
        if isinstance(self.trees, BirthDeath):
            route = Route(self.trees.draw(generator(self.seed, "tree", number)), True)
        else:
            route = self._only_route or Route(self.trees[(number - 1) % len(self.trees)], True)
        if isinstance(indels, IndelDensity):
            indels, root = indels.draw(random)
            parts = parts if self.sized else [parts[0]._replace(units=root)]
        return Replicate(route, parts, random, indels, self.order, self.partitions)

    def alignment(self, number: int, threads: int = 1) -> SimulatedAlignment:
        return self.replicate(number).alignment(threads, model=self.model, number=number, notes=self.notes)


def sites_needed(partitions: Sequence[Partition], sites: int | None, root: str | None) -> int | None:
    if root is not None and sites not in (None, len(root)):
        raise InputError(f"The root sequence has {len(root):,} sites, not {sites:,}. Leave out --sites.")
    ranges = [span for partition in partitions for span in partition.ranges]
    if root is not None or sites is not None or not ranges or any(span.stop == TO_THE_END for span in ranges):
        return sites if root is None else len(root)
    return max(span[-1] for span in ranges) + 1


def plan(
    trees: Sequence[Tree] | BirthDeath,
    sources: Sequence[SiteSource],
    partitions: Sequence[Partition],
    sites: int | None,
    root: str | None,
    indels: IndelModel | IndelDensity | None,
    seed: int,
    notes: Sequence[str],
) -> Simulation:
    """`sources` has one entry for each of `partitions`, or just one without those."""
    require_at_least("The seed", seed, 0)
    for tree in () if isinstance(trees, BirthDeath) else trees:
        check_names(tree.names, "tip")
        require_lengths(tree)
    sites = sites_needed(partitions, sites, root)
    if sites is None:
        if partitions or not isinstance(indels, IndelDensity):
            raise InputError("Give the number of sites, with --sites.")
        return Simulation(
            trees, [Part(sources[0], 0)], (), None, indels, False, seed, str(sources[0]), tuple(notes)
        )
    require_at_least("The number of sites", sites, 1)
    check_shape(trees.taxa if isinstance(trees, BirthDeath) else max(tree.taxa for tree in trees), sites)
    if not partitions:
        parts = [_part("the alignment", sources[0], sites, root)]
        return Simulation(trees, parts, (), None, indels, True, seed, str(sources[0]), tuple(notes))
    if (owners := partition_of_sites(partitions, sites)).min() < 0:
        raise InputError(f"Site {int(owners.argmin()) + 1:,} is in no partition. Give every site a model.")
    pairs = sorted(
        zip(partitions, sources, strict=True), key=lambda pair: min(span.start for span in pair[0].ranges)
    )
    parts, named, members = [], [], []
    for partition, source in pairs:
        members.append(partition.indices(sites))
        own = None if root is None else "".join(root[site] for site in members[-1].tolist())
        parts.append(_part(quoted(partition.name), source, len(members[-1]), own))
        named.append(replace(partition, ranges=partition.bounded(sites), model=str(source)))
    joined = np.concatenate(members)
    order = np.argsort(joined) if (np.diff(joined) < 0).any() else None
    if indels and order is not None:
        raise InputError(
            "With indels each partition must be one run of sites. For coding DNA, use GY{0.2/2}."
        )
    model = "\n".join(f"{partition.model}, {partition.name}" for partition in named)
    return Simulation(trees, parts, named, order, indels, True, seed, model, tuple(notes))


def _part(name: str, source: SiteSource, sites: int, root: str | None) -> Part:
    width = source.width
    if sites % width:
        raise InputError(f"A codon model needs whole codons, but {name} has {sites:,} sites.")
    if root is None:
        return Part(source, sites // width)
    chain = source.draw(1, generator(0, "letters")).chain
    letters = {chain.spellings[letter].tobytes().decode(): letter for letter in chain.tables.letters.tolist()}
    if chain.alphabet.data_type == "dna":
        root = root.replace("U", "T")
    units = [root[start : start + width] for start in range(0, sites, width)]
    for place, unit in enumerate(units):
        if unit not in letters and any(chain.alphabet.masks.get(symbol, 1) for symbol in unit):
            raise InputError(
                f"The root has {unit!r} at site {place * width + 1:,} of {name}, which is no "
                f"state of {source}. "
                "Replace it, by ? for any state."
            )
    return Part(source, len(units), np.array([letters.get(unit, 0) for unit in units], np.uint8))
