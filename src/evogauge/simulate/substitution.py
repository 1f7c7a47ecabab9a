"""Evolving a stretch of sites along the tree.

On a short branch the sequence is copied, and a Poisson number of jumps land on sites in proportion to their
rates (uniformisation). On a long one every site draws from its row of the transition matrix. Both are exact.
"""

from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD
from evogauge.core.float_simd import LANES, count_below, expm1, load, multiply_add, splat, store
from evogauge.core.jit import inlined, kernel, subkernel
from evogauge.core.pointers import advance, keep_alive, move, pointer
from evogauge.core.simd import keep_bytes, scramble
from evogauge.simulate.chain import GAP, Tables
from evogauge.simulate.draws import STRIDE, alias_tables, pick, stream_of, uniform
from evogauge.simulate.route import NODE, SLOT, SOURCE
from evogauge.simulate.sites import Sites

# In place of a number of jumps: use one table for each class of sites, or one row for each site.
BY_CLASS, BY_SITE = -1, -2
# Rough nanoseconds, to choose the cheapest way.
_JUMP_COST, _DRAW_COST, _COST_PER_STATE, _COST_PER_CELL = 3.0, 1.4, 0.5, 0.05
_JUMPS_AT_ONCE = 128


def longest_stretch(states: int) -> int:
    """Short enough for the cache and for an alias of 16 bits; long enough to repay the tables."""
    return 1024 * min(max(states, 4), 16)


class Stretch:
    """Sites `span` of `sites`, with all their chance settled. `root` has letters, and 0 where to draw one."""

    def __init__(
        self, sites: Sites, span: slice, root: Array, lengths: Array, random: np.random.Generator
    ) -> None:
        self.span, self.root, self.key = span, root, int(random.bit_generator.random_raw()) >> 1
        tables, profiles, categories = sites.chain.tables, sites.profiles[span], sites.categories[span]
        weights = sites.rates[categories] * tables.speeds[profiles]
        states, count = len(tables.letters), len(profiles)
        row_cost = _DRAW_COST + states * (_COST_PER_STATE + _COST_PER_CELL * states)
        by_class = count * _DRAW_COST + len(tables.speeds) * len(sites.rates) * states * row_cost
        expected = lengths * weights.sum()
        is_long = expected > min(by_class, count * row_cost) / _JUMP_COST
        self.jumps = random.poisson(np.where(is_long, 0, expected))
        self.jumps[is_long] = BY_CLASS if by_class < count * row_cost else BY_SITE
        self._arrays = (profiles, categories, sites.rates, alias_tables(weights[None]))
        self._tables, self._lengths = tuple(tables), lengths

    def start(self, slots: int) -> Array:
        stack = np.empty((slots, len(self.root)), np.uint8)
        stack[0] = self.root
        return stack

    def evolve(
        self, steps: Array, rows: Array, stack: Array, present: Array, out: Array, column: int
    ) -> None:
        """Take `steps`. A node with a row goes there in `out`, from `column` on, with gaps where not
        `present`.
        """
        _evolve(
            steps,
            rows,
            stack,
            self._lengths,
            self.jumps,
            self.key,
            self._arrays,
            self._tables,
            present,
            self.span.start,
            out,
            column,
        )


