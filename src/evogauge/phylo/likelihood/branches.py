"""The likelihood as a function of one branch's length, and Newton's method on it.

With both ends projected on the eigenvectors, a pattern's likelihood is a sum of exponentials in the length.
The table holds, for each block, the likelihood at length 0, its exponent, and those coefficients.
"""

import math
from typing import Any

from evogauge.core.arrays import Array
from evogauge.core.float_simd import (
    LANES,
    expm1,
    larger,
    load,
    multiply_add,
    power_of_two,
    scaled_log,
    splat,
    store,
    total,
)
from evogauge.core.jit import inlined, kernel, subkernel
from evogauge.core.pointers import advance
from evogauge.phylo.half_edges import is_tip, turn
from evogauge.phylo.likelihood.layout import (
    LEAST_LIKELIHOOD,
    LONGEST,
    SHORTEST,
    Part,
    Partial,
    Pointer,
    State,
    all_gaps,
    part_at,
    partial_of,
    spare,
    state_of,
    walk,
)
from evogauge.phylo.likelihood.pruning import (
    at,
    exponents,
    four_products,
    orient,
    pattern_weights,
    start_of_sum,
    store_four,
)

TABLE = 0  # the spare partial that holds the table
_MOST_STEPS = 30


@inlined
def _table_at(state: State, part: Part, states: int, block: int) -> Pointer:
    """The coefficients, then the likelihood at 0. Its exponent replaces the last coefficient, always idle."""
    return at(block, 0, walk(spare(state, TABLE), part, states))


@inlined
def _tabulate(state: State, part: Part, states: int, a: Partial, b: Partial) -> None:
    x, y, neutral = walk(a, part, states), walk(b, part, states), walk(all_gaps(state), part, states)
    end = part.components * states * LANES
    for block in range(part.blocks):
        table = _table_at(state, part, states, block)
        top, at_zero = start_of_sum(state, part, block, states, x, y, neutral)
        for k in range(part.components):
            factor = power_of_two(exponents(block, k, states, x) + exponents(block, k, states, y) - top)
            first, second = at(block, k, x), at(block, k, y)
            own = splat(0.0)
            for i in range(states):
                product = load(first, i * LANES) * load(second, i * LANES)
                own = multiply_add(splat(state.numbers[part.weights + k * states + i]), product, own)
            at_zero = multiply_add(own, factor, at_zero)
            for i in range(0, states, 4):
                rows = advance(state.numbers, part.left + (k * states + i) * states)
                u0, u1, u2, u3 = four_products(rows, first, rows, second, states)
                store_four(table, k * states + i, u0 * factor, u1 * factor, u2 * factor, u3 * factor)
        store(table, end - LANES, top)
        store(table, end, at_zero)


@subkernel
def tabulate(state: State, half: int) -> None:
    """Move the focus to the branch of `half`, and make its table."""
    orient(state, half)
    orient(state, state.back[half])
    a, b = partial_of(state, half), partial_of(state, state.back[half])
    for index in range(state.part_count):
        part = part_at(state, index)
        if part.states == 4:
            _tabulate(state, part, 4, a, b)
        else:
            _tabulate(state, part, part.states, a, b)


@inlined
def _decays(state: State, part: Part, length: float) -> tuple[Pointer, Pointer, Pointer]:
    """expm1(rate x length) for each coefficient, and its two derivatives."""
    values, slopes = state.scratch, advance(state.scratch, state.scratch_size)
    bends = advance(slopes, state.scratch_size)
    for i in range(0, part.components * part.states, LANES):
        rates = load(state.numbers, part.rates + i)
        value = expm1(rates * splat(length))
        slope = multiply_add(rates, value, rates)
        store(values, i, value)
        store(slopes, i, slope)
        store(bends, i, rates * slope)
    return values, slopes, bends


