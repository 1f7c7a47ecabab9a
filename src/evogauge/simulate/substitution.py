"""Evolving a stretch of sites along the tree.

On a short branch the sequence is copied, and a Poisson number of jumps land on sites in proportion to their
rates (uniformisation). On a long one every site draws from its row of the transition matrix. Both are exact.
"""

import math

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD
from evogauge.core.jit import kernel, subkernel
from evogauge.simulate.chain import GAP, Tables
from evogauge.simulate.draws import STRIDE, TWO_STRIDES, alias_tables, fill_alias, pick, stream_of
from evogauge.simulate.route import NODE, SLOT, SOURCE, copy_start
from evogauge.simulate.sites import Sites

# In place of a number of jumps: use one table for each class of sites, or one row for each site.
BY_CLASS, BY_SITE = -1, -2
# Rough nanoseconds, to choose the cheapest way.
_JUMP_COST, _DRAW_COST, _COST_PER_STATE, _COST_PER_CELL = 3.0, 1.7, 12.0, 0.3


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
        row_cost = states * (_COST_PER_STATE + _COST_PER_CELL * states)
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
    tables = Tables(*chain)
    profiles, categories, rates, targets = arrays
    letters, codes, states, count = tables.letters, tables.codes, len(tables.letters), len(profiles)
    for step in range(len(steps)):
        node = steps[step, NODE]
        sequence, stream = stack[steps[step, SLOT]], stream_of(key, node)
        if steps[step, SOURCE] != steps[step, SLOT]:
            copy_start(stack[steps[step, SOURCE]], sequence, count)
        if not node:
            for site in range(count):
                drawn = letters[pick(tables.starts, profiles[site] * states, states, stream + site * STRIDE)]
                sequence[site] = sequence[site] or drawn
        elif jumps[node] < 0:
            _transit(
                sequence, lengths[node], jumps[node] == BY_CLASS, stream, profiles, categories, rates, tables
            )
        for _ in range(jumps[node]):
            site = pick(targets, 0, count, stream)
            row = profiles[site] * states + codes[sequence[site]]
            sequence[site] = letters[pick(tables.jumps, row * states, states, stream + STRIDE)]
            stream += TWO_STRIDES
        if rows[node] >= 0:
            target = out[rows[node], column : column + count]
            copy_start(sequence, target, count)
            if len(present):
                _blank(target, present[node, first_site // WORD :])


@subkernel
def _blank(sequence: Array, present: Array) -> None:
    for word in range(len(sequence) // WORD):
        ones = present[word]
        if not ones:
            for bit in range(WORD):
                sequence[np.uint64(word * WORD + bit)] = GAP
        elif ones != -1:
            for bit in range(WORD):
                index = np.uint64(word * WORD + bit)
                sequence[index] = sequence[index] if ones >> bit & 1 else GAP
    for site in range(len(sequence) // WORD * WORD, len(sequence)):
        sequence[site] = sequence[site] if present[site // WORD] >> site % WORD & 1 else GAP


@subkernel
def _transit(
    sequence: Array,
    length: float,
    by_class: bool,
    stream: int,
    profiles: Array,
    categories: Array,
    rates: Array,
    tables: Tables,
) -> None:
    letters, codes, states = tables.letters, tables.codes, len(tables.letters)
    decays, chances, queue = np.empty(states), np.empty(states), np.empty(states, np.int64)
    classes = len(tables.speeds) * len(rates) if by_class else len(sequence)
    table = np.empty(classes * states**2 if by_class else states, np.int64)
    for kind in range(classes):
        profile, category = divmod(kind, len(rates)) if by_class else (profiles[kind], categories[kind])
        for axis in range(states):
            decays[axis] = math.expm1(tables.values[profile, axis] * rates[category] * length)
        own = 0 if by_class else codes[sequence[kind]]
        for state in range(own, states if by_class else own + 1):
            for other in range(states):
                chances[other] = other == state
            for axis in range(states):
                factor, left = tables.right[profile, state, axis] * decays[axis], tables.left[profile, axis]
                for other in range(states):
                    chances[other] += factor * left[other]
            fill_alias(chances, table, (kind * states + state) * states if by_class else 0, queue)
        if not by_class:
            sequence[kind] = letters[pick(table, 0, states, stream + kind * STRIDE)]
    for site in range(len(sequence) if by_class else 0):
        row = (profiles[site] * len(rates) + categories[site]) * states + codes[sequence[site]]
        sequence[site] = letters[pick(table, row * states, states, stream + site * STRIDE)]
