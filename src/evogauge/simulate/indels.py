"""The history of insertions and deletions, as the columns of the true alignment that each node has.

Per unit of time a sequence of L residues has insertions at r_I (L + 1), and deletions at r_D (L - 1 + mean
length), since one may begin before the sequence does.

A first pass plays the events on sequences of residue ids, and logs the ids that each branch adds or removes.
A linked list keeps all ids in the order of the columns. Replaying the log on bit sets gives the rows.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD
from evogauge.core.errors import LimitError
from evogauge.core.jit import inlined, kernel, subkernel
from evogauge.core.limits import MAX_CELLS, total_memory
from evogauge.core.pointers import advance, keep_alive, move, pointer
from evogauge.simulate.draws import STRIDE, TWO_STRIDES, stream_of, uniform
from evogauge.simulate.indel_model import IndelModel
from evogauge.simulate.route import NODE, SLOT, SOURCE, Route

# A sequence lies in chunks with room to spare, so that an event moves no more than one.
_CHUNK = 512
NO_ROOM = -1


class _Chunks(NamedTuple):
    ids: Any
    counts: Any
    stride: int


def play_indels(
    route: Route, model: IndelModel, speed: float, root: int, key: int
) -> tuple[Array, int, Array]:
    """For each node the bits of its columns; the number of columns; and the root's, or -1 if no tip keeps
    one.
    """
    rates = model.insertion_rate * speed, model.deletion_rate * speed
    cumulative = model.insertion_lengths.chances().cumsum(), model.deletion_lengths.chances().cumsum()
    # Columns that every tip has lost leave room below the limit.
    most = int(
        min(
            2 * MAX_CELLS // route.tree.taxa,
            total_memory() / (16 * route.slots + 64 + len(route.steps) / 4),
            2**30,
        )
    )
    room = min(4 * root + 4096, most)
    while True:
        present, columns, places = play(
            route.steps, route.lengths, route.tip_rows, *rates, *cumulative, root, room, key
        )
        if columns != NO_ROOM:
            return present, columns, places[:root]
        if room == most:
            raise LimitError(
                f"The insertions make more than {most:,} columns, which is past the limit or the memory. "
                "Lower their rate or length, or use a shorter tree."
            )
        room = min(4 * room, most)


@kernel
def play(
    steps: Array,
    lengths: Array,
    tip_rows: Array,
    insertion_rate: float,
    deletion_rate: float,
    insertion_lengths: Array,
    deletion_lengths: Array,
    root: int,
    room: int,
    key: int,
) -> tuple[Array, int, Array]:
    """`room` is the most residues that may ever exist. The lengths are cumulative chances."""
    slots = 0
    for step in range(len(steps)):
        slots = max(slots, steps[step, SLOT] + 1)
    stride = 2 * _CHUNK + len(insertion_lengths)
    stack, sizes = np.empty((slots, room), np.int32), np.zeros(slots, np.int64)
    ids, counts = np.empty((room // _CHUNK + 2, stride), np.int32), np.empty(room // _CHUNK + 2, np.int64)
    chunks, following = _Chunks(pointer(ids), pointer(counts), stride), np.empty(room + 1, np.int32)
    log, ends = np.empty(2 * room, np.int32), np.zeros(len(steps) + 1, np.int64)
    # Entry id + 1 of the list has the id that follows, and entry 0 the first.
    for residue in range(min(root, room)):
        stack[0, residue] = following[residue] = residue
    following[min(root, room)], sizes[0], born, logged = -1, root, root, 0
    overhang = len(deletion_lengths) - 1
    for step in range(1, len(steps)):
        node, size = steps[step, NODE], sizes[steps[step, SOURCE]]
        inherited, own = (
            advance(pointer(stack), steps[step, SOURCE] * room),
            advance(pointer(stack), steps[step, SLOT] * room),
        )
        stream, time, used = stream_of(key, node), lengths[node], 0
        while born <= room:
            inserting, deleting = insertion_rate * (size + 1), deletion_rate * (size + overhang)
            time += math.log(uniform(stream)) / (inserting + deleting)
            if not time > 0:
                break
            used = used or _spread(inherited, size, chunks)
            inserts, where = (
                uniform(stream + STRIDE) * (inserting + deleting) < inserting,
                uniform(stream + TWO_STRIDES),
            )
            cumulative = pointer(insertion_lengths) if inserts else pointer(deletion_lengths)
            chance, length = uniform(stream + TWO_STRIDES + STRIDE), 1
            while cumulative[length - 1] < chance and length < (
                len(insertion_lengths) if inserts else len(deletion_lengths)
            ):
                length += 1
            stream += 2 * TWO_STRIDES
            if logged + length > len(log):
                log = np.concatenate((log, np.empty(len(log) + length, np.int32)))
            if not inserts:
                start = int(where * (size + overhang)) - overhang
                removed = _delete(
                    chunks, max(start, 0), min(start + length, size), advance(pointer(log), logged)
                )
                size, logged = size - removed, logged + removed
            elif (born := born + length) <= room:
                is_full = _insert(chunks, int(where * (size + 1)), born - length, length, pointer(following))
                for offset in range(length):
                    log[logged + offset] = born - length + offset
                size, logged = size + length, logged + length
                if is_full:
                    _gather(chunks, used, own)
                    used = _spread(own, size, chunks)
        if born > room:
            return np.empty((0, 0), np.int64), NO_ROOM, following
        if tip_rows[node] < 0:
            if used:
                _gather(chunks, used, own)
            elif steps[step, SLOT] != steps[step, SOURCE]:
                move(inherited, own, size)
            sizes[steps[step, SLOT]] = size
        ends[step + 1] = logged
    keep_alive((ids, counts, stack))
    return _columns(steps, tip_rows, log, ends, following, root, born)


@subkernel
def _spread(sequence: Any, size: int, chunks: _Chunks) -> int:
    used = size // _CHUNK + 1
    for chunk in range(used):
        chunks.counts[chunk] = min(_CHUNK, size - chunk * _CHUNK)
        move(
            advance(sequence, chunk * _CHUNK),
            advance(chunks.ids, chunk * chunks.stride),
            chunks.counts[chunk],
        )
    return used


@subkernel
def _gather(chunks: _Chunks, used: int, sequence: Any) -> None:
    for chunk in range(used):
        move(advance(chunks.ids, chunk * chunks.stride), sequence, chunks.counts[chunk])
        sequence = advance(sequence, chunks.counts[chunk])


@subkernel
def _insert(chunks: _Chunks, place: int, first: int, length: int, following: Any) -> bool:
    """Says whether the chunk is now too full for another."""
    chunk, counts = 0, chunks.counts
    while place > counts[chunk]:
        place -= counts[chunk]
        chunk += 1
    here = advance(chunks.ids, chunk * chunks.stride + place)
    link = here[-1] + 1 if place else 0
    move(here, advance(here, length), counts[chunk] - place)
    following[first + length] = following[link]
    for offset in range(length):
        here[offset] = following[first + offset if offset else link] = first + offset
    counts[chunk] += length
    return bool(counts[chunk] > 2 * _CHUNK)


@subkernel
def _delete(chunks: _Chunks, start: int, stop: int, log: Any) -> int:
    """Says how many residues went to the `log`."""
    chunk, removed, wanted = 0, 0, stop - start
    while removed < wanted:
        count = chunks.counts[chunk]
        if start < count:
            here, taken = (
                advance(chunks.ids, chunk * chunks.stride + start),
                min(wanted - removed, count - start),
            )
            move(here, advance(log, removed), taken)
            move(advance(here, taken), here, count - start - taken)
            chunks.counts[chunk], removed = count - taken, removed + taken
        start, chunk = max(start - count, 0), chunk + 1
    return removed


@subkernel
def _columns(
    steps: Array, tip_rows: Array, log: Array, ends: Array, following: Array, root: int, born: int
) -> tuple[Array, int, Array]:
    """Number the residues that some tip has, in the list's order."""
    places, kept = np.empty(born, np.int32), np.zeros(born // WORD + 1, np.int64)
    for residue in range(born):
        places[residue] = residue
    rows = _replay(steps, log, ends, places, root, born)
    for node in range(len(rows)):
        for word in range(rows.shape[1] if tip_rows[node] >= 0 else 0):
            kept[word] |= rows[node, word]
    residue, columns = following[0], 0
    while residue >= 0:
        is_kept = kept[residue // WORD] >> residue % WORD & 1
        places[residue] = columns if is_kept else -1
        residue, columns = following[residue + 1], columns + is_kept
    return _replay(steps, log, ends, places, root, columns), columns, places


@subkernel
def _replay(steps: Array, log: Array, ends: Array, places: Array, root: int, columns: int) -> Array:
    words = columns // WORD + 1
    rows, holders = np.zeros((len(steps), words), np.int64), np.zeros(len(steps), np.int64)
    for residue in range(root):
        _toggle(pointer(rows), places[residue])
    for step in range(1, len(steps)):
        row = advance(pointer(rows), steps[step, NODE] * words)
        move(advance(pointer(rows), holders[steps[step, SOURCE]] * words), row, words)
        holders[steps[step, SLOT]] = steps[step, NODE]
        for entry in range(ends[step], ends[step + 1]):
            _toggle(row, places[log[entry]])
    return rows


@inlined
def _toggle(row: Any, column: int) -> None:
    if column >= 0:
        row[column >> 6] ^= 1 << (column & 63)
