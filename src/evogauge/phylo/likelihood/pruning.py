"""Felsenstein's pruning on vectors of patterns: transition matrices, partials, and the cost of an insertion.

Each operation has one body, copied once for four states, where its loops unroll, and once for any number.
"""

from typing import Any

from evogauge.core.float_simd import (
    LANES,
    expm1,
    exponent,
    larger,
    load,
    multiply_add,
    power_of_two,
    scaled_log,
    splat,
    store,
    total,
)
from evogauge.core.jit import inlined, subkernel
from evogauge.core.pointers import advance
from evogauge.phylo.half_edges import is_tip, turn
from evogauge.phylo.likelihood.layout import (
    LEAST_LIKELIHOOD,
    PATTERN_VECTORS,
    Part,
    Partial,
    Pointer,
    State,
    part_at,
    partial_of,
    walk,
)

# Rounding can take a tiny chance below 0. The product of two such is still a normal number.
_LEAST_CHANCE = 1e-150


@inlined
def _add_column(sums: Any, column: Pointer, states: int, x: Any) -> tuple[Any, Any, Any, Any]:
    return (
        multiply_add(splat(column[0]), x, sums[0]),
        multiply_add(splat(column[states]), x, sums[1]),
        multiply_add(splat(column[2 * states]), x, sums[2]),
        multiply_add(splat(column[3 * states]), x, sums[3]),
    )


@inlined
def four_products(
    rows: Pointer, x: Pointer, other_rows: Pointer, y: Pointer, states: int
) -> tuple[Any, Any, Any, Any]:
    """(rows . x) (other_rows . y) for four rows. Eight sums at once hide the latency of each."""
    zero = splat(-0.0)  # unlike +0, adding it is no operation
    u = v = zero, zero, zero, zero
    for j in range(states):
        u = _add_column(u, advance(rows, j), states, load(x, j * LANES))
        v = _add_column(v, advance(other_rows, j), states, load(y, j * LANES))
    return u[0] * v[0], u[1] * v[1], u[2] * v[2], u[3] * v[3]


@inlined
def _transitions(state: State, part: Part, states: int, length: float, which: int) -> Pointer:
    """P(length) for each component, as the identity plus terms in expm1, which stay exact on short
    branches.
    """
    decays, matrices = state.scratch, advance(state.scratch, (1 + which) * state.scratch_size)
    for i in range(0, part.components * states, LANES):
        store(decays, i, expm1(load(state.numbers, part.rates + i) * splat(length)))
    cells = states * states
    for k in range(part.components):
        profile = 0 if k < part.categories else k // part.categories
        terms = advance(state.numbers, part.terms + profile * states * cells)
        for cell in range(0, cells, LANES):
            change = splat(0.0)
            for j in range(states - 1):
                change = multiply_add(splat(decays[k * states + j]), load(terms, j * cells + cell), change)
            store(
                matrices,
                k * cells + cell,
                larger(change + load(terms, (states - 1) * cells + cell), splat(_LEAST_CHANCE)),
            )
    return matrices


@inlined
def start_of_sum(
    state: State, part: Part, block: int, states: int, a: Any, b: Any, c: Any
) -> tuple[Any, Any]:
    """For the product of three `walk`s: its largest exponent, and the invariant sites' likelihood under
    that.
    """
    patterns = advance(state.patterns, (part.block + block) * PATTERN_VECTORS * LANES)
    top = load(patterns, 2 * LANES)
    for k in range(part.components):
        top = larger(
            top,
            exponents(block, k, states, a) + exponents(block, k, states, b) + exponents(block, k, states, c),
        )
    return top, load(patterns, LANES) * power_of_two(load(patterns, 2 * LANES) - top)


@inlined
def at(block: int, component: int, steps: Any) -> Pointer:
    return advance(steps[0], block * steps[1] + component * steps[2])


@inlined
def exponents(block: int, component: int, states: int, steps: Any) -> Any:
    return load(at(block, component, steps), states * LANES)


@inlined
def pattern_weights(state: State, part: Part, block: int) -> Any:
    return load(state.patterns, (part.block + block) * PATTERN_VECTORS * LANES)


