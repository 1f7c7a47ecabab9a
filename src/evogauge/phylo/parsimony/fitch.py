"""Fitch's two operations on the state sets of one block: 512 sites at once.

A set is the address of its planes, and `size` is their length in bytes.
"""

from evogauge.core.jit import inlined
from evogauge.core.simd import (
    VECTOR_BITS,
    VECTOR_BYTES,
    and_not,
    any_bit,
    count_bits,
    load_bits,
    no_bits,
    store_bits,
)


@inlined
def merge(left: int, right: int, target: int, size: int) -> bool:
    """Write the intersection at each site, or the union where that is empty. True if `target` changed."""
    shared = no_bits()
    for at in range(0, size, VECTOR_BYTES):
        shared = shared | (load_bits(left + at) & load_bits(right + at))
    changed = no_bits()
    for at in range(0, size, VECTOR_BYTES):
        a, b = load_bits(left + at), load_bits(right + at)
        states = (a & b) | and_not(a | b, shared)
        changed = changed | (states ^ load_bits(target + at))
        store_bits(target + at, states)
    return any_bit(changed)  # type: ignore[no-any-return]


@inlined
def changes(left: int, right: int, size: int) -> int:
    """The number of sites at which the two sets share no state."""
    shared = no_bits()
    for at in range(0, size, VECTOR_BYTES):
        shared = shared | (load_bits(left + at) & load_bits(right + at))
    return VECTOR_BITS - count_bits(shared)  # type: ignore[no-any-return]