@kernel
def _evolve(
    steps: Array,
    rows: Array,
    stack: Array,
    lengths: Array,
    jumps: Array,
    key: int,
    arrays: tuple[Array, Array, Array, Array],
    chain: tuple[Array, ...],
    present: Array,
    first_site: int,
    out: Array,
    column: int,
) -> None:
    tables, count = Tables(*chain), stack.shape[1]
    profiles, targets, starts, jump_rows = (
        pointer(arrays[0]),
        pointer(arrays[3]),
        pointer(tables.starts),
        pointer(tables.jumps),
    )
    letters, codes, states = pointer(tables.letters), pointer(tables.codes), len(tables.letters)
    scratch = np.empty(2 * _JUMPS_AT_ONCE, np.int64)
    bits = pointer(scratch)
    for step in range(len(steps)):
        node = steps[step, NODE]
        sequence, stream = advance(pointer(stack), steps[step, SLOT] * count), stream_of(key, node)
        if steps[step, SOURCE] != steps[step, SLOT]:
            move(advance(pointer(stack), steps[step, SOURCE] * count), sequence, count)
        if not node:
            for site in range(count):
                drawn = letters[
                    pick(starts, profiles[site] * states, states, scramble(stream + site * STRIDE))
                ]
                sequence[site] = sequence[site] or drawn
        elif jumps[node] < 0:
            _transit(
                sequence,
                lengths[node],
                jumps[node] == BY_CLASS,
                stream,
                arrays[0],
                arrays[1],
                arrays[2],
                tables,
            )
        for done in range(0, jumps[node], _JUMPS_AT_ONCE):
            # In three loops, each step need not wait for the store of the one before.
            some = min(_JUMPS_AT_ONCE, jumps[node] - done)
            for jump in range(2 * some):
                bits[jump] = scramble(stream + (2 * done + jump) * STRIDE)
            for jump in range(some):
                bits[jump] = pick(targets, 0, count, bits[jump])
            for jump in range(some):
                site = bits[jump]
                row = profiles[site] * states + codes[sequence[site]]
                sequence[site] = letters[pick(jump_rows, row * states, states, bits[some + jump])]
        if rows[node] >= 0:
            target = advance(pointer(out), rows[node] * out.shape[1] + column)
            move(sequence, target, count)
            if len(present):
                _blank(target, count, advance(pointer(present), node * present.shape[1] + first_site // WORD))
    keep_alive(scratch)


@subkernel
def _blank(sequence: Any, count: int, present: Any) -> None:
    for word in range(count // WORD):
        keep_bytes(advance(sequence, word * WORD), present[word], GAP)
    for site in range(count // WORD * WORD, count):
        sequence[site] = sequence[site] if present[site // WORD] >> site % WORD & 1 else GAP


@subkernel
def _transit(
    sequence: Any,
    length: float,
    by_class: bool,
    stream: int,
    profiles: Array,
    categories: Array,
    rates: Array,
    tables: Tables,
) -> None:
    (states, width), count = tables.identity.shape, len(profiles)
    classes = len(tables.speeds) * len(rates) if by_class else count
    chances, decays, sums = (
        np.empty(count),
        np.empty(width),
        np.empty((classes * states if by_class else 1, width)),
    )
    letters, codes = pointer(tables.letters), pointer(tables.codes)
    for site in range(count):
        chances[site] = uniform(stream + site * STRIDE)
    for kind in range(classes):
        profile, category = divmod(kind, len(rates)) if by_class else (profiles[kind], categories[kind])
        for axis in range(0, width, LANES):
            exponents = load(pointer(tables.values), profile * width + axis) * splat(rates[category] * length)
            store(pointer(decays), axis, expm1(exponents))
        own = 0 if by_class else codes[sequence[kind]]
        for state in range(own, states if by_class else own + 1):
            right = advance(pointer(tables.right), (profile * states + state) * width)
            for first in range(0, width, LANES):
                total = load(pointer(tables.identity), state * width + first)
                for axis in range(states - 1):
                    left = load(pointer(tables.left), (profile * states + axis) * width + first)
                    total = multiply_add(splat(right[axis] * decays[axis]), left, total)
                store(pointer(sums), (kind * states + state) * width * by_class + first, total)
        if not by_class:
            sequence[kind] = letters[_state_at(pointer(sums), width, chances[kind])]
    for site in range(count if by_class else 0):
        row = (profiles[site] * len(rates) + categories[site]) * states + codes[sequence[site]]
        sequence[site] = letters[_state_at(advance(pointer(sums), row * width), width, chances[site])]
    keep_alive((decays, sums))


@inlined
def _state_at(sums: Any, width: int, chance: float) -> int:
    """The first three vectors, which serve for proteins, need no loop."""
    state = count_below(load(sums, 0), splat(chance))
    if width > LANES:
        state += count_below(load(sums, LANES), splat(chance))
    if width > 2 * LANES:
        state += count_below(load(sums, 2 * LANES), splat(chance))
        for first in range(3 * LANES, width, LANES):
            state += count_below(load(sums, first), splat(chance))
    return int(state)
