"""The likelihood engine: the memory for one tree on one alignment, and the operations on it."""

from collections.abc import Iterator, Sequence

import numpy as np

from evogauge.core.arrays import Array, aligned_empty
from evogauge.core.float_simd import LANES
from evogauge.core.limits import require_memory
from evogauge.phylo.likelihood.branches import list_branches, optimise_branches
from evogauge.phylo.likelihood.layout import LONGEST, PATTERN_VECTORS, SHORTEST, Part
from evogauge.phylo.likelihood.patterns import Patterns
from evogauge.phylo.likelihood.spr import SPARES_BESIDE_RADIUS, Reach, move_subtrees
from evogauge.phylo.likelihood.topology import Topology
from evogauge.phylo.models.process import Process

LARGEST_RADIUS = 25
_NO_EXPONENT = -1e9
_MOST_PASSES = 64
# Kernels return after about this many numbers of partials per branch, so that an interrupt is seen.
_WORK_PER_CALL = 20_000_000
_NO_BRANCHES = np.empty(0, np.int64)


def _padded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _lay_out(parts: Sequence[Patterns], processes: Sequence[Process]) -> list[Part]:
    """Each partition's place; a last entry marks the ends."""
    places = []
    tip = partial = block = number = 0
    for part, process in zip(parts, processes, strict=True):
        states, blocks = _padded(process.states, 4), _padded(len(part.weights), LANES) // LANES
        components = len(process.profiles) * len(process.rates)
        size = _padded(components * states, LANES)
        left = number + 2 * size
        terms = left + components * states**2
        places.append(
            Part(
                states,
                components,
                len(process.rates),
                blocks,
                tip,
                partial,
                block,
                number,
                number + size,
                left,
                terms,
            )
        )
        tip += blocks * (states + 1) * LANES
        partial += blocks * components * (states + 1) * LANES
        block += blocks
        number = terms + len(process.profiles) * states**3
    return [*places, Part(0, 0, 0, 0, tip, partial, block, number, 0, 0, 0)]


def engine_bytes(parts: Sequence[Patterns], processes: Sequence[Process]) -> int:
    end = _lay_out(parts, processes)[-1]
    return (len(parts[0].codes) + 1) * (end.tip + end.partial) * 8