@inlined
def _combine(
    state: State, part: Part, states: int, target: Partial, a: Partial, to_a: float, b: Partial, to_b: float
) -> None:
    first, second = _transitions(state, part, states, to_a, 0), _transitions(state, part, states, to_b, 1)
    x, y, z = walk(a, part, states), walk(b, part, states), walk(target, part, states)
    zero = splat(0.0)
    for block in range(part.blocks):
        for k in range(part.components):
            result, top = at(block, k, z), zero
            for i in range(0, states, 4):
                row = (k * states + i) * states
                u0, u1, u2, u3 = four_products(
                    advance(first, row), at(block, k, x), advance(second, row), at(block, k, y), states
                )
                top = larger(top, larger(larger(u0, u1), larger(u2, u3)))
                store_four(result, i, u0, u1, u2, u3)
            shift = exponent(top)
            factor = power_of_two(zero - shift)
            for i in range(states):
                store(result, i * LANES, load(result, i * LANES) * factor)
            store(
                result,
                states * LANES,
                exponents(block, k, states, x) + exponents(block, k, states, y) + shift,
            )


@inlined
def store_four(target: Pointer, index: int, a: Any, b: Any, c: Any, d: Any) -> None:
    store(target, index * LANES, a)
    store(target, (index + 1) * LANES, b)
    store(target, (index + 2) * LANES, c)
    store(target, (index + 3) * LANES, d)


@subkernel
def combine(state: State, target: Partial, a: Partial, to_a: float, b: Partial, to_b: float) -> None:
    """The partial of a node from those of two neighbours and the lengths of the branches to them."""
    for index in range(state.part_count):
        part = part_at(state, index)
        if part.states == 4:
            _combine(state, part, 4, target, a, to_a, b, to_b)
        else:
            _combine(state, part, part.states, target, a, to_a, b, to_b)


@inlined
def _insertion(
    state: State, part: Part, states: int, a: Partial, b: Partial, half: float, c: Partial
) -> float:
    matrices = _transitions(state, part, states, half, 0)
    x, y, z = walk(a, part, states), walk(b, part, states), walk(c, part, states)
    lnl = splat(0.0)
    for block in range(part.blocks):
        top, likelihood = start_of_sum(state, part, block, states, x, y, z)
        for k in range(part.components):
            own, third = splat(0.0), at(block, k, z)
            for i in range(0, states, 4):
                rows = advance(matrices, (k * states + i) * states)
                weights = advance(state.numbers, part.weights + k * states + i)
                u0, u1, u2, u3 = four_products(rows, at(block, k, x), rows, at(block, k, y), states)
                own = multiply_add(u0, splat(weights[0]) * load(third, i * LANES), own)
                own = multiply_add(u1, splat(weights[1]) * load(third, (i + 1) * LANES), own)
                own = multiply_add(u2, splat(weights[2]) * load(third, (i + 2) * LANES), own)
                own = multiply_add(u3, splat(weights[3]) * load(third, (i + 3) * LANES), own)
            scale = (
                exponents(block, k, states, x)
                + exponents(block, k, states, y)
                + exponents(block, k, states, z)
            )
            likelihood = multiply_add(own, power_of_two(scale - top), likelihood)
        logs = scaled_log(larger(likelihood, splat(LEAST_LIKELIHOOD)), top)
        lnl = multiply_add(pattern_weights(state, part, block), logs, lnl)
    return total(lnl)  # type: ignore[no-any-return]


@subkernel
def insertion_lnl(state: State, a: Partial, b: Partial, length: float, subtree: Partial) -> float:
    """With `subtree`, its own branch included, joined to the middle of the branch between `a` and `b`."""
    lnl = 0.0
    for index in range(state.part_count):
        part = part_at(state, index)
        if part.states == 4:
            lnl += _insertion(state, part, 4, a, b, length / 2, subtree)
        else:
            lnl += _insertion(state, part, part.states, a, b, length / 2, subtree)
    return lnl


@subkernel
def orient(state: State, half: int) -> None:
    """Bring the partial of the subtree behind `half` up to date."""
    stack, facing = state.stack, state.facing
    stack[0] = half
    done, count = 0, int(not is_tip(half) and facing[half >> 2] != half)
    while done < count:
        for child in (state.back[turn(stack[done])], state.back[turn(turn(stack[done]))]):
            stack[count] = child
            count += not is_tip(child) and facing[child >> 2] != child
        done += 1
    for index in range(count - 1, -1, -1):
        own = stack[index]
        a, b = state.back[turn(own)], state.back[turn(turn(own))]
        combine(
            state,
            partial_of(state, own),
            partial_of(state, a),
            state.lengths[a],
            partial_of(state, b),
            state.lengths[b],
        )
        facing[own >> 2] = own