@inlined
def _sums(part: Part, states: int, table: Pointer, decays: Any) -> tuple[Any, Any, Any]:
    value = slope = bend = splat(0.0)
    for k in range(part.components):
        for i in range(k * states, (k + 1) * states - 1):
            coefficient = load(table, i * LANES)
            value = multiply_add(coefficient, splat(decays[0][i]), value)
            slope = multiply_add(coefficient, splat(decays[1][i]), slope)
            bend = multiply_add(coefficient, splat(decays[2][i]), bend)
    return larger(value + load(table, part.components * states * LANES), splat(LEAST_LIKELIHOOD)), slope, bend


@subkernel
def tabulated_lnl(state: State, length: float) -> float:
    """Also leaves each pattern's log-likelihood in `site_lnl`."""
    lnl = splat(0.0)
    for index in range(state.part_count):
        part = part_at(state, index)
        decays = _decays(state, part, length)
        for block in range(part.blocks):
            table = _table_at(state, part, part.states, block)
            top = load(table, (part.components * part.states - 1) * LANES)
            logs = scaled_log(_sums(part, part.states, table, decays)[0], top)
            store(state.site_lnl, (part.block + block) * LANES, logs)
            lnl = multiply_add(pattern_weights(state, part, block), logs, lnl)
    return total(lnl)  # type: ignore[no-any-return]


@inlined
def _part_derivatives(state: State, part: Part, states: int, length: float) -> tuple[float, float]:
    decays = _decays(state, part, length)
    first = second = splat(0.0)
    for block in range(part.blocks):
        value, slope, bend = _sums(part, states, _table_at(state, part, states, block), decays)
        inverse, weights = splat(1.0) / value, pattern_weights(state, part, block)
        slope = slope * inverse
        first = multiply_add(weights, slope, first)
        second = multiply_add(weights, bend * inverse - slope * slope, second)
    return total(first), total(second)


@subkernel
def _derivatives(state: State, length: float) -> tuple[float, float]:
    first = second = 0.0
    for index in range(state.part_count):
        part = part_at(state, index)
        if part.states == 4:
            slope, bend = _part_derivatives(state, part, 4, length)
        else:
            slope, bend = _part_derivatives(state, part, part.states, length)
        first, second = first + slope, second + bend
    return first, second


@subkernel
def optimise_branch(state: State, half: int, tolerance: float) -> None:
    """Until a step promises less than `tolerance`. Leaves the branch's table.

    The log-likelihood is near k ln t - n t, for which Newton's method on t f'(t) is exact in one step.
    """
    tabulate(state, half)
    length, low, high = state.lengths[half], 0.0, 2 * LONGEST
    for _ in range(_MOST_STEPS):
        slope, bend = _derivatives(state, length)
        if slope > 0:
            low = length
            plain = -slope / bend if bend < 0 else 2 * length + 1e-3
            goal = length + plain / max(1 - plain / length, 0.5)
        else:
            high = length
            goal = length * length * bend / (slope + length * bend) if bend < 0 else length / 4
            if slope + length * abs(bend) < 0:
                goal = min(goal, length / 10)
        goal = min(max(goal, SHORTEST), LONGEST)
        if not low <= goal <= high:
            goal = math.sqrt(max(low, SHORTEST) * min(high, LONGEST))
        gain, length = abs(slope * (goal - length)), goal
        if not gain > 2 * tolerance:
            break
    state.lengths[half] = state.lengths[state.back[half]] = length


@kernel
def list_branches(back: Array, stack: Array, halves: Array) -> None:
    """Every branch once, depth first, so that the focus moves little from each to the next."""
    stack[0], top = back[3], 1
    for index in range(len(halves)):
        top -= 1
        halves[index] = half = stack[top]
        if not is_tip(half):
            stack[top], stack[top + 1] = back[turn(turn(half))], back[turn(half)]
            top += 2


@kernel
def optimise_branches(arrays: Any, halves: Array, tolerance: float) -> float:
    """One pass over `halves`, then the log-likelihood. A length of exactly 0 is part of a polytomy."""
    state = state_of(arrays)
    last = 3
    for half in halves:
        if state.lengths[half] > 0:
            optimise_branch(state, half, tolerance)
            last = half
    tabulate(state, last)
    return tabulated_lnl(state, state.lengths[last])
