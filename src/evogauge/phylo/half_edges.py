"""An unrooted binary tree that kernels can rearrange, as one array `back` over half-edges.

Inner node i has the half-edges 4i, 4i + 1 and 4i + 2, and taxon t has 4t + 3. `back[h]` is the other
half of h's edge. A half-edge stands for the subtree behind it: its own node and all that it reaches
without crossing that edge.
"""

from evogauge.core.arrays import Array
from evogauge.core.jit import subkernel


@subkernel
def is_tip(half: int) -> bool:
    return half & 3 == 3


@subkernel
def turn(half: int) -> int:
    """The next half-edge of the same inner node."""
    return half - 2 if half & 2 else half + 1


@subkernel
def list_preorder(back: Array, stack: Array, halves: Array, parents: Array, taxa: Array) -> None:
    """Root the tree beside taxon 0. `halves[node]` is the node's half-edge towards the root."""
    halves[0], parents[0], taxa[0] = back[3], -1, -1
    stack[0], stack[1] = back[turn(turn(back[3]))], 0
    stack[2], stack[3] = back[turn(back[3])], 0
    stack[4], stack[5] = 3, 0
    top = 6
    for node in range(1, len(parents)):
        top -= 2
        half = stack[top]
        halves[node], parents[node] = half, stack[top + 1]
        taxa[node] = half >> 2 if is_tip(half) else -1
        if not is_tip(half):
            stack[top], stack[top + 1] = back[turn(turn(half))], node
            stack[top + 2], stack[top + 3] = back[turn(half)], node
            top += 4