class Engine:
    """It works in double precision: which of two tied topologies a search keeps turns on gains of 1e-6."""

    def __init__(self, parts: Sequence[Patterns], processes: Sequence[Process], topology: Topology) -> None:
        require_memory(engine_bytes(parts, processes), "The likelihood")
        self.parts, self.topology = parts, topology.copy()
        self.sites = sum(int(part.weights.sum()) for part in parts)
        *self._places, end = _lay_out(parts, processes)
        taxa = topology.taxa
        self._numbers = aligned_empty((end.rates,), np.float64)
        self._patterns = aligned_empty((end.block, PATTERN_VECTORS, LANES), np.float64)
        self._site_lnl = np.zeros(end.block * LANES)
        self._facing, self._stack = np.full(taxa, -1), np.empty(6 * taxa + 6 * LARGEST_RADIUS, np.int64)
        self._constant_states: dict[int, Array] = {}
        self._calls_per_branch = end.partial / _WORK_PER_CALL
        tips = aligned_empty((taxa + 1, end.tip), np.float64)
        self._numbers[:] = self._patterns[:] = tips[:] = 0
        self._patterns[:, 2] = _NO_EXPONENT
        for index, (part, place) in enumerate(zip(parts, self._places, strict=True)):
            _fill_tips(tips, part, place)
            self._set_pattern_vector(place, 0, part.weights, 0)
            self.set_process(index, processes[index])
        spares = SPARES_BESIDE_RADIUS + min(LARGEST_RADIUS, taxa)
        scratch_size = max(_padded(place.components * place.states**2, LANES) for place in self._places)
        self._arrays = (
            np.array(self._places),
            self._numbers,
            self._patterns,
            self._site_lnl,
            tips,
            aligned_empty((taxa - 2 + spares, end.partial), np.float64),
            aligned_empty((3, scratch_size), np.float64),
            self.topology.back,
            self.topology.lengths,
            self._facing,
            self._stack,
        )

    def _set_pattern_vector(self, place: Part, vector: int, values: Array, padding: float) -> None:
        padded = np.full(place.blocks * LANES, padding, np.float64)
        padded[: len(values)] = values
        self._patterns[place.block : place.block + place.blocks, vector] = padded.reshape(-1, LANES)

    def set_process(self, index: int, process: Process) -> None:
        """Change one partition's values. Its numbers of states, profiles and rates must stay."""
        place, real = self._places[index], process.states
        profiles, rates, states = len(process.profiles), len(process.rates), place.states

        def numbers(start: int, *shape: int) -> Array:
            return np.ndarray(shape, np.float64, self._numbers, start * 8)

        values, right, left = process.eigensystems()
        weights = (process.profile_weights[:, None] * (process.rate_weights * (1 - process.invariant)))[
            ..., None
        ]
        numbers(place.rates, profiles, rates, states)[..., :real] = values[:, None] * process.rates[:, None]
        numbers(place.weights, profiles, rates, states)[..., :real] = weights * process.profiles[:, None]
        numbers(place.left, profiles, rates, states, states)[..., :real, :real] = (
            np.sqrt(weights)[..., None] * left[:, None]
        )
        terms = numbers(place.terms, profiles, states, states, states)
        terms[:, :real, :real, :real] = right.transpose(0, 2, 1)[..., None] * left[:, :, None]
        terms[:, -1] = np.eye(states)
        if process.invariant or index in self._constant_states:
            if index not in self._constant_states:
                self._constant_states[index] = self.parts[index].constant_states()
            invariant = self._constant_states[index] @ (process.invariant * process.frequencies)
            self._set_pattern_vector(place, 1, invariant, 0)
            self._set_pattern_vector(place, 2, np.where(invariant > 0, 0, _NO_EXPONENT), _NO_EXPONENT)
        self._facing[:] = -1

    def scale_rates(self, index: int, factor: float) -> None:
        self._numbers[self._places[index].rates : self._places[index].weights] *= factor
        self._facing[:] = -1

    def set_topology(self, topology: Topology) -> None:
        self.topology.back[:], self.topology.lengths[:] = topology.back, topology.lengths
        self._facing[:] = -1

    def scale_lengths(self, factor: float) -> None:
        lengths = self.topology.lengths
        lengths[lengths > 0] = np.clip(lengths[lengths > 0] * factor, SHORTEST, LONGEST)
        self._facing[:] = -1

    def lnl(self) -> float:
        return optimise_branches(self._arrays, _NO_BRANCHES, 0.0)

    def pattern_lnl(self) -> list[Array]:
        """For each partition, the log-likelihood of each pattern."""
        self.lnl()
        return [
            self._site_lnl[place.block * LANES :][: len(part.weights)].copy()
            for part, place in zip(self.parts, self._places, strict=True)
        ]

    def _branches(self) -> Array:
        halves = np.empty(2 * self.topology.taxa - 3, np.int64)
        list_branches(self.topology.back, self._stack, halves)
        return halves

    def _in_calls(self, halves: Array, cost: int) -> Iterator[Array]:
        size = max(1, int(1 / (self._calls_per_branch * cost)))
        return (halves[start : start + size] for start in range(0, len(halves), size))

    def optimise_lengths(self, tolerance: float) -> float:
        """Pass over all branches until a pass gains less than `tolerance`. Returns the log-likelihood."""
        halves = self._branches()
        lnl = self.lnl()
        for _ in range(_MOST_PASSES):
            before = lnl
            for some in self._in_calls(halves, 1):
                lnl = optimise_branches(self._arrays, some, tolerance / 10)
            if lnl - before < tolerance:
                break
        return lnl

    def spr_round(self, lnl: float, reach: Reach, hubs: Array | None = None) -> Array:
        """Try to move every subtree once, or those that `hubs` face. Gives each half-edge's best gain."""
        if hubs is None:
            halves = self._branches()
            hubs = np.stack([self.topology.back[halves], halves], axis=1).ravel()
        places, scores = np.empty(reach.refined + 2, np.int64), np.empty(reach.refined + 2)
        gains = np.full(len(self.topology.back), -np.inf)
        for some in self._in_calls(hubs[hubs & 3 != 3], 10):
            lnl = move_subtrees(self._arrays, some, lnl, reach, places, scores, gains)
        return gains


def _fill_tips(tips: Array, part: Patterns, place: Part) -> None:
    """The row after the last taxon, and the lanes after the last pattern, are gaps."""
    codes = np.zeros((len(tips), place.blocks * LANES), np.uint8)
    codes[:-1, : len(part.weights)] = part.codes
    own = tips[:, place.tip : place.tip + place.blocks * (place.states + 1) * LANES]
    for state, allowed in enumerate(part.allowed.T):
        own.reshape(len(tips), place.blocks, -1, LANES)[:, :, state] = allowed[codes].reshape(
            len(tips), -1, LANES
        )
