"""Subtree pruning and regrafting under the likelihood.

A subtree is first tried on every branch within a radius, with no length optimised. The most promising
places are then tried again with the three branches around the new node optimised.
"""

from typing import Any, NamedTuple

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel, subkernel
from evogauge.core.pointers import advance, pointer
from evogauge.phylo.half_edges import is_tip, turn
from evogauge.phylo.likelihood.branches import optimise_branch, tabulated_lnl
from evogauge.phylo.likelihood.layout import (
    LONGEST,
    SHORTEST,
    Pointer,
    State,
    all_gaps,
    partial_of,
    spare,
    state_of,
)
from evogauge.phylo.likelihood.pruning import combine, insertion_lnl, orient

# Spare partials: the subtree with its branch, then the rest of the tree as seen from each depth.
_SUBTREE = 1
_NOWHERE = -1e300
SPARES_BESIDE_RADIUS = 2


class Reach(NamedTuple):
    """How far a round looks, in branches and in log-likelihood below the present tree.

    The walk turns back at places more than `cutoff` below. The best `refined` places within `window` get
    their lengths optimised. A move must gain more than `least_gain`, so a tie leaves the tree as it is.
    """

    radius: int
    cutoff: float
    refined: int
    window: float
    least_gain: float
    tolerance: float


@subkernel
def _link(state: State, a: int, b: int, length: float) -> None:
    state.back[a], state.back[b] = b, a
    state.lengths[a] = state.lengths[b] = min(max(length, SHORTEST), LONGEST)


@subkernel
def _attach(state: State, hub: int, place: int, lengths: tuple[float, float, float]) -> None:
    """Put the node of `hub` into the branch of `place`. The lengths lead to the subtree, `place` and
    beyond.
    """
    beyond = state.back[place]
    orient(state, place)
    orient(state, beyond)
    _link(state, hub, state.back[hub], lengths[0])
    _link(state, turn(hub), place, lengths[1])
    _link(state, turn(turn(hub)), beyond, lengths[2])
    state.facing[hub >> 2] = -1


@subkernel
def _lengths_around(state: State, hub: int) -> tuple[float, float, float]:
    return state.lengths[hub], state.lengths[turn(hub)], state.lengths[turn(turn(hub))]


@subkernel
def _detach(state: State, hub: int, length: float) -> None:
    for half in (hub, turn(hub), turn(turn(hub))):
        orient(state, state.back[half])
    _link(state, state.back[turn(hub)], state.back[turn(turn(hub))], length)


@subkernel
def _scan(
    state: State, home: int, floor: float, radius: int, places: Pointer, scores: Pointer, kept: int
) -> None:
    """Walk outwards from the branch of `home`, and keep the `kept` best places in order."""
    stack, top = state.stack, 0
    for end in (home, state.back[home]):
        if not is_tip(end):
            top = _push_onward(stack, top, end, 1)
    while top:
        top -= 3
        entry, place, depth = stack[top], stack[top + 1], stack[top + 2]
        sibling = state.back[turn(place) if turn(entry) == place else turn(entry)]
        behind = partial_of(state, state.back[entry]) if depth == 1 else spare(state, _SUBTREE + depth - 1)
        near, far = spare(state, _SUBTREE + depth), state.back[place]
        combine(state, near, behind, state.lengths[entry], partial_of(state, sibling), state.lengths[sibling])
        score = insertion_lnl(state, near, partial_of(state, far), state.lengths[far], spare(state, _SUBTREE))
        rank = kept
        while rank and score > scores[rank - 1]:
            places[rank], scores[rank] = places[rank - 1], scores[rank - 1]
            rank -= 1
        places[rank], scores[rank] = place, score
        if depth < radius and score > floor and not is_tip(far):
            top = _push_onward(stack, top, far, depth + 1)


@subkernel
def _push_onward(stack: Pointer, top: int, entry: int, depth: int) -> int:
    for place in (turn(entry), turn(turn(entry))):
        frame = advance(stack, top)
        frame[0], frame[1], frame[2] = entry, place, depth
        top += 3
    return top


@subkernel
def _move_subtree(
    state: State, hub: int, lnl: float, reach: Reach, places: Pointer, scores: Pointer
) -> float:
    """The gain at the best other place for the subtree that `hub` faces. It moves if that is enough."""
    home, home_lengths = state.back[turn(hub)], _lengths_around(state, hub)
    if is_tip(home) and is_tip(state.back[turn(turn(hub))]):
        return _NOWHERE
    stem = home_lengths[0]
    _detach(state, hub, home_lengths[1] + home_lengths[2])
    combine(state, spare(state, _SUBTREE), partial_of(state, state.back[hub]), stem, all_gaps(state), 0.0)
    kept = max(reach.refined, 1)
    for rank in range(kept):
        scores[rank] = _NOWHERE
    _scan(state, home, lnl - reach.cutoff, reach.radius, places, scores, kept)
    best, best_place, best_lengths = _NOWHERE, home, home_lengths
    for rank in range(kept):
        place, score = places[rank], scores[rank]
        if score < lnl - reach.window:
            break
        length = state.lengths[place]
        lengths = stem, length / 2, length / 2
        if reach.refined:
            _attach(state, hub, place, lengths)
            for half in (turn(hub), turn(turn(hub)), hub):
                optimise_branch(state, half, reach.tolerance)
            score, lengths = tabulated_lnl(state, state.lengths[hub]), _lengths_around(state, hub)
            _detach(state, hub, length)
        if score > best:
            best, best_place, best_lengths = score, place, lengths
    if best - lnl <= reach.least_gain:
        best_place, best_lengths = home, home_lengths
    _attach(state, hub, best_place, best_lengths)
    return best - lnl


@kernel
def move_subtrees(
    arrays: Any, hubs: Array, lnl: float, reach: Reach, places: Array, scores: Array, gains: Array
) -> float:
    """`gains[hub]` gets what the best move of each subtree would gain, whether or not it was made."""
    state = state_of(arrays)
    for hub in hubs:
        gains[hub] = _move_subtree(state, hub, lnl, reach, pointer(places), pointer(scores))
        if gains[hub] > reach.least_gain:
            lnl += gains[hub]
    return lnl
