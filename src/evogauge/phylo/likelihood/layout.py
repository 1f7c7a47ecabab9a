"""How the engine's memory is laid out, as kernels see it.

Patterns go in blocks of eight lanes. A partial likelihood holds, for each partition, block and component (one
profile at one rate), a vector per state and then one of exponents: the values times 2 to those are the true
ones. Every component has exponents of its own, so that none underflows beside another in a large tree. A tip
has the same form with one component for all. States are padded to a multiple of four.
"""

from typing import Any, NamedTuple, TypeAlias

from evogauge.core.float_simd import LANES
from evogauge.core.jit import inlined, subkernel
from evogauge.core.pointers import advance, pointer
from evogauge.phylo.half_edges import is_tip

Pointer: TypeAlias = Any
# Where a partial likelihood starts, and whether it is a tip's.
Partial: TypeAlias = tuple[Pointer, bool]

SHORTEST, LONGEST = 1e-6, 100.0
LEAST_LIKELIHOOD = 1e-300
# For each block: the patterns' weights, their likelihood as invariant sites, and its exponent.
PATTERN_VECTORS = 3


class Part(NamedTuple):
    """A partition's sizes, and where its share of each array starts.

    `rates` are the eigenvalues times the rate, by component. `weights` are the frequencies times the
    component's weight, and `left` the left eigenvectors times its root. `terms` has, by profile, the matrix
    that each eigenvalue adds to P, with the identity in place of the last.
    """

    states: int
    components: int
    categories: int
    blocks: int
    tip: int
    partial: int
    block: int
    rates: int
    weights: int
    left: int
    terms: int


PART_FIELDS = len(Part._fields)


class State(NamedTuple):
    """The arrays of an `Engine`. Rows of `partials` are the inner nodes and then spare ones.

    `facing[node]` is the half-edge for which a node's partial holds, or -1. All face the branch that was
    last worked on, so a change there leaves them valid.
    """

    parts: Pointer
    part_count: int
    numbers: Pointer
    patterns: Pointer
    site_lnl: Pointer
    tips: Pointer
    tip_size: int
    partials: Pointer
    partial_size: int
    scratch: Pointer
    scratch_size: int
    taxa: int
    back: Pointer
    lengths: Pointer
    facing: Pointer
    stack: Pointer


@subkernel
def state_of(arrays: Any) -> State:
    parts, numbers, patterns, site_lnl, tips, partials, scratch, back, lengths, facing, stack = arrays
    return State(
        pointer(parts),
        len(parts),
        pointer(numbers),
        pointer(patterns),
        pointer(site_lnl),
        pointer(tips),
        tips.shape[1],
        pointer(partials),
        partials.shape[1],
        pointer(scratch),
        scratch.shape[1],
        len(tips) - 1,
        pointer(back),
        pointer(lengths),
        pointer(facing),
        pointer(stack),
    )


@inlined
def part_at(state: State, index: int) -> Part:
    f = advance(state.parts, index * PART_FIELDS)
    return Part(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], f[10])


@inlined
def partial_of(state: State, half: int) -> Partial:
    if is_tip(half):
        return advance(state.tips, (half >> 2) * state.tip_size), True
    return advance(state.partials, (half >> 2) * state.partial_size), False


@inlined
def spare(state: State, index: int) -> Partial:
    return advance(state.partials, (state.taxa - 2 + index) * state.partial_size), False


@inlined
def all_gaps(state: State) -> Partial:
    return partial_of(state, 4 * state.taxa + 3)


@inlined
def walk(partial: Partial, part: Part, states: int) -> tuple[Pointer, int, int]:
    """Where a partition starts in a partial, and the steps to the next block and the next component."""
    size = (states + 1) * LANES
    if partial[1]:
        return advance(partial[0], part.tip), size, 0
    return advance(partial[0], part.partial), size * part.components, size
