"""One simulated alignment. Once made, it gives the same sequences as often as asked, whole or row by row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Protocol

import numpy as np

from evogauge.core.arrays import Array, frozen
from evogauge.core.bits import WORD
from evogauge.core.errors import InputError
from evogauge.core.executors import over_ranges
from evogauge.core.limits import check_shape, require_memory
from evogauge.data.alignment import Alignment
from evogauge.data.partition import Partition
from evogauge.data.tree import Tree
from evogauge.simulate.indel_model import IndelModel
from evogauge.simulate.indels import play_indels
from evogauge.simulate.route import NODE, Route
from evogauge.simulate.sites import Sites, SiteSource
from evogauge.simulate.substitution import Stretch, longest_stretch

_NO_GAPS = np.empty((0, 0), np.int64)
_BATCH_BYTES, _STACK_BYTES = 1 << 21, 1 << 24


class Part(NamedTuple):
    """A partition of `units` sites or codons at the root. `root` has their letters, with 0 for any."""

    source: SiteSource
    units: int
    root: Array | None = None


class _Played(NamedTuple):
    sites: Sites
    present: Array
    stretches: list[Stretch]

    @property
    def columns(self) -> int:
        return len(self.sites.profiles)


def _play(part: Part, route: Route, indels: IndelModel | None, random: np.random.Generator) -> _Played:
    present, columns, root = _NO_GAPS, part.units, part.root
    if indels:
        key = int(random.bit_generator.random_raw()) >> 1
        present, columns, places = play_indels(route, indels, part.source.speed, part.units, key)
        check_shape(route.tree.taxa, columns)
        if root is not None:
            given, root = root, np.zeros(columns, np.uint8)
            root[places[places >= 0]] = given[places >= 0]
    root = np.zeros(columns, np.uint8) if root is None else root
    sites = part.source.draw(columns, random)
    root = root if sites.root is None else np.where(root, root, sites.root)
    pieces = -(-columns // longest_stretch(len(sites.chain.tables.letters))) or 1
    size = -(-columns // (pieces * WORD)) * WORD or 1
    spans = [slice(start, start + size) for start in range(0, columns, size)]
    return _Played(
        sites, present, [Stretch(sites, span, root[span], route.lengths, random) for span in spans]
    )


class Replicate:
    """The parts lie one after the other; `order`, if given, says which of those sites comes where."""

    def __init__(
        self,
        route: Route,
        parts: Sequence[Part],
        random: np.random.Generator,
        indels: IndelModel | None = None,
        order: Array | None = None,
        partitions: Sequence[Partition] = (),
    ) -> None:
        self.route, self.indels, self._order = route, indels, order
        self._played = [_play(part, route, indels, random) for part in parts]
        self._widths = [played.columns * played.sites.chain.width for played in self._played]
        self.sites = sum(self._widths)
        check_shape(route.tree.taxa, self.sites)
        if not self.sites:
            raise InputError("Deletions left no residue. Lower their rate, or start from more sites.")
        self._partitions, self._work, column, site = list(partitions), [], 0, 0
        for index, (played, width) in enumerate(zip(self._played, self._widths, strict=True)):
            self._work += [
                (stretch, played.present, column + stretch.span.start) for stretch in played.stretches
            ]
            if indels and partitions:
                self._partitions[index] = replace(partitions[index], ranges=(range(site, site + width),))
            column, site = column + played.columns, site + width
        self._columns = column

    def by_site(self, values: Sequence[Array]) -> Array:
        """One value for each site, from those of each part's units."""
        sites = np.concatenate(
            [own.repeat(played.sites.chain.width) for own, played in zip(values, self._played, strict=True)]
        )
        return sites if self._order is None else sites[self._order]

    @property
    def site_parts(self) -> Array:
        return self.by_site([np.full(played.columns, index) for index, played in enumerate(self._played)])

    @property
    def site_rates(self) -> Array:
        return self.by_site([played.sites.rates[played.sites.categories] for played in self._played])

    @property
    def site_profiles(self) -> Array:
        return self.by_site([played.sites.profiles for played in self._played])

    @cached_property
    def labelled_tree(self) -> Tree:
        """The tree with a name of its own for each inner node. Support values are not names."""
        tree = self.route.tree
        labels, taken, supports = list(tree.labels), set(tree.names), tree.supports
        given = set(labels)
        spare = (name for number in count(1) if (name := f"Node{number}") not in given)
        for node in self.route.inner_nodes.tolist():
            if not labels[node] or labels[node] in taken or supports[node]:
                labels[node] = next(spare)
            taken.add(labels[node])
        return replace(tree, labels=tuple(labels))

    def _fields(self) -> dict[str, Any]:
        alphabets = [played.sites.chain.alphabet for played in self._played]
        # Morphological parts may have different numbers of states. The widest alphabet serves all.
        widest = {each.data_type: each for each in sorted(alphabets, key=lambda each: len(each.states))}
        kinds = np.zeros(self.sites, np.uint8)
        if len(widest) > 1:
            numbers = [list(widest).index(each.data_type) for each in alphabets]
            kinds = np.array(numbers, np.uint8)[self.site_parts]
        return {
            "alphabets": tuple(widest.values()),
            "site_alphabet": frozen(kinds),
            "symbols": tuple([("-" + each.states).encode() for each in widest.values()]),
            "partitions": tuple(part for part in self._partitions if len(part.ranges[0])),
        }

    def _spelled(self, cells: Array) -> Array:
        if self._columns < self.sites:
            pieces = np.split(cells, np.cumsum([played.columns for played in self._played])[:-1], axis=1)
            spelled = (
                played.sites.chain.spellings.take(piece, axis=0)
                for played, piece in zip(self._played, pieces, strict=True)
            )
            cells = np.concatenate([each.reshape(len(cells), -1) for each in spelled], axis=1)
        return cells if self._order is None else cells.take(self._order, axis=1)

    def residues(self, rows: Array, height: int, threads: int = 1) -> Array:
        """Of the `height` nodes that have one of `rows`."""
        require_memory(height * self.sites, "The alignment in memory")
        cells, route = np.empty((height, self._columns), np.uint8), self.route

        def evolve(span: range) -> None:
            for stretch, present, column in self._work[span.start : span.stop]:
                stretch.evolve(route.steps, rows, stretch.start(route.slots), present, cells, column)

        over_ranges(evolve, len(self._work), cells.size, threads)
        return frozen(self._spelled(cells))

    def alignment(self, threads: int = 1, **truth: Any) -> "SimulatedAlignment":
        tree = self.route.tree
        residues = self.residues(self.route.tip_rows, tree.taxa, threads)
        return SimulatedAlignment(tree.names, residues, **self._fields(), history=self, **truth)

    def ancestors(self) -> Alignment:
        nodes = self.route.inner_nodes
        names = tuple(self.labelled_tree.labels[node] for node in nodes.tolist())
        return Alignment(names, self.residues(self.route.rows_of(nodes), len(nodes)), **self._fields())

    def streamed(self, ancestors: bool, notes: list[str]) -> "Streamed":
        route = Route(self.route.tree, frugal=False)
        if route.slots * self._columns > max(_STACK_BYTES, 2 * self.route.slots * self._columns):
            route = self.route
            notes.append("To save memory on this deep tree, the sequences are not in the order of its tips.")
        places = np.flatnonzero((route.tip_rows[route.steps[:, NODE]] < 0) == ancestors)
        labels = (self.labelled_tree if ancestors else route.tree).labels
        names = tuple(labels[node] for node in route.steps[places, NODE].tolist())
        shape = np.broadcast_to(np.uint8(0), (len(names), self.sites))
        return Streamed(names, shape, **self._fields(), source=self._rows(route, places))

    def _rows(self, route: Route, places: Array) -> Iterator[bytes]:
        """The sequences made at the steps `places`, a batch at a time."""
        height = min(max(1, _BATCH_BYTES // self.sites), len(places))
        rows, done = route.rows_of(route.steps[places, NODE]), 0
        rows[rows >= 0] %= height
        cells = np.empty((height, self._columns), np.uint8)
        stacks = [stretch.start(route.slots) for stretch, _, _ in self._work]
        for first in range(0, len(places), height):
            batch = places[first : first + height]
            steps, done = route.steps[done : batch[-1] + 1], batch[-1] + 1
            for (stretch, present, column), stack in zip(self._work, stacks, strict=True):
                stretch.evolve(steps, rows, stack, present, cells, column)
            yield from (row.tobytes() for row in self._spelled(cells[: len(batch)]))


@dataclass(frozen=True, eq=False, repr=False)
class Streamed(Alignment):
    """For writing, once. Its `residues` have only a shape."""

    source: Iterator[bytes] = field(kw_only=True)

    def rows(self) -> Iterator[bytes]:
        return self.source


class History(Protocol):
    """How an alignment came about."""

    @property
    def route(self) -> Route: ...
    @property
    def indels(self) -> IndelModel | None: ...
    @property
    def labelled_tree(self) -> Tree: ...
    @property
    def site_rates(self) -> Array: ...
    @property
    def site_profiles(self) -> Array: ...
    def ancestors(self) -> Alignment: ...


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedAlignment(Alignment):
    """An alignment with the truth behind it. `model` has its values, and `number` counts from 1."""

    history: History = field(kw_only=True)
    model: str = ""
    number: int = 1

    @property
    def tree(self) -> Tree:
        return self.history.route.tree

    @property
    def indels(self) -> IndelModel | None:
        return self.history.indels

    @property
    def site_rates(self) -> Array:
        return self.history.site_rates

    @property
    def site_profiles(self) -> Array:
        """Each site's profile within its mixture, from 0."""
        return self.history.site_profiles

    def ancestors(self) -> tuple[Alignment, Tree]:
        """The inner nodes' sequences on the same columns, and the tree with their names."""
        return self.history.ancestors(), self.history.labelled_tree

    def unaligned(self) -> dict[str, str]:
        return {name: row.replace("-", "") for name, row in self.to_dict().items()}
